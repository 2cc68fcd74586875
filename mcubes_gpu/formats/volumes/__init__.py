"""Reading volumes. Each module has `read(path, options) -> Volume`.

A reader says what is wrong in a `ValueError`, and `read_volume` adds the file's name.
"""

import dataclasses
import importlib
import re
from pathlib import Path

from mcubes_gpu.core import InputError
from mcubes_gpu.formats.failures import reason_for
from mcubes_gpu.geometry import Volume

from .choices import UnchosenError
from .options import ReadOptions

SLICE_SUFFIXES = (".tif", ".tiff", ".png", ".jpg", ".jpeg", ".bmp", ".pgm")
_MESH_SUFFIXES = (".stl", ".obj", ".glb", ".gltf", ".3mf", ".off", ".vtp", ".fbx")
ZARR_MARKS = ("zarr.json", ".zarray", ".zgroup")
_READERS = {
    "nifti": ("NIfTI or Analyze", ".nii .hdr .img"),
    "nrrd": ("NRRD", ".nrrd .nhdr"),
    "mrc": ("MRC", ".mrc .map .ccp4 .rec"),
    "dicom": ("DICOM", ".dcm .dicom .ima"),
    "tiff": ("TIFF", ".tif .tiff .companion.ome"),
    "metaimage": ("MetaImage", ".mha .mhd"),
    "cube": ("a Gaussian cube", ".cube .cub"),
    "vasp": ("VASP data", ""),
    "opendx": ("OpenDX", ".dx"),
    "arrays": ("NumPy data", ".npy .npz"),
    "raw": ("raw samples", ".raw"),
    "vtk": ("VTK data", ".vti .vtr .vtk .vts .vtu"),  # the last two are refused with advice
    "hdf5": ("HDF5", ".h5 .hdf5 .hdf .he5"),
    "netcdf": ("netCDF", ".nc .nc4 .cdf .netcdf"),
    "zarr": ("Zarr", ".zarr"),
    "slices": ("a folder of slices", ""),
}
_MAY_BE_COMPRESSED = ("nifti", "mrc", "cube", "opendx")
# VASP's files have no extension, and are known by their names.
VASP_NAME = re.compile(r"CHGCAR|PARCHG|AECCAR|LOCPOT|ELFCAR|\bCHG(DIFF|_|\b)", re.IGNORECASE)


def read_volume(path: Path, options: ReadOptions) -> Volume:
    if not path.exists():
        raise InputError(f"The file {path} does not exist.")
    where = f"Cannot read {path}"
    try:
        reader = _reader_for(path, options)
        where += f" as {_READERS[reader][0]}"
        if reader != "raw" and (options.shape is not None or options.dtype is not None):
            raise ValueError("it has its own shape and type: --shape and --dtype are for raw files")
        options = dataclasses.replace(options)  # the copy has recorded nothing yet
        options.facts.files = (path,)
        volume: Volume = importlib.import_module(f"{__name__}.{reader}").read(path, options)
        volume._provenance = options.facts
        return volume
    except UnchosenError as error:
        error.args = (f"{where}: {reason_for(error, path)}",)
        raise
    except Exception as error:  # on a damaged file, the libraries raise all kinds
        raise InputError(f"{where}: {reason_for(error, path)}") from error


def _reader_for(path: Path, options: ReadOptions) -> str:
    if path.is_dir():
        if path.suffix.lower() == ".zarr" or any((path / mark).is_file() for mark in ZARR_MARKS):
            return "zarr"
        inside = [file for file in path.iterdir() if file.is_file()]
        pictures = any(file.suffix.lower() in SLICE_SUFFIXES for file in inside)
        return "slices" if pictures and not any(map(is_dicom, inside)) else "dicom"
    if path.name in ZARR_MARKS:
        return "zarr"
    if not path.is_file() or path.stat().st_size == 0:
        raise ValueError("it is empty")
    described = options.shape is not None and options.dtype is not None
    unpacked = re.sub(r"\.(gz|bz2)$", "", path.name.lower())
    for reader, (_, suffixes) in _READERS.items():
        name = unpacked if reader in _MAY_BE_COMPRESSED else path.name.lower()
        if name.endswith(tuple(suffixes.split())):
            return "raw" if described and path.suffix.lower() == ".img" else reader
    if described:
        return "raw"
    if is_dicom(path):
        return "dicom"
    if path.suffix.lower() in _MESH_SUFFIXES:
        raise ValueError("it is a mesh. Those in STL, OBJ, PLY, GLB and 3MF are read as meshes")
    if path.suffix.lower() in SLICE_SUFFIXES:
        raise ValueError("it is one 2D image. Give the folder that holds all the slices")
    if VASP_NAME.search(path.name):
        return "vasp"
    known = " ".join(suffixes.split()[0] for _, suffixes in _READERS.values() if suffixes)
    raise ValueError(
        f"its extension is not that of a volume ({known}, a CHGCAR and others) or a scene (.glsl). "
        f"For raw samples, give --shape and --dtype"
    )


def is_dicom(path: Path) -> bool:
    """Recognise DICOM by its extension, its signature or, in old files with none, its first tag."""
    if path.name.startswith("._"):  # macOS's AppleDouble metadata files
        return False
    with path.open("rb") as file:
        start = file.read(132)
    has_tag = len(start) == 132 and bool(re.match(rb"[\x02\x08]\0[\0-\x18]\0", start))
    signed = start[128:] == b"DICM" and path.suffix.lower() not in SLICE_SUFFIXES
    return signed or has_tag or path.suffix.lower() == ".dcm"
