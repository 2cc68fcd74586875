"""A dataset in an HDF5 file, which is read as it is needed."""

from pathlib import Path
from typing import Any

from mcubes_gpu.errors import missing_extra
from mcubes_gpu.formats.volumes.scan import Request, Scan
from mcubes_gpu.formats.volumes.selection import bare


def read(path: Path, request: Request) -> Scan:
    try:
        import h5py
    except ImportError:
        raise missing_extra("h5py", "hdf5") from None
    volumes = {}

    def note(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and item.ndim >= 3:
            volumes[name] = item

    h5py.File(path, "r").visititems(note)
    if str(request.series).startswith("/"):
        volumes = {f"/{name}": dataset for name, dataset in volumes.items()}
    dataset = request.one_series(volumes, "3D datasets")
    scan = bare(dataset, f"{dataset.name} in {path}", request)
    scan.has_series = True
    return scan
