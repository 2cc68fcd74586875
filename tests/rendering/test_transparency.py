import itertools

import moderngl
import numpy as np
import pytest

from mcubes_gpu.gl import Device
from mcubes_gpu.marching_cubes import MODE_NAMES
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.rendering.camera import Camera
from mcubes_gpu.rendering.style import Clip, Overlays, Style
from mcubes_gpu.rendering.target import RenderTarget
from mcubes_gpu.samples.texture import VolumeTexture
from tests.pictures import FRONT, ball, picture, sheet
from tests.surfaces import open_scene

RADIUS = np.linalg.norm(np.indices((33, 33, 33)) - 16, axis=0)
SKIN_AND_BONE = [(-14, "red", 0.3), (-7, "blue")]


def middle(meshes, **options):
    return picture(meshes, (40, 40), camera=FRONT, orthographic=True, **options)[20, 20]


@pytest.mark.parametrize("opacities", [(0.3, 1), (0.5, 0.5), (0.9, 0.2), (0.99, 0.99)])
def test_two_layers_are_blended_exactly_and_the_nearer_goes_over(opacities):
    sheets = [sheet(-0.5).styled(color="red"), sheet(0.5).styled(color="deepskyblue")]
    expected = np.array([0, 128, 0])
    for one, opacity in zip(sheets[::-1], opacities[::-1], strict=True):
        expected = opacity * middle(one, background="green") + (1 - opacity) * expected
    layers = [one.styled(opacity=share) for one, share in zip(sheets, opacities, strict=True)]
    np.testing.assert_allclose(middle(layers, background="green"), expected, atol=1.5)


def test_surfaces_that_cross_look_the_same_in_any_order_of_meshes_and_of_faces():
    meshes = [
        ball(centre=(0.6 * n, 0.3 * n, 0)).styled(color=color, opacity=opacity)
        for n, (color, opacity) in enumerate([("red", 0.4), ("lime", 0.7), ("blue", 1)])
    ]
    first = picture(meshes)
    for order in itertools.permutations(meshes):
        for mesh in order:
            mesh.faces = np.random.default_rng(0).permutation(mesh.faces)
        assert abs(picture(order) - first).max() <= 1


def test_over_a_clear_background_alpha_is_the_opacity():
    assert middle(sheet(0).styled(opacity=0.4), transparent=True)[3] == 102
    both = [sheet(y).styled(opacity=0.5) for y in (0, 1)]
    assert middle(both, transparent=True)[3] == pytest.approx(0.75 * 255, abs=1)


def test_dozens_of_faint_layers_still_show_what_is_behind_them():
    haze = [sheet(y).styled(color="black", opacity=0.2) for y in np.linspace(-1, 1, 40)]
    assert middle(haze, transparent=True)[3] == pytest.approx(255 * (1 - 0.8**3), abs=1.5)


def test_a_clear_surface_is_neither_seen_nor_framed():
    small, around = ball().styled(color="red"), ball(3).styled(opacity=0)
    assert abs(picture([small, around]) - picture(small)).mean() < 0.1


def test_every_mode_shows_bone_through_skin_in_either_order(render):
    np.save("ct.npy", -RADIUS.astype("f4"))
    flags = [["--surface", "-14:red:0.3"], ["--surface", "-7:blue"]]
    pictures = [
        render("ct.npy", *first, *second, "--mode", mode, "--size", "90x90")
        for mode in MODE_NAMES
        for first, second in (flags, flags[::-1])
    ]
    assert max(abs(one - pictures[0]).mean() for one in pictures) < 0.05
    (red, _, blue), (skin_red, _, skin_blue) = pictures[0][45, 45], pictures[0][45, 15]
    assert blue > 150 > red > 60
    assert skin_red > 80 > 50 > skin_blue


@pytest.mark.parametrize("opacity", [0.3, 1])
def test_where_two_levels_caps_coincide_the_inner_shows_cleanly(opacity):
    surfaces = [(-14, "red", opacity), (-7, "blue")]
    seen = picture(-RADIUS[:, 16:], surfaces=surfaces, closed=True, camera=(-70, 20, "fit"))
    cap = seen[55:68, 50:62].reshape(-1, 3)
    assert np.ptp(cap, axis=0).max() <= 1
    assert cap[0, 2] > 200 > 30 > cap[0, 0]


@pytest.mark.parametrize("mode", ["histopyramid", "geometry-shader"])
@pytest.mark.parametrize("clip", [None, Clip(0, 0.5)])
def test_levels_share_a_texture_and_change_with_nothing_read_back(
    device, whole_slabs, monkeypatch, mode, clip
):
    scene = open_scene(device, -RADIUS.astype("f4"), surfaces=SKIN_AND_BONE)
    with scene, RenderTarget(device, (64, 64)) as target:
        assert len({surface.samples for surface in scene.surfaces}) == 1
        pictures = []
        for inner in (-7, -10):
            with monkeypatch.context() as patch:
                patch.delattr(VolumeTexture, "upload")
                for kind, name in [(Device, "read"), (moderngl.Buffer, "read")]:
                    patch.delattr(kind, name)
                levels = LevelOptions(surfaces=[SKIN_AND_BONE[0], (inner, "blue")])
                scene.arrange(scene.request.changed(levels=levels))
                scene.picture(Style(mode, clip=clip), Camera(), Overlays()).draw(target)
            pictures.append(np.asarray(target.image()).astype(int))
    small, large = ((one[..., 2] > one[..., 0] + 20).sum() for one in pictures)
    assert large / small == pytest.approx((10 / 7) ** 2, rel=0.15)


def test_values_that_are_stored_by_their_level_are_uploaded_once_for_each(monkeypatch, tmp_path):
    uploads, upload = [], VolumeTexture.upload
    monkeypatch.setattr(VolumeTexture, "upload", lambda *a: uploads.append(a) or upload(*a))
    picture(-RADIUS, path=tmp_path / "a.gif", frames=3, surfaces=SKIN_AND_BONE)
    assert len(uploads) == 2


def test_a_moving_picture_has_the_layers_of_a_still_one(device):
    with open_scene(device, -RADIUS, surfaces=[(-14, "red", 0.3), (-7, "blue", 0.6)]) as scene:
        images = []
        for supersampled in (False, True):
            with RenderTarget(device, (200, 150), supersampled) as target:
                scene.picture(Style(), Camera(), Overlays()).draw(target)
                images.append(np.asarray(target.image()).astype(int))
    assert abs(images[0] - images[1]).mean() < 0.5 < abs(images[0] - images[0][0, 0]).mean() / 10
