"""Refusing OpenGL in a forked process, where a driver would wait for threads that it has lost."""

import os

from mcubes_gpu.core import Error

_owner: int | None = None  # the first process that used OpenGL


def check_not_forked() -> None:
    """Note that this process uses OpenGL. Raise if it was forked from one that did."""
    global _owner
    if (_owner := _owner or os.getpid()) != os.getpid():
        raise Error(
            "OpenGL does not survive a fork, and this process's parent had already used it. "
            'Start processes with multiprocessing.get_context("spawn").'
        )
