"""An adapter that calls a user's function as f(x, y, z) or as f(points)."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Floats, InputError

MAX_BATCH = 1 << 18  # points for each call, which bounds the function's temporary arrays


class Function:
    """A user's function. If its signature allows both forms, the first that works is kept."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.name = getattr(function, "__name__", "function").strip("<>")
        self._function, self._forms = function, _forms_of(function)
        self.kind = ""  # the NumPy kind of its last result

    def __call__(self, x: Array, y: Array, z: Array) -> Array:
        """Return values shaped like `x`, or one scalar for all points."""
        failures = []
        for form in self._forms:
            try:
                values = form(self, x, y, z)
            except InputError as error:
                failures.append(error)
            else:
                self._forms, self.kind = [form], values.dtype.kind
                return values
        # A TypeError may only mean that the form was wrong, so prefer any other error.
        raise next((e for e in failures if not isinstance(e.__cause__, TypeError)), failures[0])

    def in_batches(self, points: Array) -> Floats:
        """Evaluate the function at (3, n) points."""
        values = np.empty(points.shape[1])
        for start in range(0, len(values), MAX_BATCH):
            values[start : start + MAX_BATCH] = self(*points[:, start : start + MAX_BATCH].copy())
        return values

    def of_coordinates(self, x: Array, y: Array, z: Array) -> Array:
        values = self._call("(x, y, z) must take three NumPy arrays", x, y, z)
        if values.dtype.kind not in "biuf" or values.shape not in (x.shape, ()):
            raise InputError(
                f"The function {self.name}(x, y, z) must return real numbers shaped like its "
                f"arguments, {x.shape}, but returned {values.dtype} shaped {values.shape}."
            )
        return values

    def of_points(self, x: Array, y: Array, z: Array) -> Array:
        points, count = np.column_stack([x.ravel(), y.ravel(), z.ravel()]), x.size
        values = self._call("(points) must take an (N, 3) NumPy array", points)
        if values.dtype.kind not in "biuf" or values.shape not in ((count,), (count, 1)):
            raise InputError(
                f"The function {self.name}(points) must return a real number for each of its "
                f"({count}, 3) points, shaped ({count},) or ({count}, 1), but returned "
                f"{values.dtype} shaped {values.shape}."
            )
        return values.reshape(x.shape)

    def _call(self, requirement: str, *arguments: Array) -> Array:
        try:
            with np.errstate(all="ignore"):  # NaN is allowed, and counts as outside
                return np.asarray(self._function(*arguments))
        except Exception as error:
            raise InputError(
                f"The function {self.name}{requirement}, but raised {type(error).__name__}: {error}"
            ) from error


def _forms_of(function: Callable[..., Any]) -> list[Callable[..., Array]]:
    """Return the forms of call that the signature allows, likeliest first."""
    forms: list[Callable[..., Array]] = [Function.of_coordinates, Function.of_points]
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return forms

    def takes(count: int) -> bool:
        try:
            signature.bind(*range(count))
        except TypeError:
            return False
        return True

    if not takes(1):
        return [Function.of_coordinates]
    if not takes(3):
        return [Function.of_points]
    return forms if takes(0) else forms[::-1]
