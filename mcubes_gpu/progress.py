"""Progress bars on stderr."""

import sys
from typing import Any

from tqdm import tqdm


def progress_bar(description: str, total: int, unit: str) -> "tqdm[Any]":
    """A bar that clears itself. A log file gets it seldom, as there it cannot be redrawn."""
    interval = 0.2 if sys.stderr is not None and sys.stderr.isatty() else 5
    return tqdm(total=total, desc=description, unit=unit, leave=False, mininterval=interval)
