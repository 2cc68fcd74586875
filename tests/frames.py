"""Drawing into a caller's context, and proving that a frame reads nothing back."""

import contextlib

import moderngl
import numpy as np
import pytest
from pyrr import matrix44

from mcubes_gpu.gl.raw import Raw

VIEW = matrix44.create_look_at(np.array([0.0, 0, 3]), np.zeros(3), np.array([0.0, 1, 0]))
PROJECTION = matrix44.create_orthogonal_projection(-1, 1, -1, 1, 1, 5)
_NEVER_WAIT = {"memory_barrier", "fbo", "_write_uniform", "error", "default_texture_unit"}


class _Recorder:
    def __init__(self, wrapped, calls):
        vars(self).update(wrapped=wrapped, calls=calls)

    def __getattr__(self, name):
        self.calls.add(name)
        return getattr(self.wrapped, name)

    def __setattr__(self, name, value):
        setattr(self.wrapped, name, value)


@contextlib.contextmanager
def nothing_read_back(ctx, also_allowed=()):
    """Every way of reading or waiting fails, and the context is asked only what does neither."""

    def refuse(*_, **__):
        raise AssertionError("a frame read from the GPU")

    calls = set()
    with pytest.MonkeyPatch.context() as patch:
        for kind in vars(moderngl).values():
            for name in ("read", "read_into", "read_chunks", "read_chunks_into"):
                if isinstance(kind, type) and hasattr(kind, name):
                    patch.setattr(kind, name, refuse)
        patch.setattr(moderngl.Query, "__enter__", refuse)
        patch.setattr(Raw, "Finish", property(refuse), raising=False)
        patch.setattr(ctx, "mglo", _Recorder(ctx.mglo, calls))
        yield
    assert {name for name in calls if not name.startswith("_set_")} <= {*_NEVER_WAIT, *also_allowed}
    assert "fbo" in calls
