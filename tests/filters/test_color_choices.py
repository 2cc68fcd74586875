"""A threshold, a title, given values, and the colour file's channel."""

import nibabel
import numpy as np
import pytest
import trimesh
import xarray

import mcubes_gpu as mc
from tests.pictures import FRONT, ball, picture

pytestmark = pytest.mark.one_driver


def saved(mesh, tmp_path, suffix=".ply"):
    mesh.save(path := tmp_path / f"a{suffix}")
    return trimesh.load_mesh(path, process=False).visual.vertex_colors[:, :3]


def values_in(path):
    vertices = trimesh.load_mesh(path, process=False).metadata["_ply_raw"]["vertex"]["data"]
    return np.column_stack([vertices[axis] for axis in "xyz"]), vertices["value"]


@pytest.mark.parametrize("is_styled_first", [True, False])
def test_under_the_threshold_the_surface_keeps_its_own_colour(tmp_path, is_styled_first):
    mesh = ball().styled(color="lime") if is_styled_first else ball()
    mesh = mesh.colored_by("z", colormap="bwr", threshold=0.5)
    colors = saved(mesh if is_styled_first else mesh.styled(color="lime"), tmp_path)
    is_weak = abs(mesh.vertices[:, 2]) < 0.5
    assert (colors[is_weak] == (0, 255, 0)).all()
    np.testing.assert_array_equal(
        colors[~is_weak], saved(ball().colored_by("z", colormap="bwr"), tmp_path)[~is_weak]
    )


def test_a_picture_and_its_bar_show_the_threshold(command):
    options = {"color_by": "z", "colormap": "bwr", "threshold": 0.4, "background": "black"}
    seen = picture("sphere", (300, 200), surfaces=[(0, "lime")], camera=(*FRONT, "fit"), **options)
    assert [seen[row, 120].argmax() for row in (20, 100, 180)] == [0, 1, 2]
    bar = np.flatnonzero((seen[42, :, 0] == 255) & (seen[42, :, 2] < 60))[-2]
    assert not seen[92, bar].any() and seen[158, bar, 2] == 255


def test_a_thresholded_maps_clusters_keep_their_size_and_give_no_warning():
    scores = np.full((9, 9, 9), np.nan)
    scores[4, 4, :] = 5  # one voxel thick, so each of its cells has a missing sample
    sheet = mc.extract("z - 4.3", bounds=(0, 8), resolution=41)
    values = sheet.colored_by(scores, threshold=2).values
    away = abs(sheet.vertices[:, :2] - 4).max(axis=1)
    assert values[away < 0.25] == pytest.approx(5) and np.isnan(values[away > 0.55]).all()
    with pytest.warns(UserWarning, match="only its own colour"):
        ball(1, (50, 0, 0)).colored_by(scores, threshold=2)
    with pytest.warns(UserWarning, match="the largest size is 5"):
        sheet.colored_by(scores, threshold=6)


@pytest.mark.parametrize(
    "kind", [np.asarray, list, np.float32, lambda v: v[:, None], xarray.DataArray]
)
def test_values_may_be_given_for_each_vertex(tmp_path, kind):
    mesh = ball()
    colored = mesh.colored_by(kind(mesh.vertices[:, 0].copy()))
    np.testing.assert_array_equal(colored.values, mesh.vertices[:, 0])
    np.testing.assert_array_equal(saved(colored, tmp_path), saved(mesh.colored_by("x"), tmp_path))


def test_given_values_are_copied_and_masked_ones_are_missing():
    given = np.ma.masked_less(np.arange(len(ball().vertices), dtype=float), 2)
    colored = ball().colored_by(given)
    given[5] = -1
    assert np.isnan(colored.values[:2]).all() and colored.values[5] == 5


@pytest.mark.parametrize(
    ("source", "options", "words"),
    [
        ([1, 2, 3], {}, "3 values to colour by, but the mesh has"),
        (np.zeros((5, 3)), {}, "one value for each vertex"),
        ("z", {"threshold": -1}, "A threshold is a size"),
        ("z", {"threshold": np.nan}, "finite"),
        ("z", {"title": 3}, "title is text"),
    ],
)
def test_what_cannot_colour_is_refused(source, options, words):
    with pytest.raises(mc.Error, match=words):
        ball().colored_by(source, **options)


