"""Distances between meshes, and their topology, by VTK and SciPy."""

import numpy as np
from scipy.sparse import coo_array, csgraph

from tests.oracle import face_normals

SPREAD = 20_000


def poly_data(mesh):
    from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
    from vtkmodules.vtkCommonCore import vtkPoints
    from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData

    data, points, cells = vtkPolyData(), vtkPoints(), vtkCellArray()
    points.SetData(numpy_to_vtk(mesh.vertices.astype(np.float64), deep=True))
    cells.SetData(3, numpy_to_vtkIdTypeArray(mesh.faces.astype(np.int64).ravel(), deep=True))
    data.SetPoints(points)
    data.SetPolys(cells)
    return data


def distances(points, mesh):
    from vtkmodules.vtkCommonCore import reference
    from vtkmodules.vtkCommonDataModel import vtkGenericCell, vtkStaticCellLocator

    locator = vtkStaticCellLocator()
    locator.SetDataSet(poly_data(mesh))
    locator.BuildLocator()
    outputs = ([0.0] * 3, vtkGenericCell(), reference(0), reference(0), squared := reference(0.0))
    return np.sqrt(
        [locator.FindClosestPoint(p, *outputs) or squared.get() for p in points.tolist()]
    )


def points_on(mesh):
    """Each face's middle and those of its sides, and then `SPREAD` more, evenly by area."""
    rng, corners = np.random.default_rng(0), mesh.vertices.astype(np.float64)[mesh.faces]
    areas = np.linalg.norm(face_normals(mesh), axis=1)
    chosen = corners[rng.choice(len(areas), SPREAD, p=areas / areas.sum())]
    spread = np.einsum("ij,ijk->ik", rng.dirichlet([1, 1, 1], SPREAD), chosen)
    sides = (corners + np.roll(corners, 1, axis=1)).reshape(-1, 3) / 2
    return np.concatenate([corners.mean(axis=1), sides, spread])


def topology(mesh):
    """For each piece, its Euler characteristic and its number of borders. It must be a manifold."""
    count, faces = len(mesh.vertices), mesh.faces.astype(np.int64)
    tails, heads = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    sides = tails * count + heads
    order = np.argsort(sides)
    assert (np.diff(sides[order]) > 0).all()
    corners = np.sort(faces)
    assert np.diff(corners[np.lexsort(corners.T)], axis=0).any(axis=1).all()  # no repeated face
    opposite = order[np.searchsorted(sides[order], heads * count + tails) % len(sides)]
    inner = sides[opposite] == heads * count + tails
    following = opposite - opposite % 3 + (opposite + 1) % 3
    assert _components(len(sides), np.flatnonzero(inner), following[inner]).max() + 1 == count

    pieces = _components(count, tails, heads)
    euler = np.bincount(pieces) + np.bincount(pieces[tails], np.where(inner, -1 / 6, -2 / 3))
    loops = _components(count, tails[~inner], heads[~inner])[tails[~inner]]
    firsts = tails[~inner][np.unique(loops, return_index=True)[1]]
    borders = np.bincount(pieces[firsts], minlength=len(euler))
    return sorted(zip(euler.round().astype(int).tolist(), borders.tolist(), strict=True))


def _components(count, starts, ends):
    graph = coo_array((np.ones(len(starts)), (starts, ends)), shape=(count, count))
    return csgraph.connected_components(graph, directed=False)[1]
