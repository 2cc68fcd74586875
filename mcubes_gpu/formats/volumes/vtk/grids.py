"""VTK's image data and rectilinear grids as volumes, with their hidden samples missing."""

from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Mask, dimensions, import_extra, warn
from mcubes_gpu.formats.volumes.choices import Choice
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Volume, affine_of

NOT_A_GRID = (
    "it is neither image data nor a rectilinear grid. Resample it to an image, as ParaView's "
    "Resample To Image does"
)
_HIDDEN_POINT, _HIDDEN_CELL = 2, 32  # bits of vtkGhostType
_GHOSTS, _VALID = "vtkGhostType", "vtkValidPointMask"


def volume_of(grid: Any, options: ReadOptions) -> Volume:
    if not (grid.IsA("vtkImageData") or grid.IsA("vtkRectilinearGrid")):
        raise ValueError(NOT_A_GRID)
    array, of_cells = _chosen_array(grid, options)
    shape = np.maximum(np.subtract(grid.GetDimensions(), of_cells), 1)
    values = _as_numpy(array).reshape(-1, count := array.GetNumberOfComponents())
    if len(values) != shape.prod():
        raise ValueError(f"it has {len(values):,} values for {dimensions(shape)} samples")
    data = values[:, options.component(count)].reshape(shape, order="F")
    if min(shape) > 1 and (hidden := _hidden(grid, of_cells)).any():
        data = np.where(hidden, np.nan, data.astype(np.result_type(data.dtype, np.float32)))
    return options.volume(data, **_placement(grid, of_cells))


def _placement(grid: Any, of_cells: bool) -> dict[str, Any]:
    """Place the samples. Cell data are at the cells' centres."""
    if grid.IsA("vtkRectilinearGrid"):
        ends = map(
            _as_numpy, (grid.GetXCoordinates(), grid.GetYCoordinates(), grid.GetZCoordinates())
        )
        return {"coordinates": [(at[:-1] + at[1:]) / 2 if of_cells else at for at in ends]}
    directions = np.reshape(grid.GetDirectionMatrix().GetData(), (3, 3)).T
    steps = directions * np.c_[list(grid.GetSpacing())]
    first = np.add(grid.GetExtent()[::2], 0.5 if of_cells else 0.0)
    return {"affine": affine_of(steps, grid.GetOrigin() + first @ steps)}


def _hidden(grid: Any, of_cells: bool) -> Mask:
    """Mark the samples that VTK hides, or that a probe or a resampling found no value for."""
    shape = np.array(grid.GetDimensions())
    points, cells = np.zeros(shape, bool, "F"), np.zeros(shape - 1, bool, "F")
    for marked, held, bit in (
        (points, grid.GetPointData(), _HIDDEN_POINT),
        (cells, grid.GetCellData(), _HIDDEN_CELL),
    ):
        if (ghosts := held.GetArray(_GHOSTS)) is not None:
            marked |= (_as_numpy(ghosts) & bit).astype(bool).reshape(marked.shape, order="F")
    if (valid := grid.GetPointData().GetArray(_VALID)) is not None:
        points |= (_as_numpy(valid) == 0).reshape(shape, order="F")
    if not (points.any() or cells.any()):
        return cells if of_cells else points
    if of_cells:
        return np.asarray(cells | _any_corner(points))
    points |= ~_any_corner(np.pad(~cells, 1))  # those that no visible cell has
    if shown := np.count_nonzero(cells & ~_any_corner(points)):
        warn(f"{shown:,} hidden cells are meshed all the same, as visible ones share their points.")
    return points


def _any_corner(marks: Mask) -> Mask:
    for axis in range(3):
        marks = np.delete(marks, 0, axis) | np.delete(marks, -1, axis)
    return marks


def _as_numpy(array: Any) -> Array:
    support = import_extra("vtkmodules.util.numpy_support", "VTK", "vtk")
    return np.asarray(support.vtk_to_numpy(array))


def _chosen_array(image: Any, options: ReadOptions) -> tuple[Any, bool]:
    """Return the array, and whether it is cell data. The default is the active or only scalars."""
    arrays, choices, defaults = list[tuple[Any, bool]](), list[Choice](), []
    for place, held in (("point", image.GetPointData()), ("cell", image.GetCellData())):
        scalars, active = list[int](), list[int]()
        for index in range(held.GetNumberOfArrays()):
            if (array := held.GetArray(index)) is None or array.GetName() in (_GHOSTS, _VALID):
                continue
            name, count = str(array.GetName()), array.GetNumberOfComponents()
            if count == 1:
                is_active = held.IsArrayAnAttribute(index) == held.SCALARS
                (active if is_active else scalars).append(len(arrays))
            about = f"{place} data" + (f" of {count} components" if count > 1 else "")
            taken = any(other.name == name for other in choices)
            choices.append(Choice(f"{place}/{name}" if taken else name, about))
            arrays.append((array, place == "cell"))
        if usual := active or scalars:
            defaults.append(None if usual[1:] else usual[0])
    # VTK has active scalars of both kinds, and PyVista knows which were chosen last.
    latest = getattr(image, "active_scalars_info", None)
    if latest and latest.association.name == "CELL":
        defaults.reverse()
    return arrays[options.series_index(choices, "arrays", next(iter(defaults), None))]
