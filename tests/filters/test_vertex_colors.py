"""RGB vertices: giving them, keeping them through the filters, and drawing them."""

import numpy as np
import pytest

import mcubes_gpu as mc
from tests import parts
from tests.pictures import FRONT, ball, picture, sheet

BALL = ball()


def by_place(points):
    return 0.5 + 0.25 * points


def test_colours_may_be_floats_bytes_or_a_function_of_points():
    expected = by_place(BALL.vertices)
    as_bytes = np.rint(255 * expected).astype(np.uint8)
    forms = [expected.astype(float), as_bytes, as_bytes.tolist(), by_place, lambda _: as_bytes]
    for given in forms:
        colors = BALL.with_colors(given).colors
        assert colors.dtype == np.float32 and colors == pytest.approx(expected, abs=0.002)
    assert BALL.colors is None and BALL.with_colors(expected).with_colors(None).colors is None


def test_ones_are_full_unless_they_are_bytes_and_a_little_overshoot_is_clipped():
    assert sheet(0).with_colors([[1, 0, 0]] * 4).colors.max() == 1
    assert sheet(0).with_colors(np.ones((4, 3), np.uint8)).colors.max() == pytest.approx(1 / 255)
    assert sheet(0).with_colors([[1.001, -0.001, 0.5]] * 4).colors[0].tolist() == [1, 0, 0.5]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.zeros((5, 3)), r"shaped \(4, 3\), not float64 shaped \(5, 3\)"),
        (np.zeros((4, 4)), "Leave out the alpha"),
        ("red", "use styled"),
        (np.full((4, 3), 255.0), "floats from 0 to 1.*run from 255 to 255"),
        (np.full((4, 3), 300), "whole numbers from 0 to 255"),
        (np.full((4, 3), np.nan), "run from nan"),
        (lambda points: points, "run from -1 to 1"),
        (lambda points: points[:, 0], r"a colour for each of its \(4, 3\) points"),
    ],
)
def test_what_is_no_colour_is_refused(given, message):
    with pytest.raises(mc.Error, match=message):
        sheet(0).with_colors(given)


def test_the_last_colouring_wins_but_a_threshold_leaves_the_rest():
    red, middle = sheet(0).with_colors([[1, 0, 0]] * 4), (60, 60)
    assert red.styled(color="blue").colors is None and red.styled(opacity=0.5).colors is not None
    for mesh, channel in [
        (red.styled(color="blue"), 2),
        (sheet(0).styled(color="blue").with_colors(red.colors), 0),
        (red.colored_by([1, 1, 1, 1], colormap="Greens"), 1),
        (red.colored_by([1, 1, 1, 1], colormap="Greens").with_colors(red.colors), 0),
        (red.colored_by([0, 0, 0, 0], colormap="Greens", threshold=0).with_colors(red.colors), 1),
        (red.colored_by([0, 0, 0, 9], colormap="Greens", threshold=5), 0),
    ]:
        assert picture(mesh, camera=FRONT, box=False)[middle][:3].argmax() == channel


@pytest.mark.parametrize(
    "step",
    [
        lambda mesh: mesh.split()[1],
        lambda mesh: mesh.largest(),
        lambda mesh: mesh.filled(),
        lambda mesh: mesh.without_specks(1),
        lambda mesh: mesh.simplify(200),
    ],
)
def test_vertices_that_a_filter_keeps_keep_their_colours(step):
    mesh = step(parts.joined(BALL, ball(0.3, (1.5, 0, 0))).with_colors(by_place))
    assert len(mesh.faces) and mesh.colors == pytest.approx(by_place(mesh.vertices))


def test_scaling_keeps_them():
    assert BALL.with_colors(by_place).scaled(3).colors == pytest.approx(by_place(BALL.vertices))


@pytest.mark.parametrize(
    "remesh", [lambda m: m.offset(0.2, resolution=24), lambda m: mc.extract(m, 0.2, resolution=24)]
)
def test_a_new_surface_takes_the_colour_of_the_nearest_place_within_a_large_face(remesh):
    mesh = remesh(parts.box((2, 2, 2)).with_colors(by_place))
    assert mesh.colors == pytest.approx(by_place(mesh.vertices.clip(-1, 1)), abs=1e-3)


def test_a_cavity_and_the_cap_of_a_hole_get_colours_too():
    whole = BALL.with_colors(by_place)
    holed = mc.Mesh(whole.vertices, whole.faces[1:], colors=whole.colors)
    for mesh in (one.hollow(0.4, resolution=30) for one in (whole, holed)):
        radii = np.linalg.norm(mesh.vertices, axis=1, keepdims=True)
        assert radii.min() < 0.7
        assert mesh.colors == pytest.approx(by_place(mesh.vertices / radii), abs=0.02)
    assert whole.offset(-2, resolution=9).colors.shape == (0, 3)


def test_a_picture_shows_them_beside_a_plain_mesh_and_through_a_film():
    sides = sheet(0).with_colors(lambda p: np.where(p[:, :1] < 0, [1, 0, 0], [0, 0, 1]))
    for shown in (sides, [sides, sheet(3)], sides.styled(opacity=0.8)):
        left, right = picture(shown, camera=FRONT)[60, [35, 85], :3]
        assert left[0] > left[2] + 30 and right[2] > right[0] + 30


def test_a_coloured_file_keeps_them_through_the_commands(command):
    BALL.with_colors(by_place).save("ball.ply")
    assert "vertex colours" in command("info", "ball.ply")[1]
    words = "ball.ply --smooth 5 --offset 0.02 --resolution 30 --triangles 500 -o out.glb"
    assert command("export", *words.split())[::2] == (0, "")
    mesh = mc.Mesh.load("out.glb")
    assert mesh.colors == pytest.approx(
        by_place(mesh.vertices[:, [0, 2, 1]] * (1, -1, 1)), abs=0.02
    )
    options = {"camera": FRONT, "resolution": 30}
    remeshed = picture(mc.extract("ball.ply", 0.1, resolution=30), camera=FRONT)
    assert picture("ball.ply", level=0.1, **options)[60, 60] == pytest.approx(
        remeshed[60, 60], abs=9
    )
    words = "ball.ply --level 0.1 --mode geometry-shader -o a.png"
    assert "needs the indexed mode" in command("render", *words.split())[2]
