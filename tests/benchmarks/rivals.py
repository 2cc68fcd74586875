"""The peers, each at its best.

A rival takes an array, and gives a function from a level to the number of vertices and the bytes
that its own mesh takes.
"""

import importlib.util


def measured(vertices, *others):
    return len(vertices), sum(array.nbytes for array in (vertices, *others))


def ours(data):
    import mcubes_gpu as mc

    def mesh(level):
        made = mc.extract(data, level)
        return measured(made.vertices, made.normals, made.faces)

    return mesh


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

    def mesh(level):
        mesher.SetValue(0, level)
        mesher.Modified()
        mesher.Update()
        output = mesher.GetOutput()
        return output.GetNumberOfPoints(), 1024 * output.GetActualMemorySize()

    return mesh


def scikit_image(data):
    from skimage.measure import marching_cubes

    # Lewiner's method, the default, adds vertices inside cells, so its count could not be checked.
    in_memory_order = data.T if data.flags.f_contiguous else data
    return lambda level: measured(*marching_cubes(in_memory_order, level, method="lorensen"))


def pymcubes(data):
    """It makes no normals."""
    import mcubes

    in_memory_order = data.T if data.flags.f_contiguous else data
    return lambda level: measured(*mcubes.marching_cubes(in_memory_order, level))


def installed():
    known = {
        "Flying Edges": ("vtkmodules", flying_edges),
        "scikit-image": ("skimage", scikit_image),
        "PyMCubes": ("mcubes", pymcubes),
    }
    return {
        name: rival for name, (module, rival) in known.items() if importlib.util.find_spec(module)
    }
