"""Keeping Mesa's LLVM and Triton's apart. PyTorch brings Triton on Linux, and imports it late."""

import contextlib
import ctypes
import functools
import importlib.machinery
import sys
from pathlib import Path


@functools.cache
def load_triton_first() -> None:
    """Bind Triton's library to its own LLVM, if it is installed. Call this before any driver loads.

    Mesa makes its LLVM's symbols global. Triton would then take those, and crash the process as
    soon as torch imported it, which making an optimiser does. No Python module is imported here.
    """
    if sys.platform != "linux" or hasattr(ctypes.CDLL(None), "LLVMContextCreate"):
        return  # a caller's own context has loaded Mesa, so loading Triton now would be the crash
    found = importlib.machinery.PathFinder.find_spec("triton")
    for folder in (found and found.submodule_search_locations) or ():
        with contextlib.suppress(OSError):
            ctypes.CDLL(str(Path(folder, "_C", "libtriton.so")))
