"""Simplifying, cleaning, and labels that share their walls"""

import time
from functools import partial

import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.filters.simplification import Simplify
from mcubes_gpu.filters.walls import Joined
from mcubes_gpu.gl import shared_device
from tests.benchmarks.measure import in_turn, table, timed_process
from tests.distances import SPREAD, distances, points_on, poly_data, topology
from tests.scans import VOLUMES

_GYROID = """
import mcubes_gpu as mc
mesh = mc.extract("gyroid", resolution={}, closed=True)
mc.extract("sphere", resolution=16).simplify(200)
"""


def by_vtk(mesh):
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersCore import vtkQuadricDecimation

    decimation = vtkQuadricDecimation(target_reduction=0.9)
    decimation.SetInputData(poly_data(mesh))
    decimation.Update()
    result = decimation.GetOutput()
    faces = vtk_to_numpy(result.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    return mc.Mesh(points := vtk_to_numpy(result.GetPoints().GetData()), faces, points)


def by_fast_simplification(mesh):
    import fast_simplification

    points, faces = fast_simplification.simplify(mesh.vertices, mesh.faces, 0.9)
    return mc.Mesh(points, faces, points)


def same_topology(one, other):
    try:
        return "same" if topology(one) == topology(other) else "changed"
    except AssertionError:
        return "not manifold"


def beside_the_peers(name, level):
    mesh, results = mc.extract(mc.Volume.load(VOLUMES / name).data, level, closed=True), {}
    ways = {
        "ours, to a tenth": lambda given: given.simplify(len(given.faces) // 10),
        "ours, within 0.25": lambda given: given.simplify(tolerance=0.25),
        "VTK": by_vtk,
        "fast-simplification": by_fast_simplification,
    }
    times = in_turn({way: lambda _, w=way: results.update({w: ways[w](mesh)}) for way in ways}, 3)
    for way, result in results.items():
        there, back = distances(mesh.vertices, result), distances(points_on(result), mesh)
        yield {
            "mesh": f"{name.split('.')[0]}, {len(mesh.faces):,}",
            "by": way,
            "s": times[way] / 1000,
            "over VTK": times[way] / times["VTK"],
            "faces left": f"{len(result.faces) / len(mesh.faces):.1%}",
            "to the result: max, mean": f"{there.max():.3f}, {there.mean():.3f}",
            "back: max, mean": f"{back.max():.3f}, {back[-SPREAD:].mean():.3f}",
            "topology": same_topology(result, mesh),
        }


def scaling():
    """In processes of their own, less what one takes that only makes the mesh."""
    for side in (110, 196, 352):
        faces = len(mc.extract("gyroid", resolution=side, closed=True).faces)
        row, script = {"gyroid's faces": faces}, _GYROID.format(side)
        bare = timed_process("-c", script)
        for way, limit in (("a tenth", faces // 10), ("0.1 of a cell", f"tolerance={0.2 / side}")):
            seconds, size = np.subtract(
                timed_process("-c", f"{script}mesh.simplify({limit})"), bare
            )
            row |= {f"{way}: µs a face": 1e6 * seconds / faces, f"{way}: bytes": 1e6 * size / faces}
        yield row


def pieces(side):
    """Hollow blocks, each with a speck in its cavity."""
    block = np.pad(np.pad(np.pad([[[True]]], 1), 1, constant_values=True), (1, 0))
    mesh = mc.extract(np.pad(np.tile(block, (side,) * 3), (0, 1)))
    ways = {"split": mesh.split, "filled": mesh.filled}
    ways["without_specks"] = partial(mesh.without_specks, 1)
    times = in_turn({way: lambda _, work=work: work() for way, work in ways.items()}, 3)
    count = 3 * side**3
    return {"pieces": count, **{f"{way}: µs each": 1000 * ms / count for way, ms in times.items()}}


def walls():
    frog = mc.Volume.load(VOLUMES / "frogtissue.mhd")
    plain, voxels = mc.extract_labels(frog), np.bincount(frog.data.ravel("K"))

    def row(name, meshes, begun):
        seconds = time.perf_counter() - begun
        pairs = zip(meshes, plain.items(), strict=True)
        changes = [new.volume / old.volume - 1 for new, (n, old) in pairs if voxels[n] > 1000]
        return {
            "the frog's labels": name,
            "s": seconds,
            "vertices on shared walls": f"{Joined.of(meshes).on_wall.mean():.1%}",
            "watertight": sum(mesh.is_watertight for mesh in meshes),
            "worst change of volume": f"{max(changes, key=abs):+.2%}",
        }

    for name, options in [
        ("as extracted", {}),
        ("smooth=20", {"smooth": 20}),
        ("with shared_walls", {"smooth": 20, "shared_walls": True}),
    ]:
        begun = time.perf_counter()
        yield row(name, meshes := list(mc.extract_labels(frog, **options).values()), begun)
    begun = time.perf_counter()
    yield row("then to 200,000", Simplify(200_000).apply_together(meshes, shared_device), begun)


def run():
    if (VOLUMES / "engine.vti").exists():
        table([*beside_the_peers("engine.vti", 100.5), *beside_the_peers("bonsai.nrrd", 50.5)])
        table(list(walls()))
    table(list(scaling()))
    table([pieces(side) for side in (15, 22, 33)])
