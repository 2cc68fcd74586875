"""The trilinear topology and sharp edges: their time over the default's, and how right they are"""

import tracemalloc

import numpy as np
from skimage import measure

import mcubes_gpu as mc
from tests.benchmarks import data
from tests.benchmarks.measure import in_turn, table
from tests.distances import distances, points_on, topology
from tests.interpolant import pieces_and_euler
from tests.solids import Box

GRIDS, TURNS, CELL = 1000, 200, 2 / 63


def run():
    table([_scan(*case) for case in data.cases([])])
    table([_random_grids()])
    table([_scene(*case) for case in [("flange", 256), ("flange", (256,) * 3), ("terrain", 128)]])
    table([_boxes(bore, sharp) for bore in (0, 0.2) for sharp in (False, True)])


def _scan(name, array, level_at):
    def meshing(rule):
        return lambda repeat: mc.extract(array, level_at(repeat), topology=rule)

    works = {rule: meshing(rule) for rule in ("separate", "trilinear")}
    ms = in_turn(works, repeats=15)
    pieces = {f"Pieces, {rule}": len(topology(work(0))) for rule, work in works.items()}
    return {"Scan": name, **ms, "Ratio": ms["trilinear"] / ms["separate"], **pieces}


def _random_grids():
    """With a border of outside samples, since scikit-image makes no caps."""
    meshers = {
        "separate": lambda grid: mc.extract(grid, 0).faces,
        "trilinear": lambda grid: mc.extract(grid, 0, topology="trilinear").faces,
        "scikit-image": lambda grid: measure.marching_cubes(grid, 0)[1],
    }
    wrong = dict.fromkeys(meshers, 0)
    for seed in range(GRIDS):
        grid = np.pad(np.random.default_rng(seed).uniform(-1, 1, (5, 5, 5)), 1, constant_values=-1)
        expected = pieces_and_euler(grid, 0)
        for name, mesher in meshers.items():
            faces = mesher(grid)
            count = int(faces.max()) + 1
            mesh = mc.Mesh(np.zeros((count, 3)), faces, np.zeros((count, 3)))
            wrong[name] += (len(mesh.split()), count - len(faces) // 2) != expected
    return {"Wrong, of": GRIDS, **wrong}


def _scene(scene, resolution):
    def meshing(sharp):
        return lambda _: mc.extract(scene, resolution=resolution, sharp=sharp)

    works = {"plain": meshing(False), "sharp": meshing(True)}
    ms = in_turn(works, repeats=15)
    plain = len(works["plain"](0).faces)
    tracemalloc.start()
    sizes = {"Faces, plain": plain, "Faces, sharp": len(works["sharp"](0).faces)}
    sizes["Bytes a face"] = tracemalloc.get_traced_memory()[1] // plain
    tracemalloc.stop()
    return {"Scene": f"{scene} {resolution}", **ms, "Ratio": ms["sharp"] / ms["plain"], **sizes}


def _boxes(bore, sharp):
    rows = []
    for turn in range(TURNS if sharp else 20):
        box = Box(turn, bore=bore)
        mesh = mc.extract(box.field, resolution=64, sharp=sharp)
        few = mesh.simplify(tolerance=CELL / 10) if turn < 20 else None
        there, back = distances(box.edge_points(), mesh), box.distances(points_on(mesh))
        rows.append((there.max() / CELL, back.max() / CELL, len(few.faces) if few else 0))
    there, back, faces = np.max(rows, axis=0).tolist()
    name = f"{'drilled' if bore else 'box'}, {'sharp' if sharp else 'plain'}"
    return {"Worst": name, "Edge to mesh": there, "Mesh to solid": back, "Simplified": int(faces)}
