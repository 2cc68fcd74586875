"""Images that nibabel or SimpleITK holds in memory, with their geometry."""

from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Error, InputError, cause_of, warn
from mcubes_gpu.geometry import Volume, affine_of
from mcubes_gpu.geometry.volume import library_of

from .options import MULTIVALUED


def image_volume(image: Any) -> Volume:
    try:
        return _from_itk(image) if library_of(image) == "SimpleITK" else _from_nibabel(image)
    except (Error, MemoryError):
        raise
    except Exception as error:  # its file is gone, say
        raise InputError(f"Cannot read this {type(image).__name__}. {cause_of(error)}") from error


def _from_nibabel(image: Any) -> Volume:
    from nibabel.arrayproxy import ArrayProxy

    from . import nifti

    if not hasattr(image, "affine"):
        raise InputError(f"A {type(image).__name__} is not a volume.")
    data, header, scaling = image.dataobj, image.header, {}
    if type(data) is ArrayProxy:  # unscaled samples are smaller and keep labels exact
        proxy: Any = data
        data, scaling = proxy.get_unscaled(), {"scale": proxy.slope, "offset": proxy.inter}
    data = np.asanyarray(data)
    components = len(data.dtype.names or ()) or int(np.prod(data.shape[4:]))
    data = _first_volume(data, components, "nibabel.four_to_three(image)[N]")
    affine = header.get_best_affine() if image.affine is None else image.affine
    if not hasattr(header, "get_base_affine") or np.allclose(affine, header.get_base_affine()):
        nifti.warn_if_unplaced(header, "This image")
    return Volume(data, affine=affine, space="RAS", unit=nifti.unit_of(header), **scaling)


def _from_itk(image: Any) -> Volume:
    import SimpleITK

    itk: Any = SimpleITK
    components = image.GetNumberOfComponentsPerPixel()
    data = _first_volume(itk.GetArrayFromImage(image).T, components, "image[:, :, :, N]")
    directions = np.reshape(image.GetDirection(), (image.GetDimension(), -1))
    steps = (directions * image.GetSpacing()).T[:3, :3]
    return Volume(data, affine=affine_of(steps, image.GetOrigin()[:3]), space="LPS", unit="mm")


def _first_volume(data: Array, components: int, another: str) -> Array:
    if components > 1:
        raise InputError(f"This image is no volume: {MULTIVALUED.format(components)}.")
    if data.ndim < 3:
        raise InputError(f"This image is {data.ndim}D, and a volume is 3D.")
    if data.ndim > 3 and data.shape[3] > 1:
        warn(f"This image holds {data.shape[3]} volumes, and the first is used. Pass {another}.")
    while data.ndim > 3:
        data = data[..., 0]
    return data
