import os
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import trimesh

BALL = "x^2 + y^2 + z^2 = 0.6"
COUNTED_VIEWER = Path(__file__).with_name("counted_viewer.py")
VIEW = [COUNTED_VIEWER, "--resolution", 32, "--no-box"]


def test_the_keys_work_and_the_title_follows(launch):
    viewer = launch("-m", "mcubes_gpu", *VIEW[1:], "--size", "640x480")
    viewer.shows("cayley | histopyramid")
    first = viewer.picture()
    viewer.eventually(lambda: abs(viewer.picture() - first).mean() > 0.5)
    for key, title in [
        ("m", "geometry-shader"),
        ("space", "paused"),
        ("Up", "level 0.02"),
        ("plus", "48x48x48"),
        ("Right", "flange"),
    ]:
        viewer.press(key)
        viewer.shows(title)
    viewer.press("Escape")
    assert viewer.process.wait(30) == 0


def test_the_mouse_pans_zooms_and_orbits_and_the_window_resizes(launch):
    viewer = launch(*VIEW, BALL, "--size", "640x480")
    viewer.send("key", "Tab")
    viewer.eventually(lambda: 0 < viewer.surface_box()[2] < 500)
    time.sleep(0.25)  # the viewer multisamples a picture that has been still for this long
    viewer.send("mousemove", 500, 200)
    home = viewer.surface_box()
    viewer.drag((500, 200), (540, 230), button=3)
    viewer.eventually(lambda: abs(viewer.surface_box() - home - (40, 30, 40, 30)).max() < 4)
    panned = viewer.surface_box()
    viewer.drag((400, 200), (600, 200))
    viewer.eventually(lambda: viewer.picture().any() and (viewer.surface_box() != panned).any())
    viewer.press("r")
    viewer.eventually(lambda: (viewer.surface_box() == home).all())
    viewer.xdotool("click", "--repeat", 3, 4)
    viewer.eventually(lambda: viewer.surface_box()[1] < home[1] - 20)
    viewer.press("r")
    viewer.xdotool("windowsize", viewer.id, 1280, 960)
    viewer.eventually(lambda: abs(viewer.surface_box() - 2 * home).max() < 6)


def test_on_a_dense_screen_the_picture_fills_the_buffer_and_the_mouse_lines_up(launch):
    viewer = launch(*VIEW, BALL, "--size", "100x80", dpi=192)
    assert viewer.picture().shape == (160, 200, 3)
    viewer.eventually(lambda: viewer.surface_box().any())
    home = viewer.surface_box()
    np.testing.assert_allclose((home[:2] + home[2:]) / 2, (100, 80), atol=3)
    viewer.drag((100, 80), (130, 100), button=3)
    viewer.eventually(lambda: abs(viewer.surface_box() - home - (30, 20, 30, 20)).max() < 4)


SCENE = """uniform float radius = 0.3;  // range 0.2 0.9
float field(vec3 p) { return length(p) - radius; }
"""
# Where the panel's controls are, in a window of the default size, for a scene with one parameter.
FORMULA_BOX, SLIDER, HISTOGRAM, LEVEL_BOX = (1100, 63), (1000, 109), (1120, 175), (1100, 213)
TRILINEAR_SWITCH, SHARP_SWITCH = (977, 259), (1100, 259)
EXPORT_BUTTON = (1226, 655)
VIEW_WIDTH = 960


def width_of_surface(viewer):
    left, _, right, _ = viewer.surface_box(VIEW_WIDTH)
    return right - left


def shows_histogram(viewer):
    """The level's orange marker appears with the bars, and until then clicks are ignored."""
    red, _, blue = viewer.picture()[HISTOGRAM[1], VIEW_WIDTH:].T
    return (red > blue).any()


@pytest.mark.slow
def test_each_kind_of_parameter_has_its_control(launch):
    scene = """uniform bool twice; uniform int tenths = 1;  // range 1 4
        uniform vec3 centre;
        float field(vec3 p) { return length(p - centre) - float(tenths) * (twice ? 0.2 : 0.1); }"""
    viewer, (_, first) = launch(*VIEW, scene), SLIDER
    small = viewer.eventually(lambda: width_of_surface(viewer))
    viewer.click(977, first)
    viewer.eventually(lambda: 1.8 * small < width_of_surface(viewer) < 2.2 * small)
    viewer.drag((1000, first + 23), (1190, first + 23))
    viewer.eventually(lambda: 7 * small < width_of_surface(viewer) < 9 * small)
    top = viewer.surface_box(VIEW_WIDTH)[1]
    viewer.drag((1160, first + 46), (1140, first + 46))  # the third of three, which is z
    viewer.eventually(lambda: viewer.surface_box(VIEW_WIDTH)[1] > top + 30)


