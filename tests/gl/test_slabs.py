"""Long work goes to the GPU in slabs, and no shader's loop is endless."""

import math
import os
import signal
import threading
from dataclasses import replace

import moderngl
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcubes_gpu as mc
from mcubes_gpu import parallel
from mcubes_gpu.gl import Device, Pass, Slab, shared_device, slabs
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.sources import splatting
from tests.oracle import noise
from tests.surfaces import open_surface


@pytest.fixture
def submitted(monkeypatch):
    """The length of each slab, from here on."""
    lengths, cut = [], slabs.Submitter._cut

    def recording(*arguments):
        for slab in cut(*arguments):
            lengths.append(slab.length)
            yield slab

    monkeypatch.setattr(slabs.Submitter, "_cut", recording)
    return lengths


@given(st.tuples(*[st.integers(1, 9)] * 3), st.integers(1, 200))
def test_slabs_cover_a_box_once_and_in_order(device, size, limit):
    numbers, found = np.arange(math.prod(size)).reshape(size[::-1]), []
    for slab in device.submitter.slabs(Slab(size), limit):
        cuts = [slice(at, at + side) for at, side in zip(slab.corner, slab.size, strict=True)]
        assert slab.first == len(found) and slab.length <= limit
        found += numbers[tuple(cuts[::-1])].ravel().tolist()
    assert found == list(range(numbers.size))


def results(device, **sizes):
    """In a new device, which has these sizes."""
    fresh, screen, found = Device(device.ctx), device.ctx.simple_framebuffer((64, 64)), []
    fresh.sizes = replace(fresh.sizes, **sizes)
    screen.use()
    for source, options in [
        ("gyroid", {"resolution": (20, 45, 70), "blur": 1.5}),
        (mc.Particles(noise((50, 3)), 0.1), {"resolution": 30}),
    ]:
        with open_surface(fresh, source, **options) as surface:
            found += vars(surface.mesh()).values()
            for mode in MODE_NAMES:
                screen.clear()
                surface.draw(np.eye(4), np.eye(4), mode)
                found += [surface.build(mode).triangles(), np.frombuffer(screen.read(), "u1")]
    fresh.release()
    return found


def test_the_size_of_slabs_changes_no_result(device, monkeypatch, submitted):
    expected = results(device)
    few = len(submitted)
    monkeypatch.setattr(splatting, "_SLAB_SAMPLES", 2000)
    small = results(device, slab=1024, range=768, draw_cells=1000, draw_triangles=3001)
    for ours, whole in zip(small, expected, strict=True):
        np.testing.assert_array_equal(ours, whole)
    assert len(submitted) > 5 * few


@pytest.mark.parametrize("mode", ["histopyramid", "geometry-shader"])
def test_a_large_frame_goes_in_slabs_and_waits_for_none(device, monkeypatch, submitted, mode):
    device.ctx.simple_framebuffer((4, 4)).use()
    sizes = replace(device.sizes, slab=1 << 19, draw_cells=1 << 22)
    monkeypatch.setattr("mcubes_gpu.gl.device.sizes_for", lambda *_: sizes)
    with mc.Isosurface("z + 9 + t", ctx=device.ctx, resolution=170) as surface:
        monkeypatch.delattr(moderngl.Context, "finish")
        monkeypatch.setattr(surface._device.gl, "Finish", None)
        submitted.clear()
        surface.time = 1
        surface.draw(np.eye(4), np.eye(4), mode)
    assert max(submitted) <= 1 << 22 < 169**3
    assert max(submitted[:2]) <= 1 << 19 < 170**3 / 4


