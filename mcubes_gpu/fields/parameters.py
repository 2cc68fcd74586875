"""A scene's or a formula's parameters, and the values that each kind takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcubes_gpu.core import InputError, clamp32, finite, finite_array

Value = float | tuple[float, ...]  # an int and a bool are kept as such

COMPONENTS = {"float": 1, "int": 1, "bool": 1, "vec2": 2, "vec3": 3}  # by GLSL's types


@dataclass(frozen=True)
class Parameter:
    """A value that the user may set. With no default, the user must."""

    default: Value | None = None
    range: tuple[float, float] | None = None  # of its slider, or of each component's
    kind: str = "float"

    def checked(self, name: str, given: Any) -> Value:
        what, count = f"The parameter {name}", COMPONENTS[self.kind]
        if self.kind == "float":
            return finite(what, given)
        wanted = {"int": "a whole number of 32 bits", "bool": "true or false"}.get(
            self.kind, f"{count} finite numbers"
        )
        complaint = f"{what} must be {wanted}, not {given!r:.99}."
        numbers = finite_array(given, [(count,) if count > 1 else ()], complaint)
        if isinstance(given, str):
            raise InputError(complaint)
        if count > 1:
            return tuple(numbers.tolist())
        if self.kind == "bool" and numbers.item() in (0, 1):
            return bool(numbers)
        if self.kind == "int" and numbers % 1 == 0 and -(2**31) <= numbers < 2**31:
            return int(numbers)
        raise InputError(complaint)

    def uniform(self, value: Value) -> Value:
        """As the GPU can hold it."""
        if isinstance(value, tuple):
            return tuple(map(clamp32, value))
        return clamp32(value) if self.kind == "float" else value

    def described(self, name: str) -> str:
        kind = "" if self.kind == "float" else f"{self.kind} "
        default = "" if self.default is None else f" = {spelled(self.default, 'g')}"
        return kind + name + default + (" ({:g} to {:g})".format(*self.range) if self.range else "")


def spelled(value: Value, form: str = "") -> str:
    """As --param takes it."""
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(format(number, form) for number in np.ravel(value).tolist())
