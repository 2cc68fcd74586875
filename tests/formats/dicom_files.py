"""Writing DICOM files."""

from pathlib import Path

import numpy as np
from pydicom import Dataset, uid

# A row runs along y and a column down z, so the slices' normal is +x.
COSINES = [0, 1, 0, 0, 0, 1]
AFFINE = np.array([[0, 0, 3, 10], [0.5, 0, 0, 20], [0, 2, 0, 30], [0, 0, 0, 1]])


def item(**values):
    dataset = Dataset()
    dataset.update(values)
    return dataset


def save(name, pixels, syntax=None, **values):
    common = {"SOPClassUID": uid.CTImageStorage, "SeriesInstanceUID": "1.2.3", "SeriesNumber": 3}
    dataset = item(**common | values)
    dataset.set_pixel_data(np.ascontiguousarray(pixels.T), "MONOCHROME2", 16)
    if syntax:
        dataset.compress(syntax)
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    dataset.save_as(name, enforce_file_format=True)


def save_series(folder, data, positions=None, each=lambda k: {}, **values):
    for k in range(data.shape[2]):
        position = [10 + 3 * k, 20, 30] if positions is None else list(positions[k])
        place = {"ImagePositionPatient": position, "ImageOrientationPatient": COSINES}
        name = f"{folder}/IM{k * 3 % 7 + k // 7 * 7}"
        save(
            name,
            data[:, :, k],
            PixelSpacing=[2, 0.5],
            **place,
            **{"InstanceNumber": -k} | values | each(k),
        )
