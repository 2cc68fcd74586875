"""Sources that are read a brick at a time."""

import shutil

import dask.array
import h5py
import nibabel
import numpy as np
import pytest
import zarr

import mcubes_gpu as mc
from mcubes_gpu.storage import halos, store
from tests.oracle import assert_same_mesh, assert_same_surface, noise

DATA = (noise((40, 36, 50)) ** 2 * 3000 - 1000).astype(np.int16)


class Counted:
    """The least that a lazy source has. It counts the reads of each sample."""

    def __init__(self, array, chunks=None):
        self._array, self.shape, self.dtype, self.chunks = array, array.shape, array.dtype, chunks
        self.reads, self.boxes = np.zeros(array.shape, int), []

    def __getitem__(self, box):
        self.reads[box] += 1
        self.boxes.append(box)
        return self._array[box]


@pytest.fixture(autouse=True)
def small_bricks(monkeypatch, tmp_path, cut_above):
    cut_above(1000)
    monkeypatch.setattr(store, "_BLOCK", 8000)
    monkeypatch.chdir(tmp_path)


def in_one_brick(data, *level, **options):
    return mc.extract(data, *level, brick=999, **options)


@pytest.mark.parametrize("blur", [0, 0.5])
def test_bricks_follow_the_chunks_and_each_is_read_once(blur):
    lazy = Counted(DATA, chunks=(10, 12, 7))
    assert_same_surface(mc.extract(lazy, 0, blur=blur), in_one_brick(DATA, 0, blur=blur))
    lazy.reads[:2, :2, :2] -= 1  # to learn its type
    assert (lazy.reads == 1).all()
    assert len(lazy.boxes) > 4
    assert all(
        cut.start % n == 0 for box in lazy.boxes for cut, n in zip(box, lazy.chunks, strict=True)
    )


@pytest.mark.parametrize("dtype", ["i2", "f4", "i8", "?"])
def test_the_default_level_is_that_of_the_array(dtype):
    data = DATA > 0 if dtype == "?" else DATA.astype(dtype)
    assert_same_surface(mc.extract(Counted(data)), in_one_brick(data), tolerance=1e-5)


def test_each_sample_has_one_owner_so_even_a_random_function_has_no_cracks(monkeypatch):
    def random(x, y, z, rng=np.random.default_rng(0)):  # noqa: B008
        return rng.normal(size=x.shape)

    assert mc.extract(random, resolution=30, closed=True).is_watertight
    monkeypatch.setattr(halos, "_MAX_HALO_BYTES", 0)
    with pytest.raises(mc.Error, match="Two bricks disagree"):
        mc.extract(random, resolution=30)


def as_zarr(version):
    zarr.create_array("a.zarr", data=DATA, chunks=(16, 16, 16), zarr_format=version)
    return "a.zarr"


def as_hdf5():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("scan/raw", data=DATA, chunks=(8, 8, 8), compression="gzip")
        file["times"] = [1, 2]
    return "a.h5"


def as_map():
    np.save("a.npy", np.asfortranarray(DATA[::-1]))
    return np.load("a.npy", mmap_mode="r")[::-1]


def as_proxy():
    nibabel.save(nibabel.Nifti1Image(DATA, np.eye(4)), "a.nii")
    return nibabel.load("a.nii").dataobj


@pytest.mark.parametrize(
    "make",
    [
        lambda: as_zarr(2),
        lambda: as_zarr(3),
        lambda: zarr.open(as_zarr(3)),
        as_hdf5,
        lambda: h5py.File(as_hdf5())["scan/raw"],
        lambda: dask.array.from_array(DATA, (9, 20, 13)),
        as_map,
        as_proxy,
    ],
)
def test_each_kind_of_store(make):
    assert_same_surface(mc.extract(make(), closed=True), in_one_brick(DATA, closed=True))


def test_a_map_that_was_written_to_in_private_keeps_its_changes():
    np.save("a.npy", DATA)
    mapped = np.load("a.npy", mmap_mode="c")
    mapped[20:] = 0
    assert_same_surface(mc.extract(mapped, 9), in_one_brick(np.where(mapped, DATA, 0), 9))
    assert not mapped[20:].any()


