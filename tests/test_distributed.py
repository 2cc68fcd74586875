"""On a real cluster of processes, on loopback."""

import logging
import os
import signal
import threading
import time

import dask.array
import h5py
import numpy as np
import psutil
import pytest
import trimesh
import xarray as xr
import zarr
from dask.distributed import Client, LocalCluster

import mcubes_gpu as mc
from mcubes_gpu import distributed
from mcubes_gpu.bricks import cluster as workers
from mcubes_gpu.core import reported_to
from mcubes_gpu.storage import store
from mcubes_gpu.storage.portable import portable
from tests.oracle import assert_same_mesh, assert_same_surface, noise
from tests.parts import ball

DATA = (255 * noise((30, 34, 40))).astype(np.uint8)


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.mark.parametrize(
    "options",
    [{}, {"closed": True, "blur": 1}, {"label": 7, "smooth": 2}, {"topology": "trilinear"}],
)
def test_an_array_gives_the_very_mesh_of_local_bricks(client, options):
    found = distributed.extract(DATA, client=client, brick=16, **options)
    assert_same_mesh(found, mc.extract(DATA, brick=16, **options))


def test_a_function_that_cannot_be_pickled_is_refused_before_it_is_sent(client):
    lock = threading.Lock()
    with pytest.raises(mc.Error, match=r"cannot be pickled.*lock"):
        distributed.extract(lambda x, y, z: x + lock.locked(), client=client, resolution=9)


def test_scenes_functions_and_dask_arrays(client):
    for source in ("gyroid", lambda x, y, z: x * y - z):
        found = distributed.extract(source, client=client, brick=16, resolution=30)
        assert_same_surface(found, mc.extract(source, resolution=30))
    for source in ("sphere", lambda x, y, z: z - 0.3 * x):
        found = distributed.extract(source, client=client, brick=32, resolution=80, lipschitz=2)
        assert_same_surface(found, mc.extract(source, resolution=80))
    for source in ("flange", lambda x, y, z: abs(x) + abs(y) + abs(z) - 0.8):
        options = {"brick": 16, "resolution": 30, "sharp": True}
        found = distributed.extract(source, client=client, **options)
        assert_same_mesh(found, mc.extract(source, **options))
    lazy = dask.array.from_array(DATA, 16) // 2
    found = distributed.extract(lazy, 60, client=client, brick=16)
    assert_same_surface(found, mc.extract(DATA // 2, 60))


@pytest.mark.parametrize("kind", ["NETCDF4", "NETCDF3_CLASSIC"])
def test_workers_decode_a_packed_file_on_its_uneven_grid(client, tmp_path, kind):
    places = {
        name: np.geomspace(1, 9, count) for name, count in zip("zyx", DATA.shape, strict=True)
    }
    array = xr.DataArray(np.where(DATA > 5, DATA / 2, np.nan), places, name="q")
    array.encoding = {"dtype": "i2", "scale_factor": 0.5, "_FillValue": -1}
    array.to_netcdf(path := tmp_path / "a.nc", format=kind)
    found = distributed.extract(path, 60.1, client=client, brick=16)
    assert_same_mesh(found, mc.extract(path, 60.1, brick=16))


def test_particles_are_refused_whatever_wraps_them(client):
    with pytest.raises(mc.Error, match="Particles cannot be meshed on a cluster"):
        distributed.extract(mc.Particles([[0, 0, 0]]), client=client, blur=1, closed=True)


def test_workers_read_their_own_bricks(client, tmp_path, monkeypatch):
    np.save(tmp_path / "a.npy", DATA[::-1].T)
    zarr.create_array(tmp_path / "a.zarr", data=DATA, chunks=(8, 8, 8))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["a"] = DATA
    mapped = np.load(tmp_path / "a.npy", mmap_mode="r").T[::-1]
    assert store.is_lazy(portable(mapped))
    expected, read_here = mc.extract(DATA, 99), []
    real = store._sliced
    monkeypatch.setattr(store, "_sliced", lambda d, box: read_here.append(box) or real(d, box))
    for source in (mapped, tmp_path / "a.zarr", tmp_path / "a.h5"):
        assert_same_surface(distributed.extract(source, 99, client=client, brick=16), expected)
    assert set(read_here) == {(range(2),) * 3}

    (tmp_path / "a.zarr/c/2/1/3").write_bytes(b"damaged")
    with pytest.raises(mc.Error, match=r"chunk \(2, 1, 3\)"):
        distributed.extract(tmp_path / "a.zarr", 99, client=client, brick=16)


def test_export_takes_a_schedulers_address(client, command):
    words = ["export", "gyroid", "--resolution", 30, "--closed", "--brick", 16]
    line = command(*words, "-o", "a.ply")[1]
    assert command(*words, "--scheduler", client.scheduler.address, "-o", "a.ply")[1] == line
    assert trimesh.load_mesh("a.ply").is_volume
    assert "tcp://host:8786" in command(*words, "--scheduler", "127.0.0.1", "-o", "a.ply")[2]
    logging.disable(logging.NOTSET)


def test_a_store_is_found_whatever_the_workers_folder(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    array = zarr.create_array("a.zarr", data=DATA, chunks=(8, 8, 8))
    assert_same_surface(
        distributed.extract(array, 99, client=client, brick=16), mc.extract(DATA, 99)
    )


@pytest.mark.slow
def test_a_cluster_that_loses_every_worker_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "_WORKER_TIMEOUT", 1)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, **local) as cluster,
        Client(cluster, set_as_default=False) as few,
    ):

        def leaving(steps, _):
            cluster.scale(0)
            while few.nthreads():
                time.sleep(0.05)
            return steps

        with reported_to(leaving), pytest.raises(mc.Error, match="no workers"):
            distributed.extract(DATA, 99, client=few, brick=16)


