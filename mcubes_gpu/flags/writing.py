"""Writing values as flags, for the command that the viewer copies."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mcubes_gpu.fields.parameters import spelled
from mcubes_gpu.flags.table import ROWS
from mcubes_gpu.rendering.style import Clip


def spell(command: str, arguments: Mapping[str, Any]) -> Iterator[str]:
    """Yield the flags that give `command` these values, leaving out what it would assume."""
    for flag in ROWS:
        name, value = flag.names[0], arguments.get(flag.dest)
        if command not in flag.commands or value is None:
            continue
        if isinstance(flag.default, bool):
            if bool(value) != flag.default:
                yield name if value else f"--no-{name[2:]}"
        elif isinstance(value, dict):
            for key, one in value.items():
                yield from (name, f"{key}={spelled(one)}")
        elif flag.settings.get("action") == "append":
            for one in value:
                yield from (name, str(one))
        elif flag.default is None or value != flag.default:
            parts = [value] if isinstance(value, Clip) else np.ravel(np.array(value, dtype=object))
            yield from (name, ",".join(map(str, parts)))