@pytest.mark.parametrize(("seconds_each", "length"), [(1e-5, 4096), (1e-6, 49152), (0, 1 << 19)])
def test_a_slab_of_a_users_code_takes_a_twentieth_of_a_second(
    device, monkeypatch, seconds_each, length
):
    clock = [0.0]
    monkeypatch.setattr(slabs, "time", type("Clock", (), {"perf_counter": lambda: clock[0]}))
    monkeypatch.setattr(device.submitter, "may_wait", True)
    lengths = []
    for slab in device.submitter.paced(Slab((1 << 21, 1, 1)), 1 << 19, slabs.Pace(), 1):
        clock[0] += seconds_each * slab.length
        lengths.append(slab.length)
    assert lengths[0] == 1 << 14
    assert lengths[-2] == length


@pytest.mark.parametrize(("rounds", "longest"), [("", 1 << 21), ("while (d < -9.0) d++;", 1 << 20)])
def test_a_scene_with_loops_keeps_short_slabs_however_quick_it_has_been(
    device, monkeypatch, whole_slabs, submitted, rounds, longest
):
    sizes = replace(device.sizes, slab=1 << 23, slab_bytes=1 << 25)
    monkeypatch.setattr("mcubes_gpu.gl.device.sizes_for", lambda *_: sizes)
    scene = f"float field(vec3 p) {{ float d = p.x; {rounds} return d; }}"
    with mc.Isosurface(scene, ctx=device.ctx, resolution=(128, 256, 256)):
        assert max(submitted) == longest


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal to a thread")
def test_ctrl_c_ends_the_work_at_its_next_slab(monkeypatch, request):
    # A shell's background job starts with Ctrl-C ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    device, cut, done = shared_device(), slabs.Submitter._cut, []

    def interrupted(submitter, *arguments):
        for slab in cut(submitter, *arguments):
            done.append(slab)
            yield slab
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            assert submitter.cancelled.wait(30)

    with monkeypatch.context() as patch:
        patch.setattr(slabs.Submitter, "_cut", interrupted)
        with pytest.raises(KeyboardInterrupt):
            mc.extract("sphere", resolution=200)
        device.on_thread(lambda: None)
    assert len(done) == 1
    assert mc.extract("sphere", resolution=9).is_watertight


@pytest.mark.parametrize("tiers", [0, 2**32 - 1])
def test_a_traversal_ends_whatever_its_entry_point_holds(device, tmp_path, tiers):
    """In a pyramid of zeros each step goes to the last child, so the node counts the steps."""
    (tmp_path / "steps.pass.glsl").write_text("""
        #include "parallel/range.glsl"
        OUTPUT uvec2 nodes;
        void run(uint i) { nodes = uvec2(hp_traverse(i).x, hp_traverse(uvec4(i))[3].x); }
    """)
    with device.arena() as arena:
        inputs = {
            "entry_points": arena.array_of(np.array([[0, 0, tiers, 0]], np.uint32)),
            "entry_point_bits": 1,
            "hp_totals": arena.array_of(np.zeros((1, 2), np.uint32)),
            "hp_nodes": arena.array_of(np.zeros((1, 4), np.uint32)),
        }
        nodes = arena.array(1, components=2)
        device.run(Pass(str(tmp_path / "steps.pass.glsl")), 1, inputs, {"nodes": nodes})
        after = [5 * (5**steps - 1) // 4 % 2**32 for steps in range(1, 15)]
        assert set(device.read_array(nodes, 1)[0].tolist()) == {after[-1 if tiers else 0]}


def test_a_scene_or_a_step_may_use_the_names_of_the_frame(tmp_path):
    names = "run unflatten divide_exactly array_texel fetch ARRAY VOLUME OUTPUT NOWHERE"
    mine = "".join(f"const float {name} = 0.5;\n" for name in names.split())
    (tmp_path / "a.glsl").write_text(mine + "float field(vec3 p) { return length(p) - run; }")
    assert mc.extract(tmp_path / "a.glsl", resolution=12).is_watertight
    step = mine + "float advance(float value, inout vec4 state) { return value + OUTPUT; }"
    assert parallel.scan_rows([1], step).tolist() == [1.5]
