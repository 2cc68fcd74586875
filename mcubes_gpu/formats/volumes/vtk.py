"""VTK's image data, as XML (.vti) or in the legacy format (.vtk). VTK itself is an extra."""

import contextlib
import re
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mcubes_gpu.core import import_extra
from mcubes_gpu.geometry import Volume, affine_of

from .blocks import check_claim
from .choices import Choice
from .options import ReadOptions

_log_lock = threading.Lock()  # VTK has one log for the whole process


def read(path: Path, options: ReadOptions) -> Volume:
    vtk_to_numpy = import_extra("vtkmodules.util.numpy_support", "VTK", "vtk").vtk_to_numpy
    image = _image(path)
    directions = np.reshape(image.GetDirectionMatrix().GetData(), (3, 3)).T
    steps = directions * np.c_[list(image.GetSpacing())]
    first, shape = np.array(image.GetExtent()[::2], float), np.array(image.GetDimensions())
    array, of_cells = _chosen_array(image, options)
    if of_cells:  # then the samples are the cells' centres
        first, shape = first + 0.5, np.maximum(shape - 1, 1)
    values = vtk_to_numpy(array).reshape(-1, count := array.GetNumberOfComponents())
    data = values[:, options.component(count)].reshape(shape, order="F")
    return options.volume(data, affine_of(steps, image.GetOrigin() + first @ steps))


def _chosen_array(image: Any, options: ReadOptions) -> tuple[Any, bool]:
    """Return the array, and whether it is cell data. The default is the active or only scalars."""
    arrays, choices, defaults = list[tuple[Any, bool]](), list[Choice](), []
    for place, held in (("point", image.GetPointData()), ("cell", image.GetCellData())):
        scalars, active = list[int](), list[int]()
        for index in range(held.GetNumberOfArrays()):
            if (array := held.GetArray(index)) is None or array.GetName() == "vtkGhostType":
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
    return arrays[options.series_index(choices, "arrays", next(iter(defaults), None))]


def _image(path: Path) -> Any:
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline
    from vtkmodules.vtkIOLegacy import vtkStructuredPointsReader
    from vtkmodules.vtkIOXML import vtkXMLImageDataReader

    reader: Any = vtkXMLImageDataReader()
    if path.suffix.lower() == ".vtk":
        reader = vtkStructuredPointsReader()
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
        raise ValueError(f"it is cut short, damaged or not image data ({complaint[1].strip()})")
