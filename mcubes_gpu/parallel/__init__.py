"""Data-parallel building blocks.

All but `HistoPyramid` take and give NumPy arrays, and work in the library's own context.
"""

from mcubes_gpu.parallel.compaction import bins, compact, expand
from mcubes_gpu.parallel.histopyramid import HistoPyramid
from mcubes_gpu.parallel.scan import scan_rows
from mcubes_gpu.parallel.sparse import SparseMatrix
from mcubes_gpu.parallel.spatial import regions

__all__ = ["HistoPyramid", "SparseMatrix", "bins", "compact", "expand", "regions", "scan_rows"]
