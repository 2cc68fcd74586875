"""Labels that fit together."""

import numpy as np
import pytest
from scipy import ndimage

import mcubes_gpu as mc
from mcubes_gpu.geometry import Segment
from tests.distances import distances, topology
from tests.oracle import assert_same_mesh, is_closed, noise, welded
from tests.threemf import parts_of

RADII = np.linalg.norm(np.mgrid[-20:21, -20:21, -20:21], axis=0)


def cells():
    fields = ndimage.gaussian_filter(noise((5, 30, 30, 30)), (0, 2, 2, 2))
    return fields.argmax(axis=0)


def shells():
    """Two of them one sample thick, and all but the last with no free wall."""
    return np.digitize(RADII, [8, 9, 13, 14, 18]).astype(np.uint8) + 1 - 6 * (RADII >= 18)


def coated():
    """A large label with hardly a wall of its own, among many small ones."""
    coat = np.where(RADII < 13, 2 + (30 * noise(RADII.shape)).astype(int), 0)
    return np.where(RADII < 11, 1, coat)


def twins(meshes):
    """For each pair of vertices at one place, their numbers."""
    points = np.concatenate([mesh.vertices for mesh in meshes])
    order = np.lexsort(points.T)
    same = np.flatnonzero((np.diff(points[order], axis=0) == 0).all(axis=1))
    return set(zip(order[same].tolist(), order[same + 1].tolist(), strict=True))


def assert_fit(data, smoothed, plain):
    assert twins(smoothed.values()) == twins(plain.values()) != set()
    for label, mesh in smoothed.items():
        assert is_closed(welded(mesh))
        assert mesh.volume > 0.5 * plain[label].volume
        if (data == label).sum() > 1000:
            assert mesh.volume == pytest.approx(plain[label].volume, rel=0.01)


@pytest.mark.one_driver
@pytest.mark.parametrize("make", [cells, shells, coated])
@pytest.mark.parametrize("options", [{"smooth": 20}, {"smooth": 200, "brick": 16}])
def test_neighbours_still_touch_and_keep_their_volumes(make, options):
    volume = mc.Volume(make(), spacing=(1, -1, 1.5), origin=(0.1, 7, 3))
    plain = mc.extract_labels(volume, brick=options.get("brick"))
    smoothed = mc.extract_labels(volume, shared_walls=True, **options)
    assert_fit(volume.data, smoothed, plain)
    assert smoothed[1].area < (0.95 if make is cells else 1) * plain[1].area  # threads hold back
    assert all(abs(smoothed[n].vertices - plain[n].vertices).max() < 4.5 for n in plain)


def test_segments_that_overlap_share_a_wall_three_ways():
    volume = mc.Volume(np.digitize(-RADII, [-12, -7]))
    half = (range(20, 41), range(41), range(41))
    volume._segments = {1: Segment("a"), 3: Segment("b", None, half, RADII[20:] <= 7)}
    smoothed = mc.extract_labels(volume, smooth=20, shared_walls=True)
    assert list(smoothed) == [1, 2, 3]
    assert_fit(volume.data, smoothed, mc.extract_labels(volume))


def test_open_labels_and_a_lone_one():
    plain = mc.extract_labels(cells(), closed=False)
    smoothed = mc.extract_labels(cells(), closed=False, smooth=9, shared_walls=True)
    assert twins(smoothed.values()) == twins(plain.values())
    lone = mc.extract_labels(cells(), labels=[2], smooth=9, shared_walls=True)
    assert_same_mesh(lone[2], mc.extract_labels(cells(), smooth=9)[2])
    assert mc.extract_labels(0 * cells(), smooth=9, shared_walls=True) == {}
    with pytest.raises(ValueError, match="cannot be shared"):
        mc.extract_labels(cells(), blur=1, shared_walls=True)


@pytest.mark.parametrize("words", [["--triangles", 3000], ["--tolerance", 0.2]])
def test_simplifying_counts_them_all_and_keeps_the_walls_shared(command, words):
    np.save("a.npy", data := np.digitize(-RADII, [-18, -15, -9]))
    line = ["a.npy", "--all-labels", "--smooth", 20, "--shared-walls", *words, "-o", "a.3mf"]
    assert command("export", *line)[::2] == (0, "")
    parts = parts_of("a.3mf")
    assert 2700 <= sum(len(part.faces) for part in parts.values()) <= 3000 or words[1] == 0.2
    for label, mesh in mc.extract_labels(data, smooth=20, shared_walls=True).items():
        part = parts[f"label {label}"]
        assert topology(part) == topology(mesh)
        assert part.volume == pytest.approx(mesh.volume, rel=0.05)
        assert distances(mesh.vertices, part).max() <= 0.2 or words[1] == 3000
    assert distances(parts["label 3"].vertices, parts["label 2"]).max() < 1e-6


@pytest.mark.slow
def test_the_frog(volumes):
    frog = mc.Volume.load(volumes / "frogtissue.mhd").crop((150, 150, 0), (330, 330, 999))
    plain = mc.extract_labels(frog)
    assert len(plain) > 15
    assert_fit(frog.data, mc.extract_labels(frog, smooth=20, shared_walls=True), plain)
