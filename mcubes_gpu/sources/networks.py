"""Calling a PyTorch module, or any function of tensors, with NumPy arrays."""

import contextlib
import itertools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from mcubes_gpu.core import Array


def module_of(function: object) -> Any:
    """Return the `torch.nn.Module` that a function is, or is a method of, or else None."""
    kind = getattr(sys.modules.get("torch.nn"), "Module", ())
    owners = (function, getattr(function, "__self__", None))
    return next((owner for owner in owners if isinstance(owner, kind)), None)


def call_with_tensors(function: Callable[..., Any], *arrays: Array) -> Any:
    """Call it without gradients, with tensors of the type and on the device of its weights."""
    import torch

    module = module_of(function)
    weights = () if module is None else itertools.chain(module.parameters(), module.buffers())
    like = next((one for one in weights if one.is_floating_point()), torch.empty(0))
    tensors = (torch.from_numpy(array).to(like.device, like.dtype) for array in arrays)
    with torch.no_grad(), _evaluating([] if module is None else list(module.modules())):
        return function(*tensors)


@contextlib.contextmanager
def _evaluating(layers: list[Any]) -> Iterator[None]:
    """Turn dropout off, and keep our points out of a batch norm's statistics.

    `eval` and `train` could not restore a module that has some layers in each mode.
    """
    training = [layer for layer in layers if getattr(layer, "training", False)]
    try:
        for layer in training:
            layer.training = False
        yield
    finally:
        for layer in training:
            layer.training = True
