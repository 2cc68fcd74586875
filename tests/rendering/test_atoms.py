"""Balls and sticks."""

import ase
import ase.io
import numpy as np
import pytest
from ase.units import Bohr

import mcubes_gpu as mc
from tests.pictures import FRONT, ball, box_around, picture

PLACES = [(1.5, 2, 1), (2.7, 2, 1), (2, 2, 3.3)]  # the first two are bonded
VIEW = {"camera": (*FRONT, 1), "orthographic": True, "background": "black", "size": (200, 200)}


@pytest.fixture
def cube(tmp_path):
    """A cube 4 angstroms wide, with a speck of a surface in a corner."""
    data = np.zeros((9, 9, 9))
    data[1, 1, 1] = 1
    molecule = ase.Atoms("ONCl", PLACES, cell=[4.5] * 3)
    ase.io.write(tmp_path / "a.xyz", molecule)
    ase.io.write(path := tmp_path / "a.cube", molecule, data=data)
    return path


def where(seen, channel):
    return seen[..., channel] > 1.8 * np.delete(seen, channel, axis=2).max(axis=2) + 10


def test_a_cube_files_atoms_are_drawn_in_their_places_and_bonded_by_distance(cube):
    seen, scale = picture(cube, **VIEW), 200 * np.cos(np.radians(15)) / (4 * np.sqrt(3))
    for channel, (x, _, z) in zip((0, 2, 1), PLACES, strict=True):
        left, top, right, bottom = box_around(where(seen, channel))
        assert (top + bottom) / 2 == pytest.approx(100 - (z - 2) * scale, abs=1)
        radius = (bottom - top) / 2  # a stick leads away from one side
        centre = right - radius if channel == 2 else left + radius
        assert centre == pytest.approx(100 + (x - 2) * scale, abs=1.5)
    stick = seen[round(100 + scale), round(100 - 0.5 * scale) : round(100 + 0.7 * scale)]
    assert stick.any(axis=1).all() and not seen[100].any()
    heights = [np.ptp(box_around(where(seen, channel))[1::2]) for channel in (0, 1)]
    assert heights[1] > 1.1 * heights[0]  # chlorine is the larger


def test_a_file_replaces_them_and_none_removes_them(cube):
    own = picture(cube, **VIEW)
    assert abs(picture(cube, atoms=cube.with_suffix(".xyz"), **VIEW) - own).mean() < 0.01
    np.testing.assert_array_equal(picture(mc.Volume.load(cube), **VIEW), own)
    assert not where(picture(cube, atoms="none", **VIEW), 1).any()
    assert not where(picture(cube, clip="z:0.5", **VIEW), 1).any()


def test_a_crop_leaves_out_the_atoms_beyond_it(cube, render):
    for more in ([], ["--atoms", cube.with_suffix(".xyz")]):
        seen = render(cube, "--crop", 0, 0, 0, 9, 9, 2 / Bohr, "--size", "100x100", *more)
        assert where(seen, 0).any() and not where(seen, 1).any()


def test_atoms_far_beyond_a_mesh_are_framed_and_drawn(cube):
    seen = picture(ball(0.4, (1.5, 1.5, 1)), atoms=cube, background="black", camera=(0, 80, "fit"))
    assert where(seen, 1).sum() > 50
    assert not seen[[0, -1]].any() and not seen[:, [0, -1]].any()


def test_atoms_that_are_somewhere_else_get_a_warning(cube):
    with pytest.warns(UserWarning, match="No atom of a.cube is between"):
        picture("sphere", atoms=cube, resolution=8)
    with pytest.warns(UserWarning, match="too small to see"):
        picture(mc.Mesh(ball().vertices, ball().faces, unit="mm"), atoms=cube)