def test_the_title_replaces_the_fields_name():
    def drawn(field, **title):
        return picture(ball().colored_by(field, **title), (300, 200))

    np.testing.assert_array_equal(drawn("z + 0", title="z"), drawn("z"))
    np.testing.assert_array_equal(drawn("z", title=""), drawn(lambda x, y, z: z))
    assert (drawn("z", title="Height") != drawn("z")).any()


@pytest.fixture
def fields(command):
    """Files with a ball, a field that is x plus 100 for each timepoint, and one that is y."""
    x, y, z = np.indices((9, 9, 9), "f4")
    solid, warming = 3 - np.sqrt((x - 4) ** 2 + (y - 4) ** 2 + (z - 4) ** 2), np.array([x, x + 100])
    np.savez("a.npz", ball=solid, heat=x)
    nibabel.Nifti1Image(np.stack([solid, x], axis=-1), np.eye(4)).to_filename("a.nii")
    axes = ("time", "x", "y", "z")
    named = {"ball": (axes, [solid] * 2), "heat": (axes, warming), "still": (axes[1:], y)}
    xarray.Dataset(named).to_netcdf("a.nc")
    np.save("ball.npy", solid)


@pytest.mark.parametrize(
    ("line", "axis", "offset"),
    [
        ("a.npz --series ball --color-channel heat", 0, 0),
        ("a.nii --color-channel 1", 0, 0),
        ("ball.npy --color-by a.npz --color-channel heat", 0, 0),
        ("ball.npy --color-by a.nii --color-channel 1", 0, 0),
        ("a.nc --series ball --timepoint 1 --color-channel heat", 0, 100),
        ("a.nc --series ball --timepoint 1 --color-by ./a.nc --color-channel heat", 0, 100),
        ("a.nc --series ball --timepoint 1 --color-channel still", 1, 0),
    ],
)
def test_a_channel_or_an_array_gives_the_colours(command, fields, line, axis, offset):
    status, _, err = command("export", *line.split(), "--level", 0, "-o", "a.ply")
    assert (status, err) == (0, "")
    points, values = values_in("a.ply")
    np.testing.assert_allclose(values, points[:, axis] + offset, atol=1e-3)


def test_the_sources_own_file_is_read_as_the_source_is_at_each_timepoint(command, fields):
    words = ["--series", "ball", "--color-channel", "heat", "--level", 0, "--spacing", 2]
    assert command("export", "a.nc", *words, "-o", "{timepoint}.ply")[0] == 0
    for timepoint in (0, 1):
        points, values = values_in(f"{timepoint}.ply")
        np.testing.assert_allclose(values, points[:, 0] / 2 + 100 * timepoint, atol=1e-3)
    np.testing.assert_array_equal(
        picture("ball.npy", color_by="a.npz", color_channel="heat"),
        picture("ball.npy", color_by=mc.Volume.load("a.npz", series="heat"), bar_title="heat"),
    )


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("ball.npy --color-by a.npz", "--color-channel: ball, heat"),
        ("a.npz --series ball --color-channel cold", "ball, heat"),
        ("ball.npy --color-channel 1", "--color-channel"),
        ("sphere --color-channel 1", "chooses among the arrays or the channels"),
    ],
)
def test_a_channel_that_is_not_there_is_explained(command, fields, line, words):
    status, _, err = command("export", *line.split(), "-o", "a.ply")
    assert status == 1 and words in err


@pytest.mark.parametrize(
    "line",
    ["--threshold 1 -o a.ply", "--bar-title T -o a.html", "--color-by z --bar-title T -o a.ply"],
)
def test_a_flag_with_no_effect_says_so(command, line):
    assert " is ignored" in command("export", "sphere", "--resolution", 8, *line.split())[2]
