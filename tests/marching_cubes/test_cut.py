"""A crop that runs at a slant through the cells cuts the surface at its box."""

import csv

import nibabel
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import mcubes_gpu as mc
from mcubes_gpu.geometry.layers import Layers
from mcubes_gpu.marching_cubes import MODE_NAMES, classifier
from tests.crossings import crossing_pairs
from tests.oracle import (
    assert_same_surface,
    face_normals,
    in_order,
    is_closed,
    noise,
    signed_volume,
    welded,
)
from tests.pictures import FRONT, picture

SHAPE, RADIUS, TOP = (44, 42, 40), 12, 3
AXES = Rotation.from_rotvec([0.3, 0.7, -0.2]).as_matrix() * (1, -1.1, 1.2)
AFFINE = np.vstack([np.c_[AXES, -AXES @ SHAPE / 2], (0, 0, 0, 1)])
INDICES = np.indices(SHAPE).transpose(1, 2, 3, 0)
PLACES = INDICES @ AXES.T + AFFINE[:3, 3]
DEPTHS = np.float32(RADIUS - np.linalg.norm(PLACES, axis=-1))
BALL = mc.Volume(DEPTHS, affine=AFFINE)
NOISE = mc.Volume(noise(SHAPE) - 0.5, affine=AFFINE)
UNDER_TOP = -np.inf, (np.inf, np.inf, TOP)
HEIGHT = RADIUS + TOP  # of what is left of the ball
AREA, VOLUME = 2 * np.pi * RADIUS * HEIGHT, np.pi * HEIGHT**2 * (RADIUS - HEIGHT / 3)
DISC = np.pi * (RADIUS**2 - TOP**2)
FLAT = 0.005  # a few margins


def rim(mesh):
    """The positions of the vertices on the mesh's open edges."""
    edges = np.sort(np.stack([mesh.faces, np.roll(mesh.faces, 1, axis=1)], axis=2).reshape(-1, 2))
    edges, counts = np.unique(edges, axis=0, return_counts=True)
    return mesh.vertices[np.unique(edges[counts == 1])]


def cap_area(mesh):
    is_on_top = (abs(mesh.vertices[:, 2] - TOP) < FLAT)[mesh.faces].all(axis=1)
    return face_normals(mesh)[is_on_top, 2].sum() / 2


def assert_is_the_open_bowl(mesh, roundness=0.1):
    assert mesh.vertices[:, 2].max() <= TOP
    np.testing.assert_allclose(rim(mesh)[:, 2], TOP, atol=FLAT)
    np.testing.assert_allclose(np.linalg.norm(mesh.vertices, axis=1), RADIUS, atol=roundness)
    assert mesh.area == pytest.approx(AREA, rel=0.01)


def assert_is_the_capped_bowl(mesh, error=0.01):
    assert mesh.vertices[:, 2].max() <= TOP
    assert is_closed(welded(mesh))
    assert signed_volume(mesh) == pytest.approx(VOLUME, rel=error)
    assert 0.85 * DISC < cap_area(mesh) < DISC  # its edge is bevelled


def test_an_open_surface_ends_on_the_box():
    assert_is_the_open_bowl(mc.extract(BALL.crop(*UNDER_TOP), 0))


def test_a_closed_surface_has_a_flat_cap_on_the_box():
    mesh = mc.extract(BALL.crop(*UNDER_TOP), 0, closed=True)
    assert_is_the_capped_bowl(mesh)
    on_cap = np.linalg.norm(mesh.vertices, axis=1) < RADIUS - 0.1
    np.testing.assert_allclose(mesh.vertices[on_cap, 2], TOP, atol=FLAT)
    assert (mesh.normals[on_cap] == (0, 0, 1)).all()


def test_a_box_within_the_solid_is_empty_or_is_the_box():
    part = BALL.crop(-6, 6)
    assert len(mc.extract(part, 0).faces) == 0
    mesh = mc.extract(part, 0, closed=True)
    np.testing.assert_allclose(abs(mesh.vertices).max(axis=1), 6 - FLAT, atol=FLAT)
    assert signed_volume(mesh) == pytest.approx(12**3, rel=0.025)


