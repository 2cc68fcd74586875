import itertools
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import mcubes_gpu as mc
from mcubes_gpu.geometry import grid_of
from mcubes_gpu.geometry.layers import Layers
from tests.oracle import assert_same_points, noise

DATA = noise((12, 14, 16))


def oblique(data=DATA):
    affine = np.eye(4)
    affine[:3] = np.c_[Rotation.from_rotvec([0.3, 0.7, -0.2]).as_matrix() * (1, -2, 1.5), (5, 6, 7)]
    return mc.Volume(data, affine=affine, unit="mm", space="LPS", scale=2, offset=-1)


def uneven():
    volume = oblique()
    volume._layers = Layers.of_slices(volume.data.shape, noise((16, 3)) * (1.5, -1, 0.8))
    return volume


def places(volume):
    return grid_of(volume).to_world(np.argwhere(np.ones(volume.data.shape)))


def test_it_is_the_smallest_block_and_a_view():
    volume = mc.Volume(DATA, spacing=(0.1, 2, -1), origin=(1, 0, 0))
    part = volume.crop((1.3, 3, -6.5), (1.7, 8, 99))
    np.testing.assert_array_equal(part.data, DATA[3:8, 1:5, :8])
    np.testing.assert_allclose(part.origin, (1.3, 2, 0))
    assert np.shares_memory(part.data, DATA)
    assert volume.crop(-np.inf, (np.inf, 4, np.inf)).data.shape == (12, 3, 16)
    assert volume.crop((1, 0, 0), 9).data.shape[2] == 2  # it only touches


@pytest.mark.parametrize("make", [oblique, uneven])
@pytest.mark.parametrize("seed", range(5))
def test_every_sample_in_the_box_is_kept_where_it_was(make, seed):
    volume, rng = make(), np.random.default_rng(seed)
    where = dict(zip(DATA.ravel(), points := places(volume), strict=True))
    low, high = rng.choice(points) + rng.uniform(1, 4, (2, 3)) * [[-1], [1]]
    part = volume.crop(low, high)
    assert part.data.size < DATA.size / 2
    np.testing.assert_allclose(places(part), [where[v] for v in part.data.ravel()], atol=1e-6)
    assert set(DATA.ravel()[((points >= low) & (points <= high)).all(axis=1)]) <= {*part.data.flat}
    assert (part.unit, part.space, part.scale, part.offset) == ("mm", "LPS", 2, -1)
    cut, whole = (mc.extract(one, 0).vertices for one in (part, volume))
    assert ((low <= cut) & (cut <= high)).all()
    found, expected = (v[((low + 0.01 < v) & (v < high - 0.01)).all(axis=1)] for v in (cut, whole))
    assert_same_points(found, expected, 1e-4)
    assert mc.extract(part, 0, closed=True).is_watertight


def test_an_oblique_block_is_that_of_the_boxs_corners():
    volume = oblique()
    low, high = places(volume).mean(axis=0) + np.array([[-2], [2]])
    corners = np.c_[list(itertools.product(*zip(low, high, strict=True))), np.ones(8)]
    indices = (corners @ np.linalg.inv(volume.affine).T)[:, :3]
    block = map(
        slice, np.floor(indices.min(0)).astype(int), np.ceil(indices.max(0)).astype(int) + 1
    )
    np.testing.assert_array_equal(volume.crop(low, high).data, DATA[tuple(block)])


def test_a_box_that_misses_is_told_the_extent():
    with pytest.raises(ValueError, match=r"misses .* from \(0, 0, 0\) to \(11, 26, 15\)"):
        mc.Volume(DATA, spacing=(1, 2, 1)).crop(20, 30)
    corner = places(oblique()).min(axis=0)
    with pytest.raises(ValueError, match=r"misses .* at a slant"):
        oblique().crop(corner, corner + 2)
    for low, high in [(3, 1), (1, 1), (np.nan, 2), ((1, 2), 3), ("a", "b")]:
        with pytest.raises(ValueError, match="A crop's"):
            oblique().crop(low, high)


class Lazy:
    shape, dtype, chunks = DATA.shape, DATA.dtype, (4, 4, 4)

    def __init__(self):
        self.read = np.zeros(DATA.shape, bool)

    def __getitem__(self, box):
        self.read[box] = True
        return DATA[box]


def test_a_lazy_volume_stays_lazy_and_only_the_block_is_read():
    part = mc.Volume(lazy := Lazy()).crop(1, 10).crop((3, 0, 2), (8, 7, 99))
    assert not lazy.read.any()
    mesh = mc.extract(pickle.loads(pickle.dumps(part)), 0.5, brick=4)
    assert len(mesh.faces) == len(mc.extract(part, 0.5).faces) > 0
    assert lazy.read.sum() == lazy.read[3:9, 1:8, 2:11].sum() == 6 * 7 * 9
    np.testing.assert_array_equal(np.asarray(part.data), DATA[3:9, 1:8, 2:11])


def test_stores_stay_stores(tmp_path):
    import dask.array
    import h5py
    import zarr

    from mcubes_gpu.storage.portable import for_worker

    np.save(tmp_path / "a.npy", DATA)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", data=DATA, chunks=(4, 4, 4))
    zarr.create_array(tmp_path / "a.zarr", data=DATA, chunks=(5, 5, 5))
    volumes = [mc.Volume.load(tmp_path / f"a.{kind}", axes="xyz") for kind in ("npy", "h5", "zarr")]
    for volume in (*volumes, mc.Volume(dask.array.from_array(DATA, 5))):
        data = volume.crop(2, 9).data
        np.testing.assert_array_equal(np.asarray(data), DATA[2:10, 2:10, 2:10])
        sent = pickle.loads(pickle.dumps(for_worker(data, (range(1, 4),) * 3)))
        if volume is volumes[1]:  # HDF5 will not open it twice in one process
            volume.data.array.file.close()
        np.testing.assert_array_equal(dask.compute(sent)[0], DATA[3:6, 3:6, 3:6])
