import numpy as np

import mcubes_gpu as mc
from mcubes_gpu.marching_cubes.table import case_table


def test_the_table_has_820_triangles_and_at_most_five_a_case():
    counts = case_table()[:, 0, 3]
    assert (counts.sum(), counts.max(), counts[0], counts[255]) == (820, 5, 0, 0)


def test_the_shaders_count_each_case_as_the_table_does_and_use_its_crossed_edges():
    for case, entry in enumerate(case_table()):
        cell = (case >> np.arange(8) & 1).reshape(2, 2, 2).astype(np.uint8)
        mesh = mc.extract(cell, 0.5)
        assert len(mesh.faces) == entry[0, 3]
        crossed = sum(np.diff(cell.astype(bool), axis=axis).sum() for axis in range(3))
        assert len(np.unique(mesh.faces)) == len(mesh.vertices) == crossed
