"""The building blocks beside their rivals, in ms"""

import numpy as np
from scipy import ndimage, sparse

from mcubes_gpu import parallel
from mcubes_gpu.gl import headless
from tests.benchmarks import compactors
from tests.benchmarks.measure import in_turn, table
from tests.surfaces import open_surface

rng = np.random.default_rng(0)


def run():
    shares = (0.001, 0.002, 0.01, 0.1, 0.5, 1)
    table([_compaction(side, share) for side in (2048, 4096) for share in shares])
    with headless() as device:
        table([_blur(device, sigma) for sigma in (1, 4, 16)])
    table([_product(banded, vectors) for banded in (True, False) for vectors in (1, 4)])


def _compaction(side, share):
    mask = rng.random((side, side)) < share
    ways = {
        "Pyramid": parallel.compact,
        "Prefix sum": compactors.prefix_sum,
        "Points": compactors.points,
        "argwhere": np.argwhere,
    }
    for compact in ways.values():
        assert np.array_equal(compact(mask), np.argwhere(mask))
    ms = in_turn({name: lambda _, way=way: way(mask) for name, way in ways.items()}, repeats=5)
    return {"Mask": f"{side}²", "Selected": f"{100 * share:g}%", **ms}


def _blur(device, sigma):
    array = rng.random((256,) * 3, np.float32)
    with open_surface(device, array, level=0.5, blur=sigma) as surface:

        def ours(_):
            surface.samples.invalidate()
            surface.evaluate()
            device.ctx.finish()

        def theirs(_):
            ndimage.gaussian_filter(array, sigma, mode="nearest")

        ms = in_turn({"Upload and blur": ours, "SciPy": theirs}, repeats=5)
    return {"Sigma, on 256³": sigma, **ms}


def _product(banded, vectors, size=1 << 20, per_row=8):
    rows = np.repeat(np.arange(size), per_row)
    columns = (rows + rng.integers(0, 1000 if banded else size, len(rows))) % size
    matrix = sparse.csr_array((rng.random(len(rows), np.float32), (rows, columns)), (size, size))
    ours = parallel.SparseMatrix(matrix.data, matrix.indices, matrix.indptr, matrix.shape)
    x = rng.random((size, vectors), np.float32).squeeze()
    ms = in_turn({"SparseMatrix": lambda _: ours @ x, "SciPy": lambda _: matrix @ x})
    kind = "banded" if banded else "scattered"
    return {
        "A million rows of 8": kind,
        "Vectors": vectors,
        **ms,
        "Ratio": ms["SparseMatrix"] / ms["SciPy"],
    }
