import math

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.pictures import FRONT, ball, box_around, frames_of, picture, sheet

SPECK = "((x - 0.7) / 0.2)^2 + ((y + 0.6) / 0.1)^2 + ((z - 0.5) / 0.15)^2 = 1"


def assert_filled(mask, margin=0.05, slack=2):
    height, width = mask.shape
    left, top, right, bottom = box_around(mask)
    gaps = np.array([left, top, width - right, height - bottom])
    assert gaps.min() == pytest.approx(margin * min(mask.shape), abs=slack)
    assert abs(gaps[:2] - gaps[2:]).max() <= 2 * slack + 0.03 * max(mask.shape)


@pytest.mark.parametrize("size", [(200, 120), (100, 220)])
@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize(("camera", "up"), [(None, "z"), ((30, -50, "fit"), "y"), (None, "-x")])
def test_a_small_surface_in_a_corner_of_its_grid_fills_the_picture(size, orthographic, camera, up):
    options = {"orthographic": orthographic, "camera": camera, "up": up, "transparent": True}
    assert_filled(picture(SPECK, size, resolution=48, **options)[..., 3] > 0)


@pytest.mark.parametrize(
    "options", [{"clip": "z:0.2"}, {"box": True}, {"smooth": 3}, {"resolution": 200}]
)
def test_what_is_shown_is_what_is_framed(options):
    seen = picture("sphere", transparent=True, **{"resolution": 24, **options})
    assert_filled(seen[..., 3] > 0)


def test_a_simplified_solid_is_framed_by_its_cut():
    cube = mc.extract("max(abs(x), abs(y), abs(z)) - 0.5", resolution=10, sharp=True).simplify(12)
    assert_filled(picture(cube, clip="z:0.5", transparent=True)[..., 3] > 0)


@pytest.mark.parametrize("orthographic", [False, True])
def test_spheres_are_framed_and_round(orthographic):
    options = {"spheres": True, "transparent": True, "orthographic": orthographic}
    mask = picture(mc.Particles([[5, 6, 7]], 2), **options)[..., 3] > 0
    assert_filled(mask)
    assert mask.sum() == pytest.approx(math.pi / 4 * np.ptp(box_around(mask)[::2]) ** 2, rel=0.04)


def test_a_mesh_far_from_the_origin_looks_as_it_does_there():
    near, far = ball(), ball()
    far.vertices = far.vertices + np.array([1e9, -1e9, 1e8])
    assert abs(picture(far) - picture(near)).mean() < 0.05


@pytest.mark.parametrize("zoom", [1, 1.5])
def test_a_given_camera_still_counts_in_radii_of_the_grid(zoom):
    seen = picture("x^2 + y^2 + z^2 = 0.64", (400, 400), camera=(10, 20, zoom), transparent=True)
    half_angle = math.asin(0.8 / 3**0.5 * zoom * math.sin(math.radians(15)))
    radius = 200 * math.tan(half_angle) / math.tan(math.radians(15))
    assert seen[..., 3].sum() / 255 == pytest.approx(math.pi * radius**2, rel=0.005)


@pytest.mark.parametrize("animate", ["turntable", "time", "both"])
def test_a_movie_holds_all_its_frames_and_no_more(tmp_path, animate):
    source = "((x - 0.4 * sin(t)) / 0.4)^2 + (y / 0.1)^2 + ((z - 0.3 * cos(t)) / 0.1)^2 = 1"
    options = {"animate": animate, "frames": 8, "background": "blue", "resolution": 40}
    first = picture(source, path=tmp_path / "a.gif", **options)
    masks = [frame[..., 0] > 30 for frame in frames_of(tmp_path / "a.gif")]
    left, top, right, bottom = box_around(np.any(masks, axis=0))
    assert len(masks) == 8
    assert 4 <= min(left, top, 120 - right, 120 - bottom) <= 14
    assert ((first[..., 0] > 30) != masks[0]).mean() < 0.005


def test_a_large_face_keeps_its_colour_when_it_reaches_beyond_the_picture():
    whole, part = (picture(sheet(0), camera=(-60, 20, zoom)) for zoom in (1, 3))
    assert abs(part[40:80, 40:80] - whole[60, 60]).max() <= 1


def test_without_perspective_near_and_far_are_one_size():
    balls = [ball(centre=(-2, -4, 0)), ball(centre=(2, 4, 0))]

    def ratio(**options):
        alpha = picture(balls, camera=FRONT, transparent=True, **options)[..., 3]
        return alpha[:, :60].sum() / alpha[:, 60:].sum()

    assert ratio(orthographic=True) == pytest.approx(1, abs=0.01)
    assert ratio() > 1.5


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_the_axis_that_is_up_points_up_and_nothing_is_mirrored(up):
    axis = np.eye(3)["xyz".index(up[-1])] * (-1 if up[0] == "-" else 1)
    others = [np.roll(abs(axis), 1), np.cross(axis, np.roll(abs(axis), 1))]  # right-handed
    balls = [ball(0.2, 2 * where) for where in (*others, axis)]
    colors = ("red", "lime", "blue")
    meshes = [one.styled(color=color) for one, color in zip(balls, colors, strict=True)]

    def places(elevation):
        seen = picture(meshes, camera=(20, elevation), up=up, orthographic=True, background="black")
        masks = (seen[..., n] > seen.sum(axis=2) / 2 + 9 for n in range(3))
        return [np.mean(np.nonzero(mask), axis=1) for mask in masks]

    first, second, top = places(0)
    assert top[0] + 30 < first[0] == pytest.approx(second[0], abs=1)
    first, second, top = places(90)
    (a, b), (c, d) = first - top, second - top
    assert a * d - b * c > 0  # anticlockwise from above, in (row, column)


@pytest.mark.parametrize(("radius", "length"), [(1, 0.5), (37, 20), (0.004, 0.002)])
def test_the_scale_bar_is_a_round_length_at_the_pictures_scale(radius, length):
    mesh = ball(radius, resolution=48).styled(color="red")
    seen = picture(mesh, (400, 400), scale_bar=True, orthographic=True, background="white")
    left, _, right, bottom = box_around(seen[..., 0] > seen[..., 1] + 40)
    ink = seen.sum(axis=2) == 0
    assert box_around(ink)[1] > bottom
    assert ink.sum(axis=1).max() == pytest.approx((right - left) * length / (2 * radius), abs=1.5)


def test_the_scale_bar_names_the_unit(render):
    words = ["sphere", "--resolution", 8, "--size", "300x200", "--scale-bar"]
    plain, in_mm, in_nm = (render(*words, *unit) for unit in ([], ["--unit=mm"], ["--unit=nm"]))
    assert (plain != in_mm).any() and (in_mm != in_nm).any()
    np.testing.assert_array_equal(plain[:150], in_mm[:150])


@pytest.mark.parametrize("color", ["white", "black"])
def test_a_surface_stands_out_from_a_page_of_its_own_colour(color):
    mesh = ball(resolution=40).styled(color=color)
    seen, alpha = picture(mesh, background=color), picture(mesh, transparent=True)[..., 3]
    page = 255 * (color == "white")
    assert (seen[alpha == 0] == page).all()
    rim = (alpha == 255) & (np.hypot(*(np.indices(alpha.shape) - 59.5)) > 51)
    assert abs(seen[rim] - page).min() > 25
