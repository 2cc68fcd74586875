"""Paths of the shaders and scenes: inside the package in a wheel, beside it in a checkout."""

import functools
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "shaders").is_dir() else _PACKAGE.parent

SHADERS = _ROOT / "shaders"
SCENES = _ROOT / "assets"


@functools.cache
def built_in_scenes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SCENES.glob("*.glsl"))}
