"""A dataset in an HDF5 file, which is read as it is needed."""

from pathlib import Path
from typing import Any

from mcubes_gpu.core import import_extra
from mcubes_gpu.geometry import Volume

from .choices import array_choice
from .options import ReadOptions


def read(path: Path, options: ReadOptions) -> Volume:
    h5py = import_extra("h5py", "h5py", "hdf5")
    file, names = h5py.File(path, "r"), list[str]()
    file.visit_links(names.append)
    names = [name for name in names if getattr(file.get(name), "ndim", 0) >= 3]
    choices = [array_choice(name, file[name].shape, file[name].dtype, f"/{name}") for name in names]
    name = names[options.series_index(choices, "3D datasets")]
    _check_sources(file[name])
    return options.lazy_volume(file[name], f"{name} in {path}")


def _check_sources(dataset: Any) -> None:
    """Raise if a virtual dataset's source file is missing. HDF5 would fill it in silently."""
    beside = Path(dataset.file.filename).parent
    for source in dataset.virtual_sources() if dataset.is_virtual else []:
        name = source.file_name
        places = (Path(name), beside / name, beside / Path(name).name)
        if name != "." and "%" not in name and not any(place.exists() for place in places):
            raise ValueError(f"part of it is in {name}, which is missing")
