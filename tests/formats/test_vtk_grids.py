"""VTK's and PyVista's grids, in files and in memory."""

import numpy as np
import pytest
import pyvista
from vtkmodules.vtkCommonDataModel import vtkRectilinearGrid

import mcubes_gpu as mc
from tests.formats.shapes import assert_ellipsoid, ellipsoid

PLACE = {"centre": (10, 1, 20), "radii": (7, 6, 14)}
AXES = np.geomspace(1, 21, 40) - 1, np.linspace(10, -10, 24), 3 * np.linspace(1, 4, 30) ** 2 - 3


def rectilinear(of_cells=False):
    grid = pyvista.RectilinearGrid(*AXES)
    places = [(at[1:] + at[:-1]) / 2 for at in AXES] if of_cells else AXES
    (grid.cell_data if of_cells else grid.point_data)["q"] = ellipsoid(*places, **PLACE).ravel()
    return grid


def as_given(grid, how):
    if how == "pyvista":
        return grid
    if how == "vtk":
        (plain := vtkRectilinearGrid()).DeepCopy(grid)
        return plain
    grid.save(name := f"a.{how.split()[0]}", binary="text" not in how)
    return name


@pytest.mark.parametrize("of_cells", [False, True])
@pytest.mark.parametrize("how", ["pyvista", "vtk", "vtr", "vtk binary", "vtk text"])
def test_a_rectilinear_grid_keeps_its_coordinates(how, of_cells):
    assert_ellipsoid(as_given(rectilinear(of_cells), how), **PLACE)


def image():
    grid = pyvista.ImageData(dimensions=(28, 24, 16))
    grid["q"] = ellipsoid().ravel() - 5
    return grid


def test_an_image_in_memory_keeps_its_geometry_and_can_be_cropped():
    grid = image()
    grid.spacing, grid.origin = (1, 2, 3), (5, 0, 0)
    grid.SetDirectionMatrix(0, -1, 0, 1, 0, 0, 0, 0, 1)
    assert_ellipsoid(grid, -5, (-17, 15, 21), (14, 10, 12))
    assert_ellipsoid(mc.Volume(grid).crop((-35, 2, 0), 99), -5, (-17, 15, 21), (14, 10, 12))
    with pytest.raises(mc.Error, match="would lose"):
        mc.Volume(grid, spacing=2)


@pytest.mark.parametrize("how", ["pyvista", "vti", "vtk binary"])
@pytest.mark.parametrize("mark", ["points", "cells", "valid"])
def test_hidden_samples_are_missing(mark, how):
    grid = image()
    is_hidden = grid["q"] < -5.7
    if mark == "cells":
        grid.point_data["out"] = is_hidden
        hidden = grid.point_data_to_cell_data()["out"] > 0
        grid.cell_data["vtkGhostType"] = np.uint8(32) * hidden
        del grid.point_data["out"]
    elif mark == "points":
        grid.point_data["vtkGhostType"] = np.uint8(2) * is_hidden
    else:
        grid.point_data["vtkValidPointMask"] = (~is_hidden).astype("i1")
    grid["q"][is_hidden] = 0
    assert_ellipsoid(as_given(grid, how), -5)


def test_a_hidden_cell_among_visible_ones_is_told_of():
    grid = image()
    grid.cell_data["vtkGhostType"] = np.uint8(32) * (np.arange(grid.n_cells) == 4000)
    with pytest.warns(UserWarning, match="1 hidden cells are meshed"):
        mc.extract(grid, -5)


def test_other_grids_are_told_what_to_do(refused):
    curved = image().cast_to_structured_grid()
    for how in ("vts", "vtk binary"):
        refused(as_given(curved, how), "neither image data nor a rectilinear grid. Resample")
    for other in (curved, pyvista.Sphere()):
        with pytest.raises(mc.Error, match="neither image data"):
            mc.extract(other)
    with pytest.raises(mc.Error, match="holds no arrays"):
        mc.extract(pyvista.ImageData(dimensions=(3, 3, 3)))
    grid = image()
    grid["other"] = grid["q"]
    grid.set_active_scalars(None)
    with pytest.raises(mc.Error, match=r"active scalars\. It has: q, other"):
        mc.extract(grid)


def test_pyvistas_active_scalars_may_be_those_of_the_cells():
    grid = rectilinear(of_cells=True)
    grid.point_data["other"] = np.zeros(grid.n_points)
    grid.set_active_scalars("q")
    assert_ellipsoid(grid, **PLACE)