@pytest.mark.parametrize(
    "topology", ["separate", pytest.param("trilinear", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("closed", [False, True])
def test_noise_keeps_its_vertices_in_the_box_and_has_none_beyond(closed, topology):
    options = {"level": 0, "closed": closed, "topology": topology}
    mesh, whole = mc.extract(part := NOISE.crop(-4, 4), **options), mc.extract(NOISE, **options)
    assert abs(mesh.vertices).max() <= 4
    assert len(np.unique(mesh.faces)) == len(np.unique(mesh.vertices, axis=0)) == len(mesh.vertices)
    assert np.linalg.norm(face_normals(mesh), axis=1).min() > 0
    assert_same_surface(mc.extract(part, brick=8, **options), mesh)

    reach = 2 if closed else 4 - FLAT  # a cap's bevel takes the vertices within a cell of it
    kept = whole.vertices[abs(whole.vertices).max(axis=1) < reach]
    if topology == "separate" or closed:
        assert np.linalg.norm(kept[:, None] - mesh.vertices, axis=2).min(axis=1).max() < 1e-4
    if closed:
        assert is_closed(mesh.faces)
    else:
        np.testing.assert_allclose(abs(rim(mesh)).max(axis=1), 4, atol=FLAT)


def test_no_vertex_slides_past_a_side_that_lies_on_a_layer_of_samples():
    affine = [[1, 0, 0, -20], [0, 1, -1, 0], [0, 1, 1, -40], [0, 0, 0, 1]]
    assert abs(mc.extract(mc.Volume(NOISE.data, affine=affine).crop(-5, 5), 0).vertices).max() <= 5


def test_vertices_do_not_gather_at_the_boxs_corners_where_floats_are_coarse():
    affine = AFFINE + np.outer((500, 500, 500, 0), (0, 0, 0, 1))
    for side in np.linspace(2, 6, 12):
        mesh = mc.extract(mc.Volume(NOISE.data, affine=affine).crop(500 - side, 500 + side), 0)
        assert len(np.unique(mesh.vertices, axis=0)) == len(mesh.vertices)
        assert np.linalg.norm(face_normals(mesh), axis=1).min() > 0


@pytest.mark.parametrize("turn", [[[1, -1], [1, 1]], [[0.96, -0.28], [0.28, 0.96]]])
def test_a_masks_vertices_do_not_meet_on_the_box(turn):
    affine = np.eye(4)
    affine[:2, :2] = turn
    affine[:3, 3] = -affine[:3, :3] @ SHAPE / 2
    mask = mc.Volume(np.float32(NOISE.data > -0.1), affine=affine)
    for side in range(2, 14):
        vertices = mc.extract(mask.crop(-side, side), 0.5).vertices
        assert len(np.unique(vertices, axis=0)) == len(vertices)


@pytest.mark.slow
def test_no_faces_cross_at_a_cap():
    assert not crossing_pairs(mc.extract(NOISE.crop(-4, 4), 0, closed=True))


@pytest.mark.parametrize("closed", [False, True])
def test_every_mode_follows_new_levels_and_new_samples(device, monkeypatch, closed):
    monkeypatch.setattr(classifier, "MIN_WORDS_TO_SKIP", 0)
    part = BALL.crop(-9, 8)
    with mc.Isosurface(part, 0, device.ctx, closed=closed) as surface:
        for shift, level in [(0, 0), (0, 2), (1, 2)]:
            if shift:
                surface.update(part.data + shift)
            surface.level = level
            volume = mc.Volume(DEPTHS + shift, affine=AFFINE).crop(-9, 8)
            mesh = mc.extract(volume, level, closed=closed)
            for mode in MODE_NAMES:
                found = in_order(surface.triangles(mode))
                np.testing.assert_array_equal(found, in_order(mesh.vertices[mesh.faces]))


def test_a_second_crop_keeps_the_first_ones_cut():
    part = BALL.crop(*UNDER_TOP).crop(-15, 15)
    assert_is_the_open_bowl(mc.extract(part, 0))
    with pytest.raises(ValueError, match="misses"):
        part.crop(TOP + 1, 15)


@pytest.mark.slow
def test_slices_from_a_tilted_gantry_are_cut_flat():
    shifts = np.outer(np.arange(SHAPE[2]), (0.2, 0, 0)) + noise((SHAPE[2], 3)) * (0.1, 0, 0.3)
    shifts -= shifts[0]
    places = (INDICES + shifts - np.divide(SHAPE, 2))[..., ::-1]  # the slices lie across x
    affine = np.c_[np.eye(4)[[2, 1, 0, 3], :3], (*-np.divide(SHAPE, 2)[::-1], 1)]
    volume = mc.Volume(RADIUS - np.linalg.norm(places, axis=-1), affine=affine)
    volume._layers = Layers.of_slices(volume.data.shape, shifts)
    part = volume.crop(*UNDER_TOP)
    assert_is_the_open_bowl(mc.extract(part, 0, brick=16))
    assert_is_the_capped_bowl(mc.extract(part, 0, closed=True, brick=16))


def test_a_grid_far_from_the_origin_is_cut_as_exactly():
    centre, affine = np.array([5e5, 5.4e6, 100]), AFFINE.copy()
    affine[:3, 3] += centre
    part = mc.Volume(DEPTHS, affine=affine).crop(centre - 9, centre + 8)
    for closed in (False, True):
        far, near = (mc.extract(one, 0, closed=closed) for one in (part, BALL.crop(-9, 8)))
        np.testing.assert_allclose(far.vertices - centre, near.vertices, atol=1e-3)


def test_a_cut_and_a_gap_are_both_capped():
    data = np.where(INDICES[..., 0] > SHAPE[0] // 2, np.nan, DEPTHS)
    gapped, short = (
        mc.Volume(one, affine=AFFINE).crop(*UNDER_TOP) for one in (data, data[: SHAPE[0] // 2 + 1])
    )
    for closed in (False, True):
        found, expected = (mc.extract(one, 0, closed=closed) for one in (gapped, short))
        assert_same_surface(found, expected, tolerance=FLAT)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"blur": 0.5}, {"smooth": 20}])
def test_blur_and_smoothing_leave_the_cut_flat(options):
    part = BALL.crop(*UNDER_TOP)
    assert_is_the_open_bowl(mc.extract(part, 0, **options), roundness=0.15)
    assert_is_the_capped_bowl(mc.extract(part, 0, closed=True, **options), error=0.015)


@pytest.mark.slow
def test_simplifying_leaves_the_cut_flat():
    bowl, capped = (mc.extract(BALL.crop(*UNDER_TOP), 0, closed=closed) for closed in (False, True))
    assert_is_the_open_bowl(fewer := bowl.simplify(tolerance=0.03))
    assert len(fewer.faces) < 0.7 * len(bowl.faces)
    assert_is_the_capped_bowl(capped.simplify(tolerance=0.03), error=0.015)


def test_smoothing_takes_no_vertex_out_of_the_box():
    for closed in (False, True):
        assert abs(mc.extract(BALL.crop(-9, 9), 0, smooth=20, closed=closed).vertices).max() <= 9


def labelled():
    """The two halves of the ball, and a speck above it."""
    labels = np.where(PLACES[..., 0] < 0, 1, 2) * (DEPTHS > 0)
    labels[np.linalg.norm(PLACES - (0, 0, 14), axis=-1) < 1.5] = 3
    return labels.astype(np.uint8)


def test_the_label_table_measures_what_the_cut_leaves(command):
    nibabel.Nifti1Image(labels := labelled(), AFFINE).to_filename("a.nii")
    words = ["--all-labels", "--crop", -99, -99, -99, 99, 99, TOP, "--table", "t.csv"]
    status, _, complaints = command("export", "a.nii", *words, "-o", "a.obj")
    assert (status, complaints) == (0, "")
    with open("t.csv") as file:
        rows = list(csv.DictReader(file))
    wall = np.pi * RADIUS**2 / 2 + TOP * np.sqrt(RADIUS**2 - TOP**2) + RADIUS**2 * np.arcsin(0.25)
    for label, row in zip((1, 2), rows, strict=True):
        kept = PLACES[(labels == label) & (PLACES[..., 2] < TOP)]
        assert int(row["voxels"]) == len(kept)
        np.testing.assert_allclose([float(row[a]) for a in "xyz"], kept.mean(axis=0), atol=1e-4)
        assert float(row["mesh_volume"]) == pytest.approx(VOLUME / 2, rel=0.03)
        assert float(row["area"]) == pytest.approx((AREA + DISC) / 2 + wall, rel=0.04)


@pytest.mark.slow
def test_labels_that_are_cut_still_share_their_wall():
    part = mc.Volume(labelled(), affine=AFFINE).crop(*UNDER_TOP)
    plain, smoothed = (mc.extract_labels(part, smooth=n, shared_walls=n > 0) for n in (0, 10))
    shared = [
        set(map(tuple, meshes[1].vertices)) & set(map(tuple, meshes[2].vertices))
        for meshes in (plain, smoothed)
    ]
    assert len(shared[0]) == len(shared[1]) > 200
    for label in (1, 2):
        assert is_closed(smoothed[label].faces)
        assert smoothed[label].vertices[:, 2].max() <= TOP
        assert cap_area(smoothed[label]) == pytest.approx(cap_area(plain[label]))


@pytest.mark.parametrize(("top", "is_open"), [(TOP, True), (RADIUS + 1, False)])
def test_export_says_whether_the_cut_leaves_the_surface_open(command, top, is_open):
    nibabel.Nifti1Image(DEPTHS, AFFINE).to_filename("a.nii")
    words = ["--level", 0, "--crop", -99, -99, -99, 99, 99, top, "--brick", 16]
    status, out, _ = command("export", "a.nii", *words, "-o", "a.ply")
    assert (status, "not watertight" in out) == (0, is_open)


@pytest.mark.slow
def test_a_clipped_surface_has_a_cut_face_unless_the_crop_opens_it():
    def is_hollow(volume):
        red, _, blue = picture(volume, level=0, camera=FRONT, clip="-y:0.5")[60, 60]
        return blue > red

    in_a_case = mc.Volume(np.maximum(DEPTHS, abs(PLACES).max(axis=-1) - 16), affine=AFFINE)
    assert not is_hollow(in_a_case.crop(-13, 13))
    assert is_hollow(in_a_case.crop(-13, (13, 13, TOP)))


@pytest.mark.slow
@pytest.mark.parametrize("closed", [False, True])
def test_the_tilted_skull_ends_at_the_crops_floor(volumes, closed):
    part = mc.Volume.load(volumes / "CT_pitch.nii.gz").crop((-70, -135, -12), (73, 97, 118))
    mesh = mc.extract(part, 170.5, closed=closed)
    assert -12 <= mesh.vertices[:, 2].min() < -11.99
    assert mesh.is_watertight == closed
