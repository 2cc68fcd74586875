"""A mesh's signed distances at points, against closed forms and VTK."""

import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from mcubes_gpu.proximity import cutting
from tests.distances import distances
from tests.parts import TURN, ball, box, from_box, inside_out, joined, measured, of_trimesh, turned

POINTS = np.random.default_rng(0).uniform(-2, 2, (3000, 3))
LATTICE = np.reshape(np.mgrid[-8:9, -8:9, -8:9] / 4, (3, -1)).T  # on faces, edges and corners too
EXACT = 3e-6


def finer_box():
    return of_trimesh(trimesh.creation.box((2, 2, 2)).subdivide().subdivide())


@pytest.mark.parametrize("points", [POINTS, LATTICE, 1000 * POINTS])
@pytest.mark.parametrize("mesh", [box(), finer_box()])
def test_a_box_has_its_closed_form(mesh, points):
    np.testing.assert_allclose(measured(mesh, points), from_box(points), EXACT, EXACT)
    found = measured(turned(mesh), points @ TURN.T)
    np.testing.assert_allclose(found, from_box(points), EXACT, EXACT)


@pytest.mark.parametrize(("scale", "centre"), [(1e-9, 0), (1e9, 0), (1, (5e5, 5.4e6, 100))])
def test_any_size_and_any_place_is_as_exact(scale, centre):
    mesh = mc.Mesh(box().vertices * scale + centre, box().faces)
    found = measured(mesh, POINTS * scale + centre) / scale
    np.testing.assert_allclose(found, from_box(POINTS), atol=EXACT)


def test_a_rough_surface_and_long_slivers_agree_with_vtk():
    rough = mc.extract(mc.Volume(np.random.default_rng(0).random((9, 9, 9)), 0.3, -1), closed=True)
    for mesh in (rough, turned(of_trimesh(trimesh.creation.cylinder(1, 3, sections=700)))):
        found = abs(measured(mesh, POINTS))
        np.testing.assert_allclose(found, distances(POINTS, mesh), atol=1e-5)


def test_the_centre_of_a_fine_sphere_is_found_though_every_face_is_as_near():
    mesh, near = ball(subdivisions=7), np.vstack([np.zeros(3), POINTS[:40] / 1000])
    made = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    heights = (made.face_normals * made.triangles[:, 0]).sum(axis=1)
    expected = [(made.face_normals @ point - heights).max() for point in near]
    np.testing.assert_allclose(measured(mesh, near), expected, atol=2e-5)


def soup(mesh, jitter=0):
    corners = mesh.vertices[mesh.faces].reshape(-1, 3)
    corners = corners + np.random.default_rng(0).uniform(-jitter, jitter, corners.shape)
    return mc.Mesh(corners, np.arange(len(corners)).reshape(-1, 3))


def spoilt(change):
    return mc.Mesh(finer_box().vertices, change(finer_box().faces, np.random.default_rng(0)))


def with_t_junctions():
    coarse, fine = box(), finer_box()
    is_top = [(one.vertices[one.faces][..., 2] == 1).all(axis=1) for one in (coarse, fine)]
    sides, lid = coarse.faces[~is_top[0]], fine.faces[is_top[1]]
    return joined(mc.Mesh(coarse.vertices, sides), mc.Mesh(fine.vertices, lid))


BOXES = {
    "inside out": inside_out(box()),
    "loose triangles": soup(finer_box()),
    "rounded corners": soup(finer_box(), 5e-7),
    "a hole": spoilt(lambda faces, _: faces[4:]),
    "a face missing from each side": spoilt(lambda faces, _: np.delete(faces, np.s_[::32], 0)),
    "flipped faces": spoilt(lambda f, rng: np.where(rng.random((len(f), 1)) < 0.4, f[:, ::-1], f)),
    "repeated faces": spoilt(lambda faces, _: np.vstack([faces, faces[::7], faces[:50]])),
    "two-sided faces": spoilt(lambda faces, _: np.vstack([faces, faces[:, ::-1]])),
    "collapsed faces": spoilt(lambda faces, _: np.vstack([faces, faces[:9, [0, 1, 1]]])),
    "T-junctions": with_t_junctions(),
    "overlapping parts": joined(box((1.5, 2, 2), (-0.25, 0, 0)), box((1, 2, 2), (0.5, 0, 0))),
    "touching parts": joined(box((1, 2, 2), (-0.5, 0, 0)), box((1, 2, 2), (0.5, 0, 0))),
    "a part within": joined(box(), ball(0.6)),
    "the same part twice": joined(box(), finer_box()),
    "eight cubes": joined(*(box((1, 1, 1), np.subtract(at, 0.5)) for at in np.ndindex(2, 2, 2))),
}


@pytest.mark.parametrize("name", BOXES)
def test_a_box_is_still_a_box_with(name):
    points = np.vstack([POINTS, LATTICE])
    np.testing.assert_allclose(measured(BOXES[name], points), from_box(points), atol=EXACT)
    found = measured(turned(BOXES[name]), points @ TURN.T)
    np.testing.assert_allclose(found, from_box(points), atol=EXACT)


