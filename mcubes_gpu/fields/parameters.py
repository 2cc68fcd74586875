"""A scene's or a formula's parameters, and the values that each kind takes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcubes_gpu.core import InputError, clamp32, finite, finite_array, suggestion, warn

Value = float | tuple[float, ...]  # ints and bools keep their types

COMPONENTS = {"float": 1, "int": 1, "bool": 1, "vec2": 2, "vec3": 3}  # for each GLSL type
SOURCE = "source"  # the kind of a scene's function that has no body, until a source is given


@dataclass(frozen=True)
class Parameter:
    """A value that the user may set. With no default, the user must."""

    default: Value | None = None
    range: tuple[float, float] | None = None  # the ends of its slider
    kind: str = "float"

    def checked(self, name: str, given: Any) -> Value:
        if self.kind == SOURCE:
            raise InputError(_needs_source(name))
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
        """Clamp a value to what a float32 uniform can hold."""
        if isinstance(value, tuple):
            return tuple(map(clamp32, value))
        return clamp32(value) if self.kind == "float" else value

    def described(self, name: str) -> str:
        kind = "" if self.kind == "float" else f"{self.kind} "
        default = "" if self.default is None else f" = {spelled(self.default, 'g')}"
        return kind + name + default + (" ({:g} to {:g})".format(*self.range) if self.range else "")


class Parameters(dict[str, Parameter]):
    """A source's parameters by name. `ignored` has those that cannot be set, with the reasons."""

    def __init__(
        self, owner: str, settable: Mapping[str, Parameter] = {}, ignored: Mapping[str, str] = {}
    ) -> None:
        super().__init__(settable)
        self._owner, self._ignored = owner, ignored

    @property
    def lacks_sources(self) -> bool:
        return any(one.kind == SOURCE for one in self.values())

    def without(self, names: Collection[str]) -> "Parameters":
        kept = {name: one for name, one in self.items() if name not in names}
        return Parameters(self._owner, kept, self._ignored)

    def with_ones(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Add a 1 for each parameter that has no value, as a formula's have no defaults."""
        return {name: 1.0 for name, one in self.items() if one.default is None} | dict(given)

    def completed(self, given: Mapping[str, Any], quietly: bool = False) -> dict[str, Value]:
        """Check the given values, and add the default of every other parameter."""
        if not isinstance(given, Mapping):
            raise InputError(f"params must map names to numbers, not {given!r}.")
        for name in given.keys() - self.keys():
            if name not in self._ignored:
                known = f"It has: {', '.join(self) or 'none'}.{suggestion(str(name), self)}"
                raise InputError(f"{self._owner} has no parameter {name!r}. {known}")
            if not quietly:
                warn(f"The parameter {name} is ignored: {self._owner} {self._ignored[name]}.")
        values = {}
        for name, parameter in self.items():
            if name not in given and parameter.default is None and parameter.kind != SOURCE:
                raise InputError(
                    f"{self._owner} needs a value for its parameter {name!r}: "
                    f"pass params={{{name!r}: 1}}, or --param {name}=1."
                )
            values[name] = parameter.checked(name, given.get(name, parameter.default))
        return values


def _needs_source(name: str) -> str:
    return (
        f"The scene's function {name} has no body, so it needs a mesh or a volume: pass "
        f"params={{{name!r}: source}}, or --param {name}=FILE."
    )


def spelled(value: Value | str, form: str = "") -> str:
    """Write a value as --param takes it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(format(number, form) for number in np.ravel(value).tolist())
