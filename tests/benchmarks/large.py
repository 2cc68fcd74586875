"""Bricks, large volumes and many particles (this needs 12 GB of disk, and some minutes)"""

import tempfile
from pathlib import Path

import numpy as np

import mcubes_gpu as mc
from tests.benchmarks import data
from tests.benchmarks.measure import in_turn, table, timed_process

CHUNK = 128


def run():
    table([_bricks(scene) for scene in data.SCENES])
    with tempfile.TemporaryDirectory() as folder:
        table([_zarr(Path(folder), side) for side in (1024, 2048)])
    with tempfile.TemporaryDirectory() as folder:
        table([_particles(Path(folder), millions) for millions in (1, 10, 100)])


def _bricks(scene):
    array = data.sampled(scene, 512)
    sides = {"One brick, ms": 512, "Bricks of 256": 256, "Default bricks": None}
    ms = in_turn({n: lambda _, s=s: mc.extract(array, 0.001, brick=s) for n, s in sides.items()}, 5)
    return {"512³": scene, **ms, "256 / one brick": ms["Bricks of 256"] / ms["One brick, ms"]}


def _zarr(folder, side):
    """A gyroid with a period of 256 samples, so that the mesh grows as the volume does."""
    import zarr

    store = zarr.create_array(
        folder / f"{side}.zarr", shape=(side,) * 3, chunks=(CHUNK,) * 3, dtype="u2"
    )
    x, y, z = np.ix_(*[np.arange(256, dtype=np.float32) * np.float32(np.pi / 128)] * 3)
    period = np.sin(x) * np.cos(y) + np.sin(y) * np.cos(z) + np.sin(z) * np.cos(x)
    period = (2000 + 1000 * period).astype(np.uint16)
    for corner in np.ndindex((side // 256,) * 3):
        store[tuple(slice(256 * at, 256 * (at + 1)) for at in corner)] = period
    output = folder / "surface.ply"
    words = ["-m", "mcubes_gpu", "export", folder / f"{side}.zarr", "--level", 2000.5, "-o", output]
    seconds, peak = timed_process(*words)
    size = output.stat().st_size / 1e6
    output.unlink()
    facts = {"Seconds": seconds, "ns a sample": 1e9 * seconds / side**3, "Peak MB": peak}
    return {"uint16 Zarr to PLY": f"{side}³", "File MB": size, **facts}


def _particles(folder, millions):
    path, rng = folder / "particles.npy", np.random.default_rng(0)
    positions = np.lib.format.open_memmap(path, "w+", np.float32, (millions * 10**6, 3))
    for batch in np.split(positions, millions):
        batch[:] = rng.random(batch.shape, np.float32)
    positions.flush()
    words = ["render", path, "--spheres", "--radius", 0.001, "-o", folder / "particles.png"]
    seconds, peak = timed_process("-m", "mcubes_gpu", *words)
    return {"Million spheres": millions, "Seconds": seconds, "Peak MB": peak}