@pytest.mark.parametrize("version", [2, 3])
def test_an_ome_image_has_its_scale_and_x_along_a_row(version):
    group = zarr.create_group("a.ome.zarr", zarr_format=version)
    stack = np.zeros((2, 3, *DATA.shape), DATA.dtype)
    stack[1, 2] = DATA
    group.create_array("fine", data=stack, chunks=(1, 1, 16, 16, 16))
    axes = [{"name": "t", "type": "time"}, {"name": "c", "type": "channel"}]
    axes += [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    changes = [
        {"type": "scale", "scale": [1, 1, 2, 0.5, 0.25]},
        {"type": "translation", "translation": [0, 0, 30, 20, 10]},
    ]
    image = {"axes": axes, "datasets": [{"path": "fine", "coordinateTransformations": changes}]}
    image["coordinateTransformations"] = [{"type": "scale", "scale": [1, 1, 2, 2, 2]}]
    described = {"multiscales": [image]}
    group.attrs.update(described if version == 2 else {"ome": described})

    volume = mc.Volume.load("a.ome.zarr", timepoint=1, series=2)
    expected = mc.Volume(DATA, (0.5, 1, 4), (20, 40, 60), axes="zyx")
    assert volume.unit == "um"
    np.testing.assert_array_equal(mc.Volume.load("a.ome.zarr/fine", series=0).affine, volume.affine)
    assert_same_surface(mc.extract(volume, 0), in_one_brick(expected, 0))
    with pytest.raises(mc.Error, match="channels with --channel or --series: 0, 1, 2"):
        mc.Volume.load("a.ome.zarr")


def test_one_of_several_datasets_is_chosen_by_name(command):
    with h5py.File(as_hdf5(), "a") as file:
        file["movie"] = np.stack([DATA * 0, DATA])
    assert "--series: movie, scan/raw" in command("info", "a.h5")[2]
    assert "40x36x50" in command("info", "a.h5", "--series", "/scan/raw")[1]
    volume = mc.Volume.load("a.h5", series="movie", timepoint=1, axes="zyx")
    assert_same_mesh(in_one_brick(volume), in_one_brick(mc.Volume(DATA, axes="zyx")))


def test_an_unreadable_chunk_is_named_and_leaves_no_file(command, tmp_path):
    as_zarr(3)
    (tmp_path / "a.zarr/c/1/2/0").write_bytes(b"damaged")
    for level in ([], ["--level", 0]):
        status, _, errors = command("export", "a.zarr", *level, "-o", "a.stl")
        assert status == 1
        assert "chunk (1, 2, 0) of a.zarr, samples [16:32, 32:36, 0:16]" in errors
    assert [path.name for path in tmp_path.iterdir()] == ["a.zarr"]


def test_missing_data_is_never_taken_for_the_fill_value(tmp_path):
    volume = mc.Volume.load(as_zarr(3))
    (chunk := tmp_path / "a.zarr/c/1/2/0").unlink()
    chunk.symlink_to("unfetched")
    with pytest.raises(mc.Error, match="c/1/2/0 is a link"):
        mc.extract("a.zarr")
    shutil.rmtree("a.zarr")
    with pytest.raises(mc.Error, match="it is gone"):
        mc.extract(volume, 0)

    layout = h5py.VirtualLayout(DATA.shape, DATA.dtype)
    layout[...] = h5py.VirtualSource(as_hdf5(), "scan/raw", DATA.shape)
    with h5py.File("virtual.h5", "w") as file, h5py.File("linked.h5", "w") as linked:
        file.create_virtual_dataset("v", layout)
        linked["v"] = h5py.ExternalLink("a.h5", "scan/raw")
    for name in ("virtual.h5", "linked.h5"):
        assert_same_surface(mc.extract(name, 0), in_one_brick(DATA, 0))
    (tmp_path / "a.h5").unlink()
    with pytest.raises(mc.Error, match=r"a\.h5, which is missing"):
        mc.extract("virtual.h5")


def test_a_mask_counts_or_is_refused_but_is_never_lost():
    masked = np.ma.masked_greater(DATA, 1900)
    masked.mask[:2, :2, :2] = False
    assert_same_surface(mc.extract(dask.array.from_array(masked, 16), 0), in_one_brick(masked, 0))

    class Sometimes(Counted):
        def __getitem__(self, box):
            return masked[box] if masked.mask[box].any() else DATA[box]

    with pytest.raises(mc.Error, match="masked"):
        mc.extract(Sometimes(DATA), 0)


def test_what_cannot_be_a_volume_is_told_why():
    with h5py.File(as_hdf5()) as file:
        closed = file["scan/raw"]
        with pytest.raises(mc.Error, match="pick one"):
            mc.extract(file)
    lazy = dask.array.from_array(DATA)
    for source, cause in [(closed, "Cannot read"), (lazy[lazy[:, 0, 0] > 0], "must be known")]:
        with pytest.raises(mc.Error, match=cause):
            mc.extract(source)
