"""Meshes, volumes and grids, with their colours, as plain NumPy values with no OpenGL."""

from mcubes_gpu.geometry.atoms import Atoms
from mcubes_gpu.geometry.colors import (
    DEFAULT_COLOR,
    DEFAULT_COLORMAP,
    Color,
    ColorScale,
    color_of,
    hex_color,
    maps_everything,
    nth_color,
)
from mcubes_gpu.geometry.grid import Bounds, Grid, Resolution, affine_of, bounding_corners, triple
from mcubes_gpu.geometry.mesh import Mesh, area_and_volume, extent_of, lengths
from mcubes_gpu.geometry.renumbering import take
from mcubes_gpu.geometry.segments import Segment, labels_in
from mcubes_gpu.geometry.shading import has_vertex_colors, hides_color, is_painted, scale_of
from mcubes_gpu.geometry.volume import Volume, grid_of, is_scaled, real_values, with_data
