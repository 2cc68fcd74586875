"""Exporting, as a whole process, and the memory that writing takes"""

import tempfile
import tracemalloc
from pathlib import Path

import mcubes_gpu as mc
from tests.benchmarks.measure import in_turn, process, table
from tests.scans import VOLUMES

VTK_SCRIPT = """
import sys, nrrd
from vtkmodules.util.numpy_support import numpy_to_vtk
from vtkmodules.vtkCommonCore import vtkSMPTools
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D
from vtkmodules.vtkIOPLY import vtkPLYWriter
vtkSMPTools.SetBackend("STDThread")
data = nrrd.read(sys.argv[1])[0]
image, mesher, writer = vtkImageData(), vtkFlyingEdges3D(), vtkPLYWriter()
image.SetDimensions(data.shape)
image.GetPointData().SetScalars(numpy_to_vtk(data.ravel("F")))
mesher.SetInputData(image)
mesher.SetValue(0, 40.5)
writer.SetInputConnection(mesher.GetOutputPort())
writer.SetFileName(sys.argv[2])
writer.Write()
"""


def run():
    with tempfile.TemporaryDirectory() as folder:
        if (bonsai := VOLUMES / "bonsai.nrrd").exists():
            _whole_process(bonsai, Path(folder, "bonsai.ply"))
        mesh = mc.extract("gyroid", resolution=360)
        table([_writing(mesh, Path(folder, f"gyroid{suffix}")) for suffix in (".stl", ".ply")])


def _whole_process(source, output):
    commands = {
        "mcubes-gpu export": ["-m", "mcubes_gpu", "export", source, "--level", 40.5, "-o", output],
        "pynrrd, Flying Edges and vtkPLYWriter": ["-c", VTK_SCRIPT, source, output],
    }
    ms = in_turn({name: lambda _, words=words: process(*words) for name, words in commands.items()})
    table([{"bonsai.nrrd to PLY": n, "ms": ms[n], "Peak MB": process(*commands[n])} for n in ms])


def _writing(mesh, path):
    ms = in_turn({"save": lambda _: mesh.save(path)}, repeats=3)["save"]
    tracemalloc.start()
    mesh.save(path)
    extra = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = mesh.vertices.nbytes + mesh.normals.nbytes + mesh.faces.nbytes
    facts = {"Triangles": len(mesh.faces), "ms": ms, "Mesh MB": size / 1e6, "Extra MB": extra / 1e6}
    return {"Format": path.suffix, **facts}