def test_inside_two_crossed_bars_the_distance_is_to_their_union():
    bars = joined(box((4, 1, 3)), box((1, 4, 3.5)))
    flat = np.column_stack([POINTS[:, :2] / 4.1, np.zeros(len(POINTS))])
    expected = -np.hypot(*(0.5 - abs(flat[:, :2])).T)  # to the nearest inner corner
    np.testing.assert_allclose(measured(bars, flat), expected, atol=EXACT)
    np.testing.assert_allclose(measured(turned(bars), flat @ TURN.T), expected, atol=EXACT)


def test_inside_two_overlapping_balls_the_nearest_point_is_on_their_seam():
    balls = joined(*(ball(1, (x, 0, 0), subdivisions=5) for x in (-0.6, 0.6)))
    assert measured(balls, np.zeros((1, 3))) == pytest.approx(-0.8, abs=1e-3)


def test_a_block_that_stands_on_a_plate_leaves_no_wall_between_them():
    stack = joined(box((8, 8, 2), (0, 0, -1)), box((1, 1, 2), (0, 0, 1)))
    points = np.array([(0, 0, 0), (0, 0, -0.5), (3, 3, 1.0)])
    np.testing.assert_allclose(measured(stack, points), [-0.5, -(0.5**0.5), 1], atol=EXACT)


def test_a_cavity_is_outside():
    shell = joined(box(), inside_out(box((1, 1, 1))))
    expected = np.maximum(from_box(POINTS), -from_box(POINTS, (1, 1, 1)))
    np.testing.assert_allclose(measured(shell, POINTS), expected, atol=EXACT)


def test_a_hole_that_is_not_convex_gets_a_cap_of_its_own_shape():
    ring = of_trimesh(trimesh.creation.annulus(1, 1.3, 2, sections=24))
    is_top = (ring.vertices[ring.faces][..., 2] == 1).all(axis=1)
    open_ring = mc.Mesh(ring.vertices, ring.faces[~is_top])
    np.testing.assert_allclose(measured(open_ring, POINTS), measured(ring, POINTS), atol=EXACT)


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        (
            mc.Mesh(ball().vertices, ball().faces[ball().vertices[ball().faces, 2].min(1) > 0]),
            "holes",
        ),
        (mc.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)]), "100% is sheets"),
        (joined(box(), inside_out(box(centre=(1, 0.3, 0.2)))), "inside out"),
    ],
)
def test_a_mesh_with_no_clear_inside_says_why(mesh, cause):
    with pytest.warns(UserWarning, match=f"no clear inside.*{cause}"):
        assert mesh.offset(0.1, resolution=40).is_watertight


@pytest.mark.parametrize(
    ("mesh", "cause"),
    [
        (mc.Mesh([], []), "is empty"),
        (mc.Mesh(np.ones((3, 3)), [(0, 1, 2)]), "no face with any area"),
        (mc.Mesh([(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2)]), "no face with any area"),
    ],
)
def test_a_mesh_with_no_area_has_no_distances(mesh, cause):
    with pytest.raises(mc.Error, match=cause):
        mc.extract(mesh)


@pytest.mark.parametrize("seed", range(12))
def test_blocks_that_overlap_and_touch_are_their_union_even_when_turned_and_rounded(seed):
    rng, filled = np.random.default_rng(seed), np.zeros((8, 8, 8), bool)
    blocks = []
    for low, sides in zip(rng.integers(1, 4, (5, 3)), rng.integers(1, 5, (5, 3)), strict=True):
        filled[tuple(map(slice, low, low + sides))] = True
        blocks.append(box(sides, low + sides / 2))
    points = rng.uniform(1, 7, (500, 3))
    gaps = from_box(
        points[:, None], (1, 1, 1), np.reshape(np.indices(filled.shape), (3, -1)).T + 0.5
    )
    to_filled, to_empty = (gaps[:, some.ravel()].min(axis=1) for some in (filled, ~filled))
    mesh = turned(joined(*blocks))
    found = measured(mc.Mesh(mesh.vertices.astype(np.float32), mesh.faces), points @ TURN.T)
    np.testing.assert_allclose(found, np.where(to_filled > 0, to_filled, -to_empty), atol=1e-4)


@pytest.mark.parametrize("limit", ["_MAX_PAIRS", "_MAX_WORK"])
def test_parts_that_are_too_tangled_to_cut_still_lose_their_buried_faces(monkeypatch, limit):
    monkeypatch.setattr(cutting, limit, 100)
    balls = joined(*(ball(1, (x, 0, 0)) for x in (-0.6, 0.6)))
    with pytest.warns(UserWarning, match="up to the size of a face"):
        assert measured(balls, np.zeros((1, 3))) == pytest.approx(-0.8, abs=0.15)
