"""Bringing other libraries' arrays to NumPy, from any device, without importing those libraries."""

import contextlib
import ctypes
import sys
from typing import Any

import numpy as np

from mcubes_gpu.core.errors import InputError, cause_of

_HOST = (1, 0)  # DLPack's device type and index
_UNSIGNED, _BFLOAT = 1, 4  # DLPack's type codes
# A capsule's name tells its layout. This is where each has its type code, from its first byte.
_POINTER = ctypes.sizeof(ctypes.c_void_p)
_TYPE_CODE_AT = {b"dltensor": _POINTER + 12, b"dltensor_versioned": 3 * _POINTER + 28}


def is_tensor(given: object) -> bool:
    return isinstance(given, getattr(sys.modules.get("torch"), "Tensor", ()))


def is_narrow_float(dtype: object) -> bool:
    """Recognise bfloat16 and the 8-bit floats, which JAX and TensorFlow add to NumPy."""
    return isinstance(dtype, np.dtype) and dtype.type.__module__.startswith("ml_dtypes")


def on_host(given: Any) -> Any:
    """Convert a tensor or a DLPack array, sharing its memory if that is possible.

    Floats that NumPy lacks become float32. Anything else is returned as it is.
    """
    if hasattr(given, "__dlpack__") and not isinstance(given, np.ndarray):
        try:
            given = _from_tensor(given) if is_tensor(given) else _from_other(given)
        except (BufferError, RuntimeError, TypeError, ValueError) as error:
            name = type(given).__name__
            raise InputError(f"Cannot read this {name}'s numbers. {cause_of(error)}") from error
    if is_narrow_float(getattr(given, "dtype", None)):
        return np.asanyarray(given).astype(np.float32)
    return given


def _from_tensor(tensor: Any) -> Any:
    torch = sys.modules["torch"]
    tensor = (tensor.dequantize() if tensor.is_quantized else tensor.detach()).cpu().to_dense()
    if tensor.is_floating_point() and tensor.itemsize < 4 and tensor.dtype != torch.float16:
        tensor = tensor.float()
    return tensor.numpy(force=True)


def _from_other(given: Any) -> Any:
    if hasattr(given, "__array__"):  # it can gather a sharded array, which DLPack cannot
        with contextlib.suppress(RuntimeError, TypeError):  # CuPy refuses to copy in this way
            return np.asarray(given)
    array = np.from_dlpack(export := _Export(given))
    return (array.astype(np.uint32) << 16).view(np.float32) if export.is_bfloat else array


class _Export:
    """A DLPack array's numbers on the host. NumPy refuses bfloat16, so it is given their bits."""

    def __init__(self, given: Any) -> None:
        self._given, self.is_bfloat = given, False

    def __dlpack_device__(self) -> tuple[int, int]:
        return _HOST

    def __dlpack__(self, **options: Any) -> Any:
        if self._given.__dlpack_device__()[0] != _HOST[0]:
            options["dl_device"] = _HOST
        code = _type_code(capsule := self._given.__dlpack__(**options))
        if code.value == _BFLOAT:
            code.value, self.is_bfloat = _UNSIGNED, True
        return capsule


def _type_code(capsule: Any) -> ctypes.c_uint8:
    get_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    name = get_name(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    start = get_pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, name)
    return ctypes.c_uint8.from_address(start + _TYPE_CODE_AT[name])
