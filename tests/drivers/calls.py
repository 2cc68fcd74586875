"""Count what each job asks of a GPU's driver, as JSON: python -m tests.drivers.calls JOBS

JOBS is `frames` or `meshes`. Run it under `tests.drivers.hardware`, or for frames, `instant`.
"""

import collections
import ctypes
import json
import sys

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.gl import context, headless, sizes
from mcubes_gpu.gl.loader import PROTOTYPE, lookup_of
from tests.frames import PROJECTION, VIEW

SIDE, MEMORY = 512, 4 << 30
_KINDS = {  # by how the functions' names begin
    "dispatches": ("glDispatchCompute",),
    "barriers": ("glMemoryBarrier",),
    "draws": ("glDrawArrays", "glDrawElements", "glMultiDraw"),
    "flushes": ("glFlush",),
    "waits": (
        "glFinish",
        "glClientWait",
        "glMapBuffer",
        "glGetBufferSub",
        "glGetTexImage",
        "glGetQueryObject",
        "glReadPixels",
    ),
    "uploads": ("glTexSubImage",),
}
# None of them takes a float or over eleven arguments, and C passes over arguments that are spare.
_ANY_FUNCTION = PROTOTYPE(ctypes.c_void_p, *[ctypes.c_void_p] * 11)

_counts, _spies = collections.Counter(), []


class _CountingLoader:
    def __init__(self, loader):
        self._loader, self._lookup = loader, lookup_of(loader)

    def load_opengl_function(self, name):
        kind = next((kind for kind, starts in _KINDS.items() if name.startswith(starts)), None)
        if kind is None or not (address := self._lookup(name)):
            return self._lookup(name)
        function = _ANY_FUNCTION(address)
        _spies.append(_ANY_FUNCTION(lambda *given: _counts.update([kind]) or function(*given)))
        return ctypes.cast(_spies[-1], ctypes.c_void_p).value

    def __getattr__(self, name):
        return getattr(self._loader, name)


def frames(ctx, side=SIDE):
    """Yields each job's name, and a function that does it."""
    ctx.simple_framebuffer((64, 64)).use()
    with mc.Isosurface("sphere", ctx=ctx, resolution=side) as surface:

        def frame(level=0.0, time=0.0):
            surface.level += level
            surface.time += time
            surface.draw(VIEW, PROJECTION)

        yield "animated frame", lambda: frame(time=1 / 60)
        yield "still frame", frame
        yield "frame at a new level", lambda: frame(level=1e-4)


def meshes(ctx):
    with mc.Isosurface("sphere", ctx=ctx, resolution=SIDE) as surface:
        surface.buffers()

        def new_level():
            surface.level += 1e-3
            surface.buffers()

        yield "new level to buffers", new_level
    squares = np.linspace(-1, 1, SIDE, dtype=np.float32) ** 2
    ball = squares[:, None, None] + (squares[:, None] + squares)
    yield "array to mesh", lambda: mc.extract(ball, 0.5)
    odd = ball[1:, 1:, 1:].copy().T
    yield "odd Fortran array to mesh", lambda: mc.extract(odd, 0.5)


def main(jobs):
    yielding, found = context._yielding, {}
    context._yielding = lambda plain: _CountingLoader(yielding(plain))
    sizes.free_memory = lambda *_: MEMORY
    with headless() as device:
        for name, work in {"frames": frames, "meshes": meshes}[jobs](device.ctx):
            for _ in range(2):  # the first time also allocates, and uploads tables
                _counts.clear()
                work()
            found[name] = {kind: _counts[kind] for kind in _KINDS}
    print(json.dumps(found))


if __name__ == "__main__":
    main(sys.argv[1])