@pytest.mark.slow
def test_a_worker_killed_midway_changes_nothing(client):
    victim = next(iter(client.run(os.getpid).values()))

    def killing(steps, _):
        for number, step in enumerate(steps):
            if number == 9:
                os.kill(victim, signal.SIGKILL)
            yield step

    with reported_to(killing):
        found = distributed.extract(DATA, 99, client=client, brick=10, closed=True)
    assert victim not in client.run(os.getpid, on_error="ignore").values()
    assert_same_mesh(found, mc.extract(DATA, 99, brick=10, closed=True))


@pytest.mark.slow
def test_with_no_client_a_cluster_comes_and_goes_on_loopback():
    me, listening = psutil.Process(), set()
    before, environment = set(me.children()), dict(os.environ)

    def watching(steps, _):
        for process in (me, *me.children()):
            listening.update(c.laddr.ip for c in process.net_connections() if c.status == "LISTEN")
        return steps

    with reported_to(watching):
        assert_same_surface(distributed.extract(DATA, 99, brick=20), mc.extract(DATA, 99))
    assert (listening, os.environ) == ({"127.0.0.1"}, environment)
    assert not [
        child for child in set(me.children()) - before if "spawn_main" in str(child.cmdline())
    ]


def test_the_workers_of_a_machine_take_a_gpu_each(monkeypatch):
    ranks = workers._ranks(["tcp://b:1", "tcp://a:2", "tcp://a:1", "tcp://a:3"])
    assert ranks == {"tcp://a:1": 0, "tcp://a:2": 1, "tcp://a:3": 2, "tcp://b:1": 0}
    monkeypatch.setattr(workers, "hardware_gpus", lambda: [0, 2])
    monkeypatch.setattr(workers, "shared_device", (opened := []).append)
    monkeypatch.setattr(os, "environ", {})
    for rank in range(3):
        workers._claim_gpu.__wrapped__(rank)
    assert (opened, os.environ) == ([0, 2, 0], {})


def test_a_formula_of_a_volume_and_a_mesh_gives_the_very_mesh_of_local_bricks(client):
    volume = mc.Volume(dask.array.from_array(DATA, chunks=12)).resampled(0.9)
    options = {"params": {"v": volume, "part": ball(12, (15, 15, 15))}, "brick": 16}
    found = distributed.extract("max(part, 128 - v)", client=client, **options)
    assert_same_mesh(found, mc.extract("max(part, 128 - v)", **options))
