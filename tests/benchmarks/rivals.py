"""The peers, each at its best. A rival takes an array, and gives a function from level to count."""

import importlib.util


def flying_edges(data):
    from vtkmodules.util.numpy_support import numpy_to_vtk
    from vtkmodules.vtkCommonCore import vtkSMPTools
    from vtkmodules.vtkCommonDataModel import vtkImageData
    from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D

    vtkSMPTools.SetBackend("STDThread")
    in_memory_order = data if data.flags.f_contiguous else data.T
    image = vtkImageData()
    image.SetDimensions(in_memory_order.shape)
    image.GetPointData().SetScalars(numpy_to_vtk(in_memory_order.ravel(order="F")))
    mesher = vtkFlyingEdges3D()
    mesher.SetInputData(image)
    mesher.ComputeNormalsOn()
    mesher.ComputeScalarsOff()

    def vertices(level):
        mesher.SetValue(0, level)
        mesher.Modified()
        mesher.Update()
        return mesher.GetOutput().GetNumberOfPoints()

    return vertices


def scikit_image(data):
    from skimage.measure import marching_cubes

    # Lewiner's method, the default, adds vertices inside cells, so its count could not be checked.
    in_memory_order = data.T if data.flags.f_contiguous else data
    return lambda level: len(marching_cubes(in_memory_order, level, method="lorensen")[0])


def pymcubes(data):
    """It makes no normals."""
    import mcubes

    in_memory_order = data.T if data.flags.f_contiguous else data
    return lambda level: len(mcubes.marching_cubes(in_memory_order, level)[0])


def installed():
    known = {
        "Flying Edges": ("vtkmodules", flying_edges),
        "scikit-image": ("skimage", scikit_image),
        "PyMCubes": ("mcubes", pymcubes),
    }
    return {
        name: rival for name, (module, rival) in known.items() if importlib.util.find_spec(module)
    }
