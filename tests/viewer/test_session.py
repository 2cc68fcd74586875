"""All of the viewer but its window."""

import shlex
import threading
import time
from pathlib import Path

import moderngl
import nibabel
import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.core import track
from mcubes_gpu.gl import Arena
from mcubes_gpu.gl.passes.bound import BoundPass
from mcubes_gpu.meshing import request
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.rendering.style import Clip
from mcubes_gpu.viewer import controls, export, level_editing
from tests.oracle import noise


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda state: state.opener.open("gone.nii"), "does not exist"),
        (lambda state: state.opener.open(Path("bad.nrrd")), "bad.nrrd"),
        (lambda state: state.opener.open("x +* y"), "Bad formula"),
        (lambda state: state.opener.open("bad.glsl"), "bad.glsl:2"),
        (lambda state: state.opener.rebuild(resolution=100_000), "beyond the limits"),
        (lambda state: level_editing.move(state, np.nan), "finite"),
        (lambda state: state.opener.open(lambda x, y, z: 1 / 0), "ZeroDivisionError"),
    ],
)
def test_a_failure_is_a_message_and_keeps_what_was_there(start, act, message):
    Path("bad.nrrd").write_text("no")
    Path("bad.glsl").write_text("float field(vec3 p) {\n return oops; }")
    session = start("sphere", resolution=12)
    session.settle()
    before = session.display.image().tobytes()
    act(session.state)
    session.settle()
    assert message in session.state.message.text
    assert session.display.image().tobytes() == before


def test_a_long_load_shows_progress_and_frames_go_on(start, monkeypatch):
    session, gate, find = start("sphere", resolution=12), threading.Event(), request.parse_input

    def slowly(*given):
        for step in track(range(4), "Reading"):
            assert step != 3 or gate.wait(30)
        return find(*given)

    monkeypatch.setattr(request, "parse_input", slowly)
    session.state.opener.open("x = a * y")
    while session.state.opener.task.progress != 0.75:
        session.frame(0.01)
    assert session.frame(0.01)
    assert session.state.source.name == "sphere"
    gate.set()
    session.settle()
    assert session.state.settings.params == {"a": 1}


def test_a_reload_keeps_the_camera_and_moved_sliders_and_follows_includes(start, watching):
    text = '#include "part.glsl"\nuniform float a = 1.0, b = 2.0;\n'
    text += "float field(vec3 p) { return f(p); }"
    Path("part.glsl").write_text("float f(vec3 p) { return p.x; }")
    Path("scene.glsl").write_text(text)
    session = start("scene.glsl", resolution=8)
    state = session.state
    state.camera = camera = state.camera.zoomed(3)
    level_editing.move(state, 0.25)
    state.adjust(params={"a": 5, "b": 2})
    assert watching.wait(30)
    Path("scene.glsl").write_text(text.replace("1.0", "3.0").replace("2.0", "4.0"))
    session.until(lambda: state.settings.params == {"a": 5, "b": 4})
    Path("part.glsl").write_text("float f(vec3 p) { return p.y; }")
    session.until(lambda: np.allclose(state.surface.read_mesh().vertices[:, 1], 0.25))
    assert (state.camera, state.source.grid.shape) == (camera, (8, 8, 8))


@pytest.mark.parametrize("mode", ["histopyramid", "indexed"])
def test_orbiting_a_still_surface_runs_no_pass_and_resting_draws_nothing(start, monkeypatch, mode):
    session = start(noise((9, 9, 9)))
    session.state.set_mode(mode)
    session.until(lambda: session.display.readings.histogram and session.display.readings.triangles)
    monkeypatch.delattr(BoundPass, "run")
    for _ in range(5):
        session.state.camera = session.state.camera.orbited(0.1, 0)
        assert session.frame()
    time.sleep(0.3)
    for _ in range(5):
        session.frame()
    assert not any(session.frame(0.1) for _ in range(20))
    assert session.state.message is None


@pytest.mark.parametrize("by_queries", [False, True])
def test_figures_are_read_seldom_and_frames_after_they_were_asked_for(
    start, monkeypatch, by_queries
):
    session, written, ages, frame = start("cayley", resolution=16), {}, [], 0
    session.display.stopwatch.by_queries = by_queries
    read, take = moderngl.Buffer.read_into, Arena.buffer

    def taken(arena, size):
        written[(buffer := take(arena, size)).glo] = frame
        return buffer

    monkeypatch.setattr(Arena, "buffer", taken)
    monkeypatch.setattr(
        moderngl.Buffer,
        "read_into",
        lambda b, *a: ages.append(frame - written[b.glo]) or read(b, *a),
    )
    monkeypatch.delattr(moderngl.Buffer, "read")
    monkeypatch.delattr(moderngl.Context, "finish")
    monkeypatch.setattr(session.state.device.gl, "Finish", None)
    begun = time.monotonic()
    for frame in range(60):  # noqa: B007
        session.frame(0.02)
        time.sleep(0.005)
    assert session.state.message is None
    assert min(ages) >= 3
    assert len(ages) <= 3 + 6 * (time.monotonic() - begun)
    assert len(session.display.stopwatch.frames) > 30


