"""Calling a PyTorch module, or any function of tensors, with NumPy arrays."""

import contextlib
import functools
import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

from mcubes_gpu.core import Array

_MODES = threading.RLock()  # held while any module's mode is changed, as threads may share one


def module_of(function: object) -> Any:
    """Return the `torch.nn.Module` that a function is, or is a method of, or else None."""
    kind = getattr(sys.modules.get("torch.nn"), "Module", ())
    owners = (function, function.__self__) if inspect.ismethod(function) else (function,)
    return next((owner for owner in owners if isinstance(owner, kind)), None)


def modules_behind(function: object) -> list[Any]:
    """List the modules that a function is, or that it names, as `lambda p: network(p)[0]` does."""
    if not sys.modules.get("torch.nn"):
        return []
    if isinstance(function, functools.partial):
        given = (function.func, *function.args, *function.keywords.values())
        return [module for one in given for module in modules_behind(one)]
    named = [function]
    if inspect.isfunction(function):
        with contextlib.suppress(ValueError):  # one of its variables has no value yet
            variables = inspect.getclosurevars(function)
            named += [*variables.nonlocals.values(), *variables.globals.values()]
        named += function.__defaults__ or ()
    return [module for one in named if (module := module_of(one)) is not None]


def call_with_tensors(function: Callable[..., Any], *arrays: Array) -> Any:
    """Call it without gradients, with tensors of the type and on the device of its weights."""
    import torch

    modules = modules_behind(function)
    weights = (one for module in modules for one in (*module.parameters(), *module.buffers()))
    like = next((one for one in weights if one.is_floating_point()), torch.empty(0))
    tensors = (torch.from_numpy(array).to(like.device, like.dtype) for array in arrays)
    with torch.no_grad(), _evaluating(modules):
        return function(*tensors)


@contextlib.contextmanager
def _evaluating(modules: list[Any]) -> Iterator[None]:
    """Turn dropout off, and keep our points out of a batch norm's statistics.

    `eval` and `train` could not restore a module that has some layers in each mode.
    """
    with _MODES if modules else contextlib.nullcontext():
        layers = (layer for module in modules for layer in module.modules())
        training = [layer for layer in layers if getattr(layer, "training", False)]
        try:
            for layer in training:
                layer.training = False
            yield
        finally:
            for layer in training:
                layer.training = True
