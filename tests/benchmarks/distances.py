"""An offset of 2% at 256 samples, beside libigl's signed distance on the same grid"""

import tempfile
import time
from pathlib import Path

import igl
import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.sources.mesh_grid import grid_around
from tests.benchmarks.measure import in_turn, table, timed_process

KNOT = "(sqrt(x^2 + y^2) - 0.55)^2 + (z - 0.3*sin(3*atan2(y, x)))^2 - 0.08"
CUBES = "max(x^4 + y^4 + z^4 - x^2 - y^2 - z^2 + 0.4, x^2 + y^2 + z^2 - 3)"
MEMORY = "import mcubes_gpu as mc; mc.Mesh.load({!r}).offset({}, resolution={})"


def run():
    fine = mc.extract(KNOT, resolution=224)
    meshes = {"ring": mc.extract(KNOT, resolution=40), "fine ring": fine}
    meshes["tangle"] = mc.extract(CUBES, bounds=(-1.2, 1.2), resolution=28)
    table([{"Mesh": name, **_compared(mesh)} for name, mesh in meshes.items()])
    table(list(_memory(meshes["ring"])))


def _compared(mesh):
    vertices, faces = mesh.vertices.astype(np.float64), mesh.faces.astype(np.int64)
    distance = 0.02 * np.ptp(vertices, axis=0).max()
    grid = grid_around(vertices.min(axis=0) - distance, vertices.max(axis=0) + distance, 256, False)
    points = grid.to_world(np.reshape(np.indices(grid.shape), (3, -1)).T)
    ours = in_turn({"ours": lambda _: mesh.offset(distance)}, repeats=3)["ours"] / 1000
    begun = time.perf_counter()  # this is libigl's fastest way to find the sign
    igl.signed_distance(points, vertices, faces, igl.SIGNED_DISTANCE_TYPE_PSEUDONORMAL)
    theirs = time.perf_counter() - begun
    found = mesh.offset(distance).vertices.astype(np.float64)
    errors = abs(np.sqrt(igl.point_mesh_squared_distance(found, vertices, faces)[0]) - distance)
    return {
        "Faces": len(faces),
        "Grid": str(grid),
        "Ours, s": ours,
        "libigl, s": theirs,
        "Ours over libigl": ours / theirs,
        "Mean error, cells": errors.mean() / grid.axes[0, 0],
        "Worst": errors.max() / grid.axes[0, 0],
    }


def _memory(mesh):
    """Offset a mesh in a new process at several resolutions."""
    with tempfile.TemporaryDirectory() as folder:
        mesh.save(path := str(Path(folder, "ring.ply")))
        for resolution in (256, 512, 1024):
            seconds, peak = timed_process("-c", MEMORY.format(path, 0.033, resolution))
            yield {"Resolution": resolution, "Seconds": seconds, "Peak MB": peak}
