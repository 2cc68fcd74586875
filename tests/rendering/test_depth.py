"""Ambient occlusion, and the faces that a clip plane leaves."""

import math

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.marching_cubes import MODE_NAMES
from tests.pictures import FRONT, ball, picture

FACING = {"camera": FRONT, "orthographic": True, "clip": "-y:0.5"}
PIT = "z - (-0.4 * (1 - tanh(40 * (sqrt(x^2 + y^2) - 0.2))) / 2)"


def is_flat(region):
    return np.ptp(region.reshape(-1, region.shape[-1]), axis=0).max() <= 1


@pytest.mark.parametrize("orthographic", [False, True])
def test_the_floor_of_a_pit_is_darker_than_the_plain_which_faces_the_same_way(orthographic):
    seen = picture(PIT, (200, 200), camera=(0, 90), orthographic=orthographic)
    assert seen[100, 100, 0] < 0.75 * seen[100, 55, 0]
    assert is_flat(seen[50:150, 50:80])


def test_a_convex_surface_hides_none_of_its_own_sky():
    solid = ball(resolution=48).styled(color="white")
    almost = solid.styled(opacity=0.998)  # which is given no occlusion
    assert abs(picture(solid, (200, 200)) - picture(almost, (200, 200))).max() <= 4


@pytest.mark.parametrize("mode", MODE_NAMES)
def test_a_clipped_solid_has_a_flat_face_with_its_cavity_left_open(render, mode):
    shell = "abs(sqrt(x^2 + y^2 + z^2) - 0.6) - 0.25"
    words = ["--camera", "-90,0,1.7", "--orthographic", "--clip", "-y:0.5", "--mode", mode]
    seen = render(shell, *words, "--resolution", 40, "--size", "200x200")
    radii = np.hypot(*(np.indices((200, 200)) - 99.5)) * 3**0.5 / math.cos(math.pi / 12) / 170
    face = seen[(radii > 0.38) & (radii < 0.82)]
    assert is_flat(face)
    assert face[0, 0] > face[0, 2] + 40
    assert not is_flat(seen[radii < 0.3])
    assert (seen[radii > 0.87] == seen[0, 0]).all()


@pytest.mark.parametrize("options", [{}, {"smooth": 1}, {"topology": "trilinear"}])
def test_an_open_surface_has_no_cut_face_until_it_is_closed(options):
    options = {"resolution": (70, 12, 33), "clip": "-y:0.5", "camera": (-80, 10), **options}
    tube = "x^2 + y^2 = 0.5"
    red, _, blue = picture(tube, **options)[60, 60]
    assert blue > red
    seen = picture(tube, closed=True, **options)[45:75, 50:70]
    assert is_flat(seen) and seen[0, 0, 0] > seen[0, 0, 2]


@pytest.mark.parametrize("shape", [(9, 9, 9), (5, 6, 32), (5, 6, 33), (5, 6, 63)])
def test_one_sample_inside_on_any_side_of_the_border_opens_a_surface(shape):
    data = np.pad(np.ones(np.subtract(shape, 2), "u1"), 1)

    def has_face(samples):
        red, _, blue = picture(samples, (30, 30), level=0.5, **FACING)[15, 15]
        return red > blue

    assert has_face(data)
    for axis, end in np.ndindex(3, 2):
        opened = data.copy()
        opened[tuple(-end if a == axis else 1 for a in range(3))] = 1
        assert not has_face(opened), (axis, end)


def test_the_cut_shows_the_innermost_of_nested_solids_in_any_order():
    colors = {1: "red", 0.6: "lime", 0.3: "blue"}
    balls = [ball(radius).styled(color=color) for radius, color in colors.items()]
    levels = list(colors.items())
    live = {"bounds": (-1.1, 1.1), "resolution": 32}
    for step in (1, -1):
        for seen in (
            picture(balls[::step], **FACING),
            picture("sqrt(x^2 + y^2 + z^2)", surfaces=levels[::step], **live, **FACING),
        ):
            assert [seen[60, 60 + offset].argmax() for offset in (26, 15, 3)] == [0, 1, 2]


def test_a_see_through_solid_has_a_see_through_face():
    meshes = [ball().styled(color="red", opacity=0.4), ball(0.2, (0, 0.5, 0)).styled(color="blue")]
    red, _, blue = picture(meshes, **FACING)[60, 60]
    assert red == pytest.approx(0.4 * 250, abs=15)
    assert blue == pytest.approx(0.6 * 250, abs=15)


@pytest.mark.parametrize("camera", [(20, 20), (-40, 50), (10, -30)])
@pytest.mark.parametrize("opacity", [1, 0.999])
def test_a_face_is_one_colour_in_perspective_too(camera, opacity):
    options = {"clip": "x:0.5", "camera": (*camera, "fit"), "surfaces": [(0, "red", opacity)]}
    assert is_flat(picture("sphere", resolution=24, **options)[50:70, 50:70])


def test_from_behind_the_cut_is_hidden():
    options = {"camera": FRONT, "orthographic": True}
    assert abs(picture(ball(), clip="y:0.6", **options) - picture(ball(), **options)).max() <= 2


def test_each_label_has_its_own_face():
    labels = np.pad(np.repeat([1, 2], 4)[:, None, None] * np.ones((8, 8, 8), int), 1)
    meshes = mc.extract_labels(labels)
    seen = picture(meshes, **FACING)
    for mesh, half in zip(meshes.values(), (np.s_[40:58], np.s_[62:80]), strict=True):
        assert is_flat(seen[45:75, half])
        np.testing.assert_allclose(seen[60, half][0], 255 * np.array(mesh.color), atol=15)
