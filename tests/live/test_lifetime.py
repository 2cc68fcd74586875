"""Surfaces in a caller's context that are dropped, or are inherited by a forked process."""

import ctypes
import os
import subprocess
import sys

import moderngl
import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.gl import in_use
from mcubes_gpu.gl.loader import PROTOTYPE, lookup_of

DATA = np.pad(np.ones((1, 1, 1), "f4"), 1)


def objects_in(device):
    """Ask OpenGL itself which textures, buffers and programs exist."""
    lookup, asks = lookup_of(device.ctx.mglo._context), PROTOTYPE(ctypes.c_bool, ctypes.c_uint)
    exists = {kind: asks(lookup(f"glIs{kind}")) for kind in ("Texture", "Buffer", "Program")}
    return {kind: sum(map(ask, range(1, 2000))) for kind, ask in exists.items()}


def test_dropped_surfaces_are_freed_by_the_next_call_in_their_context(ctx, device):
    with mc.Isosurface(DATA, 0.5, ctx) as kept:
        kept.mesh()
        before = objects_in(device)
        dropped = [mc.Isosurface(DATA, 0.5, ctx) for _ in range(2)]
        dropped[0].buffers()
        dropped[1].update(DATA.astype("u1"))
        dropped.clear()
        assert objects_in(device)["Texture"] > before["Texture"]
        kept.level = 0.4
        assert len(kept.mesh().faces) == 8
        assert objects_in(device) == before


def test_buffers_outlast_a_dropped_surface(ctx):
    faces = mc.Isosurface(DATA, 0.5, ctx).buffers().faces
    mc.Isosurface(DATA, 0.5, ctx).release()
    assert in_use(faces, moderngl.Buffer)
    assert set(np.frombuffer(faces.read(), "i4")) == set(range(6))


FORK = """if True:
    import os, signal, mcubes_gpu as mc
    from mcubes_gpu.gl.context import open_headless
    ctx = open_headless()
    surface = mc.Isosurface("x", ctx=ctx, resolution=4)
    if os.fork():
        os.wait()
        print(len(surface.mesh().faces))
    else:
        signal.alarm(20)
        for use in (surface.mesh, lambda: mc.Isosurface("x", ctx=ctx), lambda: mc.extract("x")):
            try:
                use()
            except mc.Error as error:
                print(error)
"""


@pytest.mark.one_driver
@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_a_process_forked_after_a_surface_in_a_callers_context_is_told_to_spawn():
    printed = subprocess.check_output([sys.executable, "-c", FORK], text=True)
    assert printed.count('get_context("spawn")') == 3
    assert "18" in printed.split()
