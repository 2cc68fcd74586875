import numpy as np

BALL = "x^2 + y^2 + z^2 = 0.6"
VIEW = ["-m", "mcubes_gpu", "--resolution", 32]


def test_the_keys_work_and_the_title_follows(launch):
    viewer = launch(*VIEW, "--size", "640x480")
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
    viewer.eventually(lambda: viewer.surface_box().any())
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
