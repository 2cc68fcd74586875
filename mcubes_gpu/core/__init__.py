"""Errors, warnings, progress, safe file writing, threads and index boxes, for every layer."""

from mcubes_gpu.core.arrays import (
    Array,
    Faces,
    Floats,
    Indices,
    Mask,
    as_array,
    clamp32,
    finite_array,
)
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
    decimals_for,
    dimensions,
    finite,
    import_extra,
    missing_extra,
    one_of,
    printable,
    suggestion,
    whole,
)
from mcubes_gpu.core.files import check_destination, make_folder, protect, replacing, unused
from mcubes_gpu.core.notices import quietly, some_of, warn, warned_to
from mcubes_gpu.core.progress import reported_to, track
from mcubes_gpu.core.resources import SCENES, SHADERS, built_in_scenes
from mcubes_gpu.core.tensors import on_host
