import numpy as np
import pytest
from scipy import ndimage

import mcubes_gpu as mc
from mcubes_gpu.meshing import label_boxes
from tests.glb import glb
from tests.oracle import assert_same_surface, is_closed
from tests.threemf import parts_of


def segmentation():
    data = np.zeros((20, 24, 45), np.int32)
    data[:6, :7, :9], data[6:12, 3:20, 5:40], data[-1, -1, -1] = 3, 70_000, -2
    data[14:19, 2:22] = np.random.default_rng(0).integers(100, 120, (5, 20, 45))
    return data


@pytest.mark.parametrize("options", [{}, {"closed": False}, {"blur": 0.6}, {"smooth": 3}])
def test_each_label_is_what_extract_gives(options):
    volume = mc.Volume(segmentation(), spacing=(1, 2, -3), origin=(5, 6, 7), unit="mm")
    meshes = mc.extract_labels(volume, **options)
    assert list(meshes) == [-2, 3, *range(100, 120), 70_000]
    for label in (-2, 3, 107, 70_000):
        expected = mc.extract(volume, label=label, **{"closed": True, **options})
        assert_same_surface(meshes[label], expected, tolerance=1e-3 if "smooth" in options else 0)
        assert meshes[label].unit == "mm"


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, np.flip])
@pytest.mark.parametrize("dtype", ["u1", ">i2", "i8", "f4"])
def test_the_boxes_are_those_that_scipy_finds(layout, dtype, monkeypatch):
    monkeypatch.setattr(label_boxes, "_SLAB", 999)
    data, rng = np.zeros((21, 17, 30), int), np.random.default_rng(1)
    for label in range(1, 13):
        data[tuple(slice(*np.sort(rng.integers(0, side + 1, 2))) for side in data.shape)] = label
    data = layout(data.astype(dtype))
    found = enumerate(ndimage.find_objects(data.astype(int)), start=1)
    expected = {n: tuple(range(cut.start, cut.stop) for cut in box) for n, box in found if box}
    assert len(expected) > 5
    assert label_boxes._boxes_in_samples(mc.Volume(data)) == expected


def test_other_types_and_no_labels_at_all():
    assert list(mc.extract_labels(segmentation() > 0)) == [1]
    floats = np.where(segmentation() == 3, np.nan, segmentation())
    assert list(mc.extract_labels(floats))[:2] == [-2, 100]
    assert mc.extract_labels(np.zeros((3, 3, 3))) == {}
    with pytest.raises(mc.Error, match=r"whole numbers, but this volume holds 0\.5"):
        mc.extract_labels(np.full((3, 3, 3), 0.5))
    with pytest.raises(mc.Error, match="sampled volumes"):
        mc.extract_labels("sphere")


@pytest.mark.parametrize("name", ["a.glb", "a.3mf"])
def test_export_writes_each_as_a_named_watertight_object(command, name):
    np.save("a.npy", segmentation())
    status, out, _ = command("export", "a.npy", "--all-labels", "-o", name)
    assert status == 0
    assert "23 labels" in out
    assert ", watertight" in out
    objects = parts_of(name)
    assert {"label -2", "label 3", "label 70000"} < set(objects)
    assert all(mesh.is_volume for mesh in objects.values())


def test_each_object_has_its_own_colour(command):
    np.save("a.npy", segmentation())
    command("export", "a.npy", "--all-labels", "-o", "a.glb")
    materials = glb("a.glb")[0]["materials"]
    assert len({tuple(m["pbrMetallicRoughness"]["baseColorFactor"]) for m in materials}) == 23
    assert ".glb or .3mf" in command("export", "a.npy", "--all-labels", "-o", "a.stl")[2]


@pytest.mark.slow
def test_every_tissue_of_the_frog_is_watertight(volumes):
    frog = mc.Volume.load(volumes / "frogtissue.mhd")
    meshes = mc.extract_labels(frog)
    assert list(meshes) == np.flatnonzero(np.bincount(frog.data.ravel("K")))[1:].tolist()
    assert all(is_closed(mesh.faces) for mesh in meshes.values())