def test_a_slider_a_save_a_broken_save_and_a_mended_one(launch, tmp_path):
    scene = tmp_path / "ball.glsl"
    scene.write_text(SCENE)
    viewer = launch(*VIEW, scene)
    small = viewer.eventually(lambda: width_of_surface(viewer))
    viewer.drag(SLIDER, (1190, SLIDER[1]))
    viewer.eventually(lambda: width_of_surface(viewer) > 2.7 * small)

    (tmp_path / "new").write_text(SCENE.replace("length(p)", "length(p) * 1.5"))
    os.replace(tmp_path / "new", scene)
    viewer.eventually(lambda: 1.8 * small < width_of_surface(viewer) < 2.2 * small)

    scene.write_text(SCENE.replace("length", "lenght"))
    viewer.shows("ball.glsl:2:")
    red, _, blue = viewer.picture()[360, VIEW_WIDTH // 2]
    assert red > blue
    scene.write_text(SCENE)
    viewer.eventually(
        lambda: ":2:" not in viewer.title() and width_of_surface(viewer) > 2.7 * small
    )


@pytest.mark.slow
def test_the_level_is_dragged_or_typed_and_typing_presses_no_keys(launch, tmp_path):
    (tmp_path / "ball.glsl").write_text(SCENE)
    viewer = launch(*VIEW, "ball.glsl", "--size", "1280x900")  # with no scroll bar
    viewer.eventually(lambda: shows_histogram(viewer))
    viewer.click(*HISTOGRAM)
    viewer.shows("level 0.59")  # midway from 0.056 - 0.3 to 1.732 - 0.3
    viewer.click(*LEVEL_BOX)
    viewer.type("1/4")
    viewer.shows("level 0.25")
    viewer.click(*FORMULA_BOX)
    viewer.type("max(x, y) + m*")
    viewer.shows("Bad formula")
    assert "ball.glsl | histopyramid" in viewer.title()
    viewer.click(*FORMULA_BOX)
    viewer.send("key", "ctrl+a")
    viewer.type("max(x, y) = m*z")
    viewer.shows("max(x, y) = m*z | histopyramid")


@pytest.mark.slow
def test_levels_are_added_and_removed_on_the_histogram(launch, tmp_path):
    (tmp_path / "ball.glsl").write_text(SCENE)
    viewer = launch(*VIEW, "ball.glsl", "--size", "1280x900")
    viewer.eventually(lambda: shows_histogram(viewer))
    viewer.send("mousemove", *HISTOGRAM)
    viewer.send("click", 3)
    viewer.shows("level 0.59")
    viewer.shows("2 surfaces")
    viewer.drag(HISTOGRAM, (1100, HISTOGRAM[1]))
    viewer.shows("level 0.48")
    viewer.send("click", 3)
    viewer.shows("level 0 -")


def test_meshes_open_in_a_window_from_a_script(launch):
    script = "import mcubes_gpu as mc; mc.view([mc.extract('sphere', a) for a in (0, -0.2)])"
    viewer = launch("-c", script)
    viewer.shows("2 meshes | indexed")
    viewer.eventually(lambda: width_of_surface(viewer) > 300)
    viewer.press("Escape")
    assert viewer.process.wait(30) == 0


@pytest.mark.slow
def test_the_switches_reach_the_exported_mesh(launch, tmp_path):
    viewer = launch(*VIEW, "max(abs(x), abs(y), abs(z)) - 0.5", "--size", "1280x800")
    viewer.click(*TRILINEAR_SWITCH)
    viewer.shows("indexed")
    viewer.click(*SHARP_SWITCH)
    viewer.press("e")
    viewer.shows("watertight")
    assert trimesh.load_mesh(tmp_path / "surface.stl").volume == pytest.approx(1, rel=1e-4)


@pytest.mark.slow
def test_the_export_button_writes_the_mesh(launch, tmp_path):
    (tmp_path / "ball.glsl").write_text(SCENE)
    viewer = launch(*VIEW, "ball.glsl")
    viewer.drag(EXPORT_BUTTON, EXPORT_BUTTON)
    viewer.shows("watertight")
    assert trimesh.load_mesh(tmp_path / "ball.stl").is_volume


@pytest.mark.slow
def test_the_crop_is_dragged_and_a_count_is_typed(launch, tmp_path):
    np.save(tmp_path / "ball.npy", 9 - np.linalg.norm(np.mgrid[-10:11, -10:11, -10:11], axis=0))
    words = ["ball.npy", "--level", 0, "--closed", "--crop", 0, 20, "--fill", "--size", "1280x900"]
    viewer = launch(COUNTED_VIEWER, *words)
    viewer.drag((980, 329), (1039, 329))  # the low end of x, to the middle
    viewer.eventually(lambda: "21x21x21" not in viewer.title())
    viewer.click(1050, 489)
    viewer.type("100")
    viewer.press("e")
    viewer.shows("100 triangles")
    np.testing.assert_allclose(trimesh.load_mesh(tmp_path / "ball.stl").extents[0], 9.5, atol=1.5)


def test_panes_follow_the_mouse_and_a_label_is_hidden_from_its_list(launch, tmp_path):
    data = np.zeros((21, 21, 21), "u1")
    data[2:9, 2:19, 2:19], data[12:19, 2:19, 2:19] = 1, 2
    np.save(tmp_path / "a.npy", data)
    viewer = launch(COUNTED_VIEWER, "a.npy", "--all-labels", "--slices", "--window", 0, 2)

    def grey_at(x, y):
        return viewer.picture()[y, x, 0]

    viewer.eventually(lambda: grey_at(720, 540) == 0)  # the pane across x, between the labels
    viewer.click(800, 180)  # the pane across z, in the second label
    viewer.eventually(lambda: grey_at(720, 540) == 255)
    viewer.send("mousemove", 700, 500)
    viewer.eventually(lambda: (viewer.picture()[520:560, 725:800] < 100).any())  # its value
    viewer.send("click", "--repeat", 5, "--delay", 1, 5)  # five layers back
    viewer.eventually(lambda: grey_at(660, 480) == 0)
    viewer.drag((200, 500), (200, 400), button=3)
    viewer.eventually(lambda: grey_at(660, 480) > 0)
    viewer.click(977, 110)
    viewer.press("h", "Escape", "e")
    viewer.shows("1 label")


def test_keys_export_and_a_still_scene_rests(launch, tmp_path):
    (tmp_path / "sphere.stl").write_text("mine")
    viewer = launch(*VIEW, "sphere", "--paused")
    viewer.press("h", "p", "w", "w", "m", "m", "s", "e")
    viewer.shows("watertight")
    assert "indexed" in viewer.title()
    assert (tmp_path / "sphere.png").stat().st_size > 5000
    assert (tmp_path / "sphere.stl").read_text() == "mine"
    assert trimesh.load_mesh(tmp_path / "sphere-2.stl").is_volume

    def rests(process=psutil.Process(viewer.process.pid)):  # noqa: B008
        return process.cpu_percent(interval=0.5) < 15

    viewer.eventually(rests)
    resting = viewer.picture()
    viewer.xdotool("mousemove", *SLIDER)  # the mouse alone must wake the panel
    viewer.eventually(lambda: (viewer.picture() != resting).any())


def test_view_works_from_a_script_after_extract_and_twice(launch):
    script = """if True:
        import numpy, mcubes_gpu as mc
        data = numpy.random.default_rng(0).random((9, 9, 9))
        faces = len(mc.extract(data).faces)
        mc.view(data, closed=True)
        mc.view(lambda x, y, z: x * y - z, resolution=20, mode="indexed")
        assert len(mc.extract(data).faces) == faces
    """
    viewer = launch("-c", script)
    viewer.shows("volume | histopyramid")
    viewer.press("Escape")
    viewer.eventually(lambda: viewer.xdotool("search", "--name", "lambda . indexed . .* ms"))
    viewer.find()
    viewer.eventually(lambda: width_of_surface(viewer) > 100)
    viewer.press("Escape")
    assert viewer.process.wait(30) == 0


@pytest.mark.slow
def test_a_dropped_file_opens(launch, tmp_path):
    np.save(tmp_path / "dropped.npy", np.indices((5, 6, 7)).sum(axis=0))
    script = """if True:
        from mcubes_gpu.meshing.options import Options, SourceOptions
        from mcubes_gpu.meshing.request import Request
        from mcubes_gpu.viewer.app import opened
        from mcubes_gpu.viewer.state import ViewerOptions
        with opened(Request.read("sphere", Options(SourceOptions(16))), ViewerOptions()) as app:
            assert app._native._file_drops
            app._native.dispatch_event("on_file_drop", 9, 9, ["dropped.npy"])
            while True:
                app.frame()
    """
    viewer = launch("-c", script)
    viewer.shows("dropped.npy | histopyramid")
    viewer.shows("5x6x7")
