"""VTK's files of image data and rectilinear grids, XML or legacy. VTK itself is an extra."""

import contextlib
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import import_extra
from mcubes_gpu.formats.volumes.blocks import check_claim
from mcubes_gpu.formats.volumes.options import ReadOptions
from mcubes_gpu.geometry import Volume

from .grids import NOT_A_GRID, volume_of

_log_lock = threading.Lock()  # VTK has one log for the whole process


def read(path: Path, options: ReadOptions) -> Volume:
    import_extra("vtkmodules.util.numpy_support", "VTK", "vtk")
    return volume_of(_grid(path), options)


def _grid(path: Path) -> Any:
    from vtkmodules import vtkIOLegacy, vtkIOXML
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

    with path.open("rb") as file:
        stated = re.search(
            rb"(?:^\s*DATASET\s+|<VTKFile[^>]*\stype=.)(\w+)", file.read(4096), re.I | re.M
        )
    kind = stated[1].upper().replace(b"_", b"") if stated else b"IMAGEDATA"
    if kind not in (b"IMAGEDATA", b"STRUCTUREDPOINTS", b"RECTILINEARGRID"):
        raise ValueError(NOT_A_GRID)
    if kind == b"RECTILINEARGRID":
        xml, legacy = "vtkXMLRectilinearGridReader", "vtkRectilinearGridReader"
    else:
        xml, legacy = "vtkXMLImageDataReader", "vtkStructuredPointsReader"
    if path.suffix.lower() != ".vtk":
        reader = getattr(vtkIOXML, xml)()
    else:
        reader = getattr(vtkIOLegacy, legacy)()
        reader.ReadAllScalarsOn()
        reader.ReadAllVectorsOn()
        reader.ReadAllFieldsOn()
    reader.SetFileName(str(path))
    with _raising_logged_errors():
        reader.UpdateInformation()
    extent = np.array(reader.GetOutputInformation(0).Get(Pipeline.WHOLE_EXTENT()))
    check_claim((extent[1::2] - extent[::2] + 1).tolist(), np.dtype(np.uint8))
    with _raising_logged_errors():
        reader.Update()
    return reader.GetOutput()


@contextlib.contextmanager
def _raising_logged_errors() -> Iterator[None]:
    """Raise the errors that VTK only logs. For a truncated file it returns arbitrary memory."""
    from vtkmodules.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkStringOutputWindow

    with _log_lock:
        log, usual = vtkStringOutputWindow(), vtkOutputWindow.GetInstance()
        verbosity = vtkLogger.GetCurrentVerbosityCutoff()
        vtkOutputWindow.SetInstance(log)
        vtkLogger.SetStderrVerbosity(vtkLogger.VERBOSITY_OFF)
        try:
            yield
        finally:
            vtkLogger.SetStderrVerbosity(verbosity)
            vtkOutputWindow.SetInstance(usual)
    if complaint := re.search(r", line \d+\s+(?:vtk\w+ \(\w+\): )?(.+)", log.GetOutput()):
        raise ValueError(f"it is cut short or damaged ({complaint[1].strip()})")
