"""Plain values, and what every layer needs: errors, warnings, progress and files. No OpenGL here.

The functions that work on a `Box`, a `Mesh` or a `Volume` are in that type's own module.
"""

from mcubes_gpu.core.arrays import Array, Floats, Indices, Mask, as_array, finite_array
from mcubes_gpu.core.box import Box
from mcubes_gpu.core.errors import (
    Error,
    InputError,
    NoDisplayError,
    TooLargeError,
    byte_size,
    cause_of,
    check_memory,
    coordinates,
    dimensions,
    finite,
    missing_extra,
    one_of,
    printable,
    suggestion,
    whole,
)
from mcubes_gpu.core.files import check_destination, make_folder, protect, replacing, unused
from mcubes_gpu.core.grid import MAX_GRID_SIDE, Grid, affine_of, bounding_corners, triple
from mcubes_gpu.core.mesh import Mesh
from mcubes_gpu.core.notices import quietly, some_of, warn, warned_to
from mcubes_gpu.core.progress import bar, reported_to, track
from mcubes_gpu.core.resources import SCENES, SHADERS, built_in_scenes
from mcubes_gpu.core.volume import Volume