@pytest.mark.parametrize(("dtype", "scale"), [("i1", 1), ("u2", -0.5), ("f4", 1), ("f8", 1)])
def test_the_histogram_and_the_count_are_numpys(start, dtype, scale):
    data = (noise((7, 9, 50)) ** 3 * 120).astype(dtype)
    if dtype[0] == "f":
        data[0, 0, :2] = np.nan, np.inf
    volume = mc.Volume(data, scale=scale)
    session = start(volume, level=10.5 * scale)
    readings = session.display.readings
    session.until(lambda: readings.histogram and readings.triangles)
    values = data[np.isfinite(data)].astype(float) * scale
    low, high, counts = readings.histogram
    assert (low, high) == pytest.approx((values.min(), values.max()), abs=1e-5)
    assert counts.sum() == values.size
    assert abs(np.cumsum(counts) - np.cumsum(np.histogram(values, 256)[0])).max() <= 10
    assert readings.triangles == len(mc.extract(volume, 10.5 * scale).faces)


@pytest.mark.parametrize("number", [0, 777, 5000])
def test_a_traversal_ends_in_the_cell_that_holds_the_triangle(start, number):
    session = start(noise((8, 9, 40)), level=0.5)
    inspector = session.display.inspector
    controls.press(session, "P")
    inspector.triangle = number
    session.until(lambda: inspector.traversal)
    traversal, triangles = (
        inspector.traversal,
        session.state.surface.build("histopyramid").triangles(),
    )
    assert traversal.cell == tuple(np.floor(triangles[number].min(axis=0)))
    assert sum(traversal.steps[0].children) == len(triangles)
    skipped = sum(sum(step.children[: step.chosen]) for step in traversal.steps)
    assert skipped + traversal.rank_in_word == number
    heat = np.frombuffer(inspector.heat_maps.read(), np.uint8).reshape(64, -1, 64, 4)
    assert (
        heat[:, 0].std(axis=(0, 1)).max()
        == 0
        < heat[:, len(traversal.steps)].std(axis=(0, 1)).max()
    )


def test_the_surface_is_coloured_by_node(start):
    session = start("sphere", resolution=40)
    session.state.overlay(box=False)
    controls.press(session, "P")

    def hues(tier):
        session.display.inspector.tier = tier
        session.settle()
        hue, saturation, _ = np.asarray(session.display.image().convert("HSV")).T
        return (np.bincount(hue[saturation > 90] // 16) > 30).sum()

    assert hues(0) <= 2
    assert hues(3) >= 8


@pytest.mark.parametrize("source", ["gyroid", "-x*x + y = a*z", "it's a scan.nii", "a.xyz"])
def test_the_command_line_gives_the_same_picture_and_the_same_mesh(start, command, source):
    nibabel.Nifti1Image(noise((6, 7, 8)), np.diag([1, 2, 3, 1])).to_filename("it's a scan.nii")
    np.savetxt("a.xyz", np.eye(3))
    grids = {"nii": {}, "xyz": {"resolution": 14}}
    session = start(source, **grids.get(source[-3:], {"resolution": 14, "bounds": (-1, (1, 2, 1))}))
    state = session.state
    state.arrange(levels=LevelOptions(0.41, "above"))
    state.adjust(time=0.7, params=dict.fromkeys(state.settings.params, 0.6))
    state.opener.rebuild(closed=True)
    state.camera = state.camera.orbited(0.125, 0.0625)
    state.restyle(shading="flat", clip=Clip(1, 0.4, keep_high=True))
    session.settle()

    picture, shown = session.display.image(), state.surface.build("histopyramid").triangles()
    words = shlex.split(export.command_line(state, "render"))
    assert command(*words[1:], "--size", "160x120")[0] == 0
    np.testing.assert_array_equal(Image.open(words[-1]), picture)
    words = shlex.split(export.command_line(state, "export"))
    assert command(*words[1:])[0] == 0
    state.device.ctx.__enter__()  # the commands had contexts of their own
    np.testing.assert_array_equal(trimesh.load_mesh(words[-1], process=False).triangles, shown)


def test_export_overwrites_only_when_asked(start):
    session = start("sphere", resolution=12)
    Path("a.ply").write_text("mine")
    with pytest.raises(mc.Error, match="exists"):
        export.save_mesh(session.state, Path("a.ply"))
    assert Path("a.ply").read_text() == "mine"
    export.save_mesh(session.state, Path("a.ply"), overwrite=True)
    session.settle()
    assert trimesh.load_mesh("a.ply").is_volume


@pytest.mark.parametrize(
    "keys", [("RIGHT", "LEFT"), ("LEFT", "RIGHT"), ("RIGHT",) * 2 + ("LEFT",) * 2]
)
def test_the_arrows_lead_back_to_a_scan_as_it_was(start, keys):
    session = start(noise((8, 9, 10)), closed=True, smooth=2)
    state = session.state
    level_editing.move(state, 0.7)
    state.camera = camera = state.camera.zoomed(2)
    for key in keys:
        controls.press(session, key)
        session.settle()
    assert (state.source.grid.shape, state.settings.level, state.camera) == (
        (8, 9, 10),
        0.7,
        camera,
    )
    assert (state.options.source.closed, len(state.options.filters.steps), state.message) == (
        True,
        1,
        None,
    )


def test_a_function_is_sampled_again_on_the_windows_thread(start):
    threads = set()
    session = start(lambda x, y, z: threads.add(threading.get_ident()) or x, resolution=8)
    controls.press(session, "PLUS")
    session.settle()
    assert (session.state.source.grid.shape[0], threads) == (16, {threading.get_ident()})


def test_a_files_warning_is_shown_and_the_file_is_never_exported_over(start):
    mc.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]).save("a.ply")
    session = start("sphere", resolution=6)
    session.state.opener.open("a.ply")
    session.settle()
    session.state.opener.set_remeshing(True)
    session.settle()
    assert "a.ply has no clear inside" in session.state.message.text
    with pytest.raises(mc.Error, match="it is the input"):
        export.save_mesh(session.state, Path("a.ply"), overwrite=True)
