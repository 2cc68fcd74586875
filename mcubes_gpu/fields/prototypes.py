"""Finding the functions that a scene declares with no body, for which sources are given."""

import re

from mcubes_gpu.fields.conditions import walk
from mcubes_gpu.gl import Code

_PROTOTYPE = re.compile(r"\bfloat\s+(\w+)\s*\(\s*((?:\w+\s+)*)vec3\b\s*\w*\s*\)\s*;")


def bodiless_functions(code: Code) -> dict[str, str]:
    """Map each one's name to its prototype, whose argument is named mc_p."""
    text = "\n".join(one.line.text for one in walk(code) if one.truth is not False)
    return {
        name: " ".join(f"float {name}({qualifiers}vec3 mc_p)".split())
        for name, qualifiers in _PROTOTYPE.findall(text)
        if not re.search(rf"\b{name}\s*\(\s*(?:\w+\s+)*vec3\s+\w+\s*\)\s*\{{", text)
    }


def is_needed(name: str, code: Code) -> bool:
    """Say whether a function is called, and no macro could be giving it a body."""
    text = _PROTOTYPE.sub("", code.text)
    is_called = re.search(rf"\b{name}\s*\(", text)
    return bool(is_called) and not re.search(rf"\b{name}\b(?!\s*\()|\bfloat\s+{name}\b", text)
