"""The areas and the names in `--table`."""

import csv
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scipy.special import elliprg

import mcubes_gpu as mc
from mcubes_gpu.export import label_measures
from mcubes_gpu.geometry import grid_of

pytestmark = pytest.mark.one_driver
SPACINGS = [(1, 1, 1), (0.25, 0.25, 1), (1, 0.3, 0.6), (0.3, 1, 1)]
TURN = Rotation.from_rotvec([0.4, 0.9, -0.3]).as_matrix()


def table(command, *words):
    assert command("export", *words, "--all-labels", "--table", "t.csv", "-o", "a.obj")[0] == 0
    with open("t.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def area_of(volume):
    return label_measures.label_measures(volume, 1, tuple(map(range, grid_of(volume).shape)))[2]


def points(spacing, reach):
    along = [np.arange(-reach - 0.137 * axis, reach, step) for axis, step in enumerate(spacing, 1)]
    return np.stack(np.meshgrid(*along, indexing="ij"), axis=-1)


@pytest.mark.parametrize("words", [[], ["--smooth", 5, "--triangles", 100]])
def test_a_ball_in_thick_slices_has_its_true_area(command, words):
    np.save("a.npy", np.linalg.norm(points((0.25, 0.25, 1), 5), axis=-1) < 3)
    (row,) = table(command, "a.npy", "--spacing", 0.25, 0.25, 1, *words)
    assert float(row["area"]) == pytest.approx(4 * np.pi * 9, rel=0.03)


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("radii", [(5, 5, 5), (11, 11, 11), (4, 7, 11)])
def test_ellipsoids_are_within_three_per_cent(spacing, radii):
    mask = np.linalg.norm(points(spacing, 12) @ TURN / radii, axis=-1) < 1
    exact = 4 * np.pi * np.prod(radii) * elliprg(*np.power(radii, -2.0))
    assert area_of(mc.Volume(mask, spacing)) == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize("spacing", SPACINGS)
def test_a_small_turned_box_is_within_five_per_cent(spacing):
    mask = (abs(points(spacing, 10) @ TURN) < (3, 5, 7)).all(axis=-1)
    assert area_of(mc.Volume(mask, spacing)) == pytest.approx(8 * (15 + 35 + 21), rel=0.05)


@pytest.mark.parametrize("shape", [(1, 1, 1), (2, 2, 2), (1, 9, 9), (1, 1, 20), (4, 6, 10)])
def test_a_block_of_voxels_is_exact_also_at_the_border_of_a_sheared_grid(shape):
    affine = np.array([[-1, 0.3, 0, 5], [0, 2, 0.5, 6], [0, 0, 3, 7], [0, 0, 0, 1]])
    edges = affine[:3, :3].T * np.array(shape)[:, None]
    exact = 2 * np.linalg.norm(np.cross(edges, np.roll(edges, 1, axis=0)), axis=1).sum()
    volume = mc.Volume(np.pad(np.ones(shape, bool), (0, 2)), affine=affine)
    assert area_of(volume) == pytest.approx(exact)


def test_reading_in_blocks_does_not_change_the_area(monkeypatch):
    volume = mc.Volume(np.random.default_rng(0).random((13, 14, 15)) < 0.5)
    whole = area_of(volume)
    monkeypatch.setattr(label_measures.store, "block_shape", lambda _: (4, 5, 6))
    assert area_of(volume) == pytest.approx(whole)


def test_names_that_a_spreadsheet_would_convert_stay_text(command):
    converted = ["MARCH1", "Sept-2", "1 May", "DEC1", "TRUE", "false", "2310009E13", "3 PM", "#N/A"]
    plain = ["March", "marrow 1", "decidua2", "true ribs", "L1", "T12", "C1-C2", "#1 rib"]
    names = converted + plain
    np.save("a.npy", np.tile(np.arange(len(names) + 1), (2, 2, 1)))
    lines = [f'{label} 9 9 9 1 1 1 "{name}"' for label, name in enumerate(names, 1)]
    Path("n.txt").write_text("\n".join(lines), "utf-8")
    written = [row["name"] for row in table(command, "a.npy", "--names", "n.txt")]
    assert written == [f"'{name}" for name in converted] + plain
