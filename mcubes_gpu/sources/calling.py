"""An adapter that calls a user's function as f(x, y, z) or as f(points), with arrays or tensors."""

import inspect
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Floats, InputError, on_host
from mcubes_gpu.sources.networks import call_with_tensors, module_of, modules_behind

# Points for each call, which bound a function's temporary arrays and a network's wide layers.
_BATCH, _NETWORK_BATCH = 1 << 18, 1 << 15
_WRONG_FORM = (TypeError, AttributeError)  # these may only mean that it wants other arguments


class _Form(NamedTuple):
    takes_points: bool  # if not, it takes x, y and z
    takes_tensors: bool

    def __str__(self) -> str:
        kind = "tensor" if self.takes_tensors else "NumPy array"
        if self.takes_points:
            return f"(points) must take an (N, 3) {kind}"
        return f"(x, y, z) must take three {kind}s"


class Function:
    """A user's function. Of the forms that its signature allows, the first that works is kept.

    `each` is the shape of its result for one point: a number's, or (3,) for a colour.
    """

    def __init__(self, function: Callable[..., Any], each: tuple[int, ...] = ()) -> None:
        module = module_of(function)
        unnamed = "function" if module is None else type(module).__name__
        self.name = getattr(function, "__name__", unnamed).strip("<>")
        self.batch = _NETWORK_BATCH if modules_behind(function) else _BATCH
        self._function, self._forms, self._each = function, _forms_of(function), each
        self.dtype: np.dtype[Any] | None = None  # that of its last result

    def __call__(self, x: Array, y: Array, z: Array) -> Array:
        """Return values shaped like `x`, or one for all points."""
        failures = []
        for form in self._forms:
            try:
                values = (self._of_points if form.takes_points else self._of_xyz)(form, x, y, z)
            except InputError as error:
                failures.append(error)
            else:
                self._forms, self.dtype = [form], values.dtype
                return values
        raise next((e for e in failures if not isinstance(e.__cause__, _WRONG_FORM)), failures[0])

    def in_batches(self, points: Array) -> Floats:
        """Evaluate the function at (3, n) points."""
        values = np.empty((points.shape[1], *self._each))
        for start in range(0, len(values), self.batch):
            values[start : start + self.batch] = self(*points[:, start : start + self.batch].copy())
        return values

    def _of_xyz(self, form: _Form, x: Array, y: Array, z: Array) -> Array:
        values, shape = self._call(form, x, y, z), (*x.shape, *self._each)
        if values.dtype.kind not in "biuf" or values.shape not in (shape, self._each):
            wanted = f"shaped {shape}" if self._each else f"shaped like its arguments, {shape}"
            raise InputError(
                f"The function {self.name}(x, y, z) must return real numbers {wanted}, but "
                f"returned {values.dtype} shaped {values.shape}."
            )
        return values

    def _of_points(self, form: _Form, x: Array, y: Array, z: Array) -> Array:
        points, count = np.column_stack([x.ravel(), y.ravel(), z.ravel()]), x.size
        values = self._call(form, points)
        shapes = [(count, *self._each)] if self._each else [(count,), (count, 1)]
        if values.dtype.kind not in "biuf" or values.shape not in shapes:
            has_more = not self._each and values.shape[:-1] == (count,)
            raise InputError(
                f"The function {self.name}(points) must return "
                f"{'a colour' if self._each else 'a real number'} for each of its ({count}, 3) "
                f"points, shaped {' or '.join(map(str, shapes))}, but returned {values.dtype} "
                f"shaped {values.shape}.{self._pick(':, 0') if has_more else ''}"
            )
        return values.reshape(*x.shape, *self._each)

    def _call(self, form: _Form, *arguments: Array) -> Array:
        try:
            with np.errstate(all="ignore"):  # NaN is allowed, and counts as outside
                if not form.takes_tensors:
                    return np.asarray(on_host(self._function(*arguments)))
                result = call_with_tensors(self._function, *arguments)
                if not isinstance(result, tuple | dict):
                    return np.asarray(on_host(result))
        except Exception as error:
            raise InputError(
                f"The function {self.name}{form}, but raised {type(error).__name__}: {error}"
            ) from error
        first = next(iter(result), 0) if isinstance(result, dict) else 0
        raise InputError(
            f"The function {self.name} must return one tensor, but returned a "
            f"{type(result).__name__}.{self._pick(repr(first))}"
        )

    def _pick(self, index: str) -> str:
        return f" Pick the output that you want, as in lambda points: network(points)[{index}]."


def _forms_of(function: Callable[..., Any]) -> list[_Form]:
    """Return the forms of call that are possible, likeliest first."""
    if (module := module_of(function)) is None:
        kinds = [False, True] if sys.modules.get("torch") else [False]
        return [_Form(points, kind) for kind in kinds for points in _takes_points(function)]
    layouts = _takes_points(getattr(module, "forward", module) if function is module else function)
    return [_Form(points, kind) for kind in (True, False) for points in sorted(layouts)[::-1]]


def _takes_points(function: Callable[..., Any]) -> list[bool]:
    """List the answers that the signature allows, likeliest first."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return [False, True]

    def takes(count: int) -> bool:
        try:
            signature.bind(*range(count))
        except TypeError:
            return False
        return True

    if not takes(1):
        return [False]
    if not takes(3):
        return [True]
    return [False, True] if takes(0) else [True, False]
