"""VTK's image data, as XML (.vti) or in the legacy format (.vtk). VTK itself is an extra."""

import contextlib
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import Volume, affine_of, missing_extra
from mcubes_gpu.formats.volumes.blocks import check_claim
from mcubes_gpu.formats.volumes.options import COLOUR, ReadOptions

_one_at_a_time = threading.Lock()  # VTK has one log for the whole process


def read(path: Path, options: ReadOptions) -> Volume:
    try:
        from vtkmodules.util.numpy_support import vtk_to_numpy
    except ImportError:
        raise missing_extra("VTK", "vtk") from None

    image = _image(path)
    directions = np.reshape(image.GetDirectionMatrix().GetData(), (3, 3)).T
    steps = directions * np.c_[list(image.GetSpacing())]
    first, shape = np.array(image.GetExtent()[::2], float), np.array(image.GetDimensions())
    arrays = image.GetPointData()
    if not arrays.GetNumberOfArrays():  # then the samples are the cells' centres
        arrays, first, shape = image.GetCellData(), first + 0.5, shape - 1
    array = arrays.GetScalars()
    if array is None or options.series is not None:
        every = filter(None, map(arrays.GetArray, range(arrays.GetNumberOfArrays())))
        array = options.one_series({one.GetName(): one for one in every}, "arrays")
    if array.GetNumberOfComponents() > 1:
        raise ValueError(COLOUR.format(array.GetNumberOfComponents()))
    convert: Any = vtk_to_numpy
    data = convert(array).reshape(shape, order="F")
    return options.volume(data, affine_of(steps, image.GetOrigin() + first @ steps))


def _image(path: Path) -> Any:
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
    from vtkmodules.vtkIOLegacy import vtkStructuredPointsReader
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    reader: Any = vtkXMLImageDataReader()
    if path.suffix.lower() == ".vtk":
        reader = vtkStructuredPointsReader()
        reader.ReadAllScalarsOn()
    reader.SetFileName(str(path))
    with _complaints_raised():
        reader.UpdateInformation()
    extent = np.array(reader.GetOutputInformation(0).Get(Pipeline.WHOLE_EXTENT()))
    check_claim((extent[1::2] - extent[::2] + 1).tolist(), np.dtype(np.uint8))
    with _complaints_raised():
        reader.Update()
    return reader.GetOutput()


@contextlib.contextmanager
def _complaints_raised() -> Iterator[None]:
    """VTK only logs that a file is cut short, and hands back whatever was in memory."""
    from vtkmodules.vtkCommonCore import vtkLogger, vtkOutputWindow, vtkStringOutputWindow

    with _one_at_a_time:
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
        raise ValueError(f"it is cut short, damaged or not image data ({complaint[1].strip()})")
