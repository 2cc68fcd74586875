"""The topology of the trilinear interpolant, against an oracle that only upsamples."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import mcubes_gpu as mc
from tests import oracle
from tests.distances import topology
from tests.interpolant import pieces_and_euler
from tests.oracle import face_normals, is_closed, noise, signed_volume, welded

SCALES = 10.0 ** np.arange(-9, 10)


def extract(*source, **options):
    return mc.extract(*source, topology="trilinear", **options)


def measured(mesh):
    """Its pieces and its Euler characteristic. It must be closed, even once welded."""
    assert is_closed(welded(mesh))
    assert np.linalg.norm(face_normals(mesh), axis=1).min() > 0
    found = topology(mesh)
    return len(found), sum(euler for euler, _ in found)


def two_corners(strength):
    """Opposite corners of one cell. The middle has the value (2 * strength - 6) / 8."""
    data = np.full((2, 2, 2), -1.0)
    data[0, 0, 0] = data[1, 1, 1] = strength
    return data


@pytest.mark.slow
def test_a_thousand_random_grids_at_any_scale():
    for seed in range(1000):
        data = np.random.default_rng(seed).uniform(-1, 1, (5, 5, 5))
        mesh = extract(data * SCALES[seed % len(SCALES)], 0, closed=True)
        assert measured(mesh) == pieces_and_euler(data, 0), seed


@pytest.mark.parametrize("scale", [1e-36, 1, 1e36])
def test_every_face_ambiguous_to_the_ends_of_float32(scale):
    for seed in range(15):
        data = (0.01 + noise((4, 4, 4), seed) ** 2) * (
            np.indices((4, 4, 4)).sum(axis=0) % 2 * 2 - 1
        )
        mesh = extract((data * scale).astype("f4"), 0, closed=True)
        assert measured(mesh) == pieces_and_euler(data, 0), seed


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "f4", "f8"])
@pytest.mark.parametrize("values", [2, 3, 9])
def test_a_saddle_at_the_level_is_treated_as_a_sample_there(dtype, values):
    level = (values - 1) / 2
    for seed in range(6):
        data = np.random.default_rng(seed).integers(values, size=(5, 5, 5))
        above = extract(data.astype(dtype), level, closed=True)
        below = extract(data.astype(dtype), level, closed=True, inside="below")
        assert measured(above) == pieces_and_euler(data, level - 1e-4)
        assert measured(below) == pieces_and_euler(-data, -level + 1e-4)


@pytest.mark.parametrize(("strength", "pieces"), [(2.999, 2), (3, 1), (3.001, 1)])
def test_a_tunnel_opens_just_when_the_middle_is_inside(strength, pieces):
    assert measured(extract(two_corners(strength), 0, closed=True)) == (pieces, 2 * pieces)
    solids = extract(-two_corners(strength), 0, closed=True, inside="below")
    assert len(solids.split()) == (1 if strength > 3 else 2)


def test_a_tie_is_seen_in_16_bits_and_under_a_negative_scale():
    data = (30_000 + 9_999 * two_corners(3)).astype("u2")
    assert [len(extract(data, level).split()) for level in (30_000, 30_000.001)] == [1, 2]
    flipped = mc.Volume(65_535 - data, scale=-1, offset=65_535)
    assert [len(extract(flipped, level).split()) for level in (30_000, 30_000.001)] == [1, 2]


def test_a_tunnel_has_its_waist_on_the_surface_with_outward_normals():
    mesh = extract(data := two_corners(5), 0)
    assert (len(mesh.vertices), len(mesh.faces)) == (12, 18)
    assert abs(ndimage.map_coordinates(data, mesh.vertices.T, order=1)).max() < 1e-5
    stepped = mesh.vertices[6:] + 0.01 * mesh.normals[6:]
    assert ndimage.map_coordinates(data, stepped.T, order=1).max() < -0.005


def test_vertices_on_edges_stay_and_the_others_are_near_the_surface():
    data = noise((9, 10, 70))
    plain, mesh = mc.extract(data, 0.5), extract(data, 0.5)
    count = len(plain.vertices)
    np.testing.assert_array_equal(mesh.vertices[:count], plain.vertices)
    np.testing.assert_array_equal(mesh.normals[:count], plain.normals)
    inner = mesh.vertices[count:]
    assert len(inner) > 300
    assert abs(inner - inner.round()).min() > 9e-4
    assert abs(ndimage.map_coordinates(data, inner.T, order=1) - 0.5).max() < 0.06


def test_with_no_ambiguous_cell_nothing_changes():
    oracle.assert_same_mesh(extract("sphere", resolution=33), mc.extract("sphere", resolution=33))
    assert not len(extract(oracle.dot(), 7).faces)


def test_every_mask_of_two_cells_is_closed_and_manifold():
    patterns = (np.arange(4096)[:, None] >> np.arange(12) & 1).reshape(16, 16, 16, 3, 2, 2)
    padded = np.pad(patterns, [(0, 0)] * 3 + [(1, 1)] * 3)
    data = padded.transpose(0, 3, 1, 4, 2, 5).reshape(80, 64, 64)
    diagonals = ndimage.generate_binary_structure(3, 2)
    assert measured(extract(data, 0.5))[0] == ndimage.label(data, diagonals)[1]
    tied_apart = measured(extract(1 - data, 0.5, inside="below"))[0]
    assert ndimage.label(data, diagonals)[1] < tied_apart < ndimage.label(data)[1]  # by tunnels


@given(
    shape=st.tuples(st.integers(2, 9), st.integers(2, 9), st.integers(2, 70)),
    seed=st.integers(0, 999),
    level=st.sampled_from([0.5, 2, 2.25]),
    inside=st.sampled_from(["above", "below"]),
    spoiler=st.sampled_from([0, np.nan, np.inf, -np.inf]),
)
def test_any_small_volume_follows_the_rules_in_bricks_too(shape, seed, level, inside, spoiler):
    data = np.floor(5 * noise(shape, seed))
    data[noise(shape, seed + 1) < 0.1] = spoiler
    mesh = extract(data, level, inside=inside, closed=True)
    oracle.assert_same_surface(extract(data, level, inside=inside, closed=True, brick=9), mesh)
    np.testing.assert_allclose(np.linalg.norm(mesh.normals, axis=1), 1, atol=1e-5)
    if len(mesh.faces):
        assert measured(mesh)
        assert signed_volume(mesh) > 0


@pytest.mark.parametrize("origin", [0, 2e4, 1e7])
def test_a_mirrored_grid_far_from_the_origin(origin):
    data, affine = np.floor(5 * noise((8, 8, 8))), np.diag([-1, 1, 2, 1.0])
    affine[:3, 3] = origin
    mesh = extract(mc.Volume(data, affine=affine), 2, closed=True)
    assert measured(mesh) == pieces_and_euler(data, 2 - 1e-4)
    assert signed_volume(mesh) > 0


def test_skipping_samples_changes_nothing():
    formula = "sin(51 * x) * sin(49 * y) * sin(47 * z) / 60 + x / 10 - 0.02"
    options = {"resolution": 40, "closed": True}
    whole = extract(formula, **options)
    assert len(whole.faces) != len(mc.extract(formula, **options).faces)
    oracle.assert_same_mesh(extract(formula, lipschitz=1, **options), whole)
    assert is_closed(extract(formula, lipschitz=0.001, brick=20, **options).faces)


def test_skipping_blocks_at_a_new_level_changes_nothing():
    data = (np.add(*np.ogrid[:250, :270])[..., None] + 3 * noise((250, 270, 4))).astype("f4")
    with mc.Isosurface(data, 100, topology="trilinear") as surface:
        surface.mesh()
        surface.level = 200
        oracle.assert_same_mesh(surface.mesh(), extract(data, 200))


def test_labels_are_joined_across_diagonals_and_can_be_finished_together():
    data = np.floor(3 * noise((10, 10, 10))).astype("u1")
    for label, mesh in mc.extract_labels(data, topology="trilinear").items():
        assert measured(mesh) == pieces_and_euler(data == label, 0.499)
        oracle.assert_same_surface(mesh, extract(data, label=label, closed=True))
    for label, mesh in mc.extract_labels(
        data, topology="trilinear", smooth=5, shared_walls=True
    ).items():
        assert topology(mesh) == topology(extract(data, label=label, closed=True))


@pytest.mark.parametrize("data", [noise((7, 8, 40)), np.pad(np.eye(2)[None], 1)])
def test_the_indexed_mode_draws_the_mesh_and_the_others_refuse(data):
    with mc.Isosurface(data, 0.5, topology="trilinear") as surface:
        mesh = surface.mesh()
        np.testing.assert_array_equal(surface.triangles("indexed"), mesh.vertices[mesh.faces])
        with pytest.raises(mc.Error, match="topology trilinear needs the indexed mode"):
            surface.triangles("histopyramid")


def test_export_streams_it_and_an_unknown_name_is_refused(command):
    import trimesh

    np.save("a.npy", data := noise((12, 12, 12)))
    words = ["export", "a.npy", "--level", 0.5, "--closed", "--brick", 6, "-o", "a.ply"]
    assert command(*words, "--topology", "trilinear")[::2] == (0, "")
    read = trimesh.load("a.ply", process=False)
    assert measured(mc.Mesh(read.vertices, read.faces, None)) == pieces_and_euler(data, 0.5)
    with pytest.raises(mc.Error, match="one of separate, trilinear"):
        mc.extract(data, topology="lewiner")
