"""Reading a 4D file's volumes one after another."""

import gzip
import tracemalloc
from pathlib import Path

import mrcfile
import nibabel
import nrrd
import numpy as np
import pytest
import SimpleITK
import tifffile
import zarr

import mcubes_gpu as mc
from mcubes_gpu.formats.volumes.options import ReaderCache
from mcubes_gpu.sources.options import SourceOptions
from mcubes_gpu.sources.parsing import parse_input
from tests.formats.dicom_files import save_series
from tests.surfaces import request_of

SERIES = np.random.default_rng(0).integers(0, 4, (40, 41, 42, 200)).astype("u2")  # x, y, z, time


def nifti(path):
    nibabel.Nifti1Image(SERIES, np.eye(4)).to_filename(path)


def nrrd_with(encoding, axis):
    kinds = np.insert(["domain"] * 3, axis, "list").tolist()
    header = {"encoding": encoding, "kinds": kinds}
    return lambda path: nrrd.write(path, np.moveaxis(SERIES, 3, axis), header, compression_level=1)


def metaimage(compressed):
    image = SimpleITK.GetImageFromArray(SERIES.T, isVector=False)
    return lambda path: SimpleITK.WriteImage(image, path, compressed, 1)


def tiff(**options):
    return lambda path: tifffile.imwrite(path, SERIES.T, metadata={"axes": "TZYX"}, **options)


WRITERS = {
    "a.nii": nifti,
    "a.nii.gz": nifti,
    "last.nrrd": nrrd_with("gzip", 3),
    "first.nrrd": nrrd_with("gzip", 0),
    "second.nrrd": nrrd_with("raw", 1),
    "a.mhd": metaimage(False),
    "a.mha": metaimage(True),
    "a.mrc": lambda path: mrcfile.write(path, SERIES.T),
    "imagej.tif": tiff(imagej=True),
    "one-page.tif": tiff(imagej=True, truncate=True, byteorder=">"),
    "a.ome.tif": tiff(compression="zlib"),
    "a.zarr": lambda path: zarr.create_array(path, data=SERIES.T, chunks=(1, 42, 41, 40)),
}


class Timepoints(ReaderCache):
    """A 4D file, read as a movie or the viewer reads it."""

    def __init__(self, path):
        super().__init__()
        self._request = request_of(path)
        self.count = self._request.parsed.timepoints

    def read(self, timepoint):
        return self._request.at_timepoint(timepoint, self).parsed


@pytest.mark.parametrize("name", WRITERS)
def test_any_timepoint_is_read_in_any_order_without_the_others(tmp_path, name):
    WRITERS[name](path := str(tmp_path / name))
    timepoints = Timepoints(path)
    assert timepoints.count == 200
    expected = SERIES.transpose(2, 1, 0, 3) if name == "a.zarr" else SERIES
    for at in (1, 2, 199, 0):
        np.testing.assert_array_equal(timepoints.read(at).content.data, expected[..., at])
    tracemalloc.start()
    timepoints.read(77)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    timepoints.close()
    assert peak < SERIES.nbytes * 0.7


def test_playing_a_compressed_file_decompresses_it_once(tmp_path, monkeypatch):
    nifti(path := tmp_path / "a.nii.gz")
    timepoints = Timepoints(path)
    seek, skipped = gzip.GzipFile.seek, []
    monkeypatch.setattr(
        gzip.GzipFile,
        "seek",
        lambda file, to, *how: (how or skipped.append(to - seek(file, 0, 1)), seek(file, to, *how))[
            1
        ],
    )
    for at in range(200):
        timepoints.read(at)
    timepoints.close()
    assert len(skipped) == 200 and sum(map(abs, skipped)) < 1000


@pytest.mark.parametrize("name", ["last.nrrd", "first.nrrd", "second.nrrd", "a.mha", "a.mhd"])
def test_a_series_that_is_cut_short_is_refused(tmp_path, name):
    WRITERS[name](path := str(tmp_path / name))
    samples = Path(path.replace(".mhd", ".raw"))
    samples.write_bytes(samples.read_bytes()[:-5000])
    with pytest.raises(mc.Error, match="cut short"):
        mc.Volume.load(path)


def test_the_headers_of_a_dicom_series_are_read_once(tmp_path, monkeypatch):
    for at in range(3):
        save_series(tmp_path / str(at), SERIES[:4, :5, :3, at], TemporalPositionIdentifier=at + 1)
    timepoints = Timepoints(tmp_path)
    timepoints.read(1)
    monkeypatch.delattr("mcubes_gpu.formats.volumes.dicom.frames_in")
    assert timepoints.count == 3
    for at in (2, 0):
        np.testing.assert_array_equal(timepoints.read(at).content.data, SERIES[:4, :5, :3, at])


def test_the_orbitals_of_a_cube_are_not_played(tmp_path):
    lines = ["a", "b", "-1 0 0 0", "2 1 0 0", "2 0 1 0", "2 0 0 1", "1 1 0 0 0", "2 5 6", "1 " * 16]
    (path := tmp_path / "a.cube").write_text("\n".join(lines))
    assert mc.Volume.load(path, timepoint=1).data.shape == (2, 2, 2)
    assert parse_input(path, SourceOptions()).timepoints == 1
