"""Volumes that another library holds, with their geometry."""

from typing import Any

import numpy as np

from mcubes_gpu.core import Array, Error, InputError, cause_of, warn
from mcubes_gpu.geometry import Volume, affine_of
from mcubes_gpu.geometry.libraries import library_of

from .choices import UnchosenError
from .options import MULTIVALUED, ReadOptions
from .vtk.grids import volume_of


def image_volume(image: Any, values_only: bool = False) -> Volume | None:
    """Return a volume with the object's own geometry, or None if it is only a bare array.

    With `values_only`, a labelled array's names and coordinates are left out.
    """
    kind, library, options = type(image).__name__, library_of(image), ReadOptions()
    try:
        if library in ("nibabel", "SimpleITK"):
            return _from_itk(image) if library == "SimpleITK" else _from_nibabel(image)
        if library == "VTK":
            return volume_of(image, options)
        volume = _labelled(image, options, values_only)
    except UnchosenError as error:
        how = "Make an array of one component the active scalars. " if library == "VTK" else ""
        raise InputError(
            f"This {kind} holds several volumes, so select one first. {how}It has: {error.listing}."
        ) from None
    except (Error, MemoryError):
        raise
    except ValueError as error:
        raise InputError(f"This {kind} is no volume: {error}.") from error
    except Exception as error:  # its file is gone, say
        raise InputError(f"Cannot read this {kind}. {cause_of(error)}") from error
    if (count := options.facts.timepoints) > 1:
        warn(f"This {kind} holds {count} volumes, and the first is used. Select one to choose.")
    return volume


def _labelled(given: Any, options: ReadOptions, values_only: bool) -> Volume | None:
    from .hdf5 import of_dataset
    from .labelled import chosen_array, is_bare, labelled_volume, unplaced
    from .labelled.objects import of_netcdf4, of_xarray
    from .zarr.arrays import of_array

    adapters = {"xarray": of_xarray, "h5py": of_dataset, "netCDF4": of_netcdf4, "zarr": of_array}
    if hasattr(given, "data_vars"):  # xarray's Dataset
        variables = [of_xarray(one) for one in given.data_vars.values() if one.ndim >= 3]
        array = chosen_array(variables, options, "3D variables")
    else:
        array = adapters[str(library_of(given))](given)
    array = unplaced(array) if values_only else array
    return None if is_bare(array) else labelled_volume(array, options, array.name)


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
