"""Splitting a mesh, filling it, and dropping its specks."""

import numpy as np
import pytest
from scipy import ndimage

import mcubes_gpu as mc
from tests.oracle import assert_same_surface, dot, noise


def dolls():
    """A block, a cavity, a block in that with its own cavity; and a speck beside them."""
    data = np.zeros((24, 20, 20), bool)
    for depth in range(4):
        data[(slice(1 + 2 * depth, 19 - 2 * depth),) * 3] = depth % 2 == 0
    data[21, 9, 9] = True
    return data


def sponge(seed):
    """Bubbles, around a ragged cavity with much that floats in it."""
    data = noise((22, 20, 18), seed) > 0.02 * seed
    data[4:17, 4:17, 4:15] &= noise((13, 13, 11)) > 0.7
    return np.pad(data, 1)


def test_pieces_come_by_falling_area_and_carry_all_that_the_mesh_does():
    mesh = mc.extract(mc.Volume(dolls(), unit="mm", space="RAS")).styled(name="a", color="b")
    pieces = mesh.split()
    assert np.sign([one.volume for one in pieces]).tolist() == [1, -1, 1, -1, 1]
    assert [one.area for one in pieces] == sorted((one.area for one in pieces), reverse=True)
    assert sum(one.volume for one in pieces) == pytest.approx(mesh.volume)
    assert sum(len(one.vertices) for one in pieces) == len(mesh.vertices)
    assert {(p.unit, p.space, p.name, p.color) for p in pieces} == {("mm", "RAS", "a", (0, 0, 1))}
    assert_same_surface(pieces[0], mesh.largest())


@pytest.mark.parametrize(
    "affine", [np.eye(4), [[1, 0.3, 0, 0], [0, -1, 2, 9], [1, 0, 1, 0], [0, 0, 0, 1]]]
)
@pytest.mark.parametrize("data", [dolls(), *map(sponge, (1, 2, 3))])
def test_filling_is_scipys(data, affine):
    outside = ndimage.generate_binary_structure(3, 2)  # it joins across a face's diagonal
    expected = ndimage.binary_fill_holes(data, outside)
    assert expected.sum() > data.sum()
    filled = mc.extract(mc.Volume(data, affine=affine)).filled()
    assert_same_surface(
        *(
            mc.Mesh(mesh.vertices, mesh.faces, 0 * mesh.normals)
            for mesh in (filled, mc.extract(mc.Volume(expected, affine=affine)))
        )
    )


def test_what_lies_in_a_cavitys_box_but_not_in_it_stays():
    x, y, z = np.mgrid[-15:16, -15:16, -8:9]
    from_ring = np.hypot(np.hypot(x, y) - 9, z)
    mesh = mc.extract((abs(from_ring - 4) < 1.1) | (x * x + y * y + z * z < 3) | (from_ring < 1))
    assert len(mesh.split()) == 4
    assert [one.volume > 0 for one in mesh.filled().split()] == [True, True]


def test_an_open_piece_is_neither_a_cavity_nor_a_speck():
    data = np.ones((9, 9, 9))
    data[0, 4, 4] = data[4, 4, 4] = 0
    mesh = mc.extract(data, 0.5)
    assert len(mesh.filled().faces) == len(mesh.without_specks(1e9).faces) == 4


def test_specks_go_whether_solid_or_hollow():
    mesh = mc.extract(dolls())
    counts = [len(mesh.without_specks(volume).split()) for volume in (0, 1 / 7, 1, 300, 1e4)]
    assert counts == [5, 5, 4, 3, 0]
    for bad in (-1, np.nan, None, "3"):
        with pytest.raises(ValueError, match="volume"):
            mesh.without_specks(bad)


def test_faces_that_count_from_one_are_refused():
    mesh = mc.extract(dot(), 0.5)
    with pytest.raises(ValueError, match="6 vertices from 0"):
        mc.Mesh(mesh.vertices, mesh.faces + 1, mesh.normals).split()


def test_an_empty_mesh_has_no_pieces():
    empty = mc.extract(dot(), 2)
    assert empty.split() == []
    assert len(empty.filled().faces) == len(empty.without_specks(1).faces) == 0


@pytest.mark.slow
def test_a_hundred_thousand_pieces_in_one_cavity():
    specks = np.zeros((95,) * 3, bool)
    specks[1::2, 1::2, 1::2] = True
    mesh = mc.extract(np.pad(np.pad(specks, 1, constant_values=True), 1))
    assert len(mesh.split()) == 47**3 + 2
    assert len(mesh.without_specks(1).split()) == 2
    assert len(mesh.filled().split()) == 1
