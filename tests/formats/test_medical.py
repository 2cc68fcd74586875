"""NIfTI, NRRD and MetaImage."""

import bz2
import gzip
import zlib
from pathlib import Path

import nibabel
import nrrd
import numpy as np
import pytest

import mcubes_gpu as mc


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("name", ["a.nii", "A.Nii.GZ"])
def test_nifti_is_scaled_and_placed(check, data, oblique, kind, order, name):
    image = kind(data, oblique, kind.header_class(endianness=order), dtype=np.int16)
    image.header.set_slope_inter(-0.5, 7)
    image.header.set_xyzt_units("mm", "sec")
    Path(name).write_bytes((gzip.compress if "GZ" in name else bytes)(image.to_bytes()))
    volume = check(name, data * -0.5 + 7, oblique)
    assert (volume.space, volume.unit, volume.data.itemsize) == ("RAS", "mm", 2)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.hdr", "a.img"])
def test_nifti_timepoints(check, refused, data, oblique, name):
    kind = nibabel.Nifti1Image if "nii" in name else nibabel.Nifti1Pair
    kind(np.stack([data * 0, data, data[::-1]], axis=3), oblique).to_filename(name)
    check(name, data, oblique, timepoint=1)
    refused(name, "timepoints 0 to 2", timepoint=3)


def test_spacing_replaces_the_files_but_keeps_its_directions(check, data):
    affine = np.array([[0, -2, 0, 5], [3, 0, 0, 6], [0, 0, 4, 7], [0, 0, 0, 1.0]])
    nibabel.Nifti1Image(data, affine).to_filename("a.nii")
    check("a.nii", data, affine @ np.diag([1 / 3, 1, 2, 1]), spacing=(1, 2, 8))


def test_bad_nifti_files_are_named(refused, data):
    nibabel.Nifti1Image(data[:, :, 0], np.eye(4)).to_filename("flat.nii")
    refused("flat.nii", "2D image")
    colors = np.zeros((3, 3, 3), [("R", "u1"), ("G", "u1"), ("B", "u1")])
    nibabel.Nifti1Image(colors, np.eye(4)).to_filename("colour.nii")
    refused("colour.nii", "colours")

    header = nibabel.Nifti1Image(data, np.eye(4)).header
    header["srow_z"], header["vox_offset"] = 0, 352
    Path("singular.nii").write_bytes(header.binaryblock + bytes(4) + data.tobytes())
    refused("singular.nii", "singular")
    header.set_data_shape((30000, 30000, 30000))
    Path("huge.nii").write_bytes(header.binaryblock + bytes(999))
    refused("huge.nii", "cut short")
    Path("huge.nii.gz").write_bytes(gzip.compress(header.binaryblock + bytes(999)))
    refused("huge.nii.gz", "of memory is free")

    nibabel.Nifti1Image(data, np.eye(4)).to_filename("spoilt.nii.gz")
    whole = Path("spoilt.nii.gz").read_bytes()
    Path("spoilt.nii.gz").write_bytes(whole[:-8] + b"\0" * 4 + whole[-4:])
    refused("spoilt.nii.gz", "CRC")


@pytest.mark.parametrize("name", ["a.nrrd", "a.nhdr"])
@pytest.mark.parametrize("encoding", ["raw", "gzip", "bzip2", "ascii"])
def test_nrrd_is_placed_in_its_space(check, data, oblique, name, encoding):
    header = {
        "encoding": encoding,
        "space": "left-posterior-superior",
        "space directions": oblique[:3, :3].T,
        "space origin": oblique[:3, 3],
        "space units": ["microns"] * 3,
    }
    nrrd.write(name, data.astype(">i2"), header)
    volume = check(name, data, oblique)
    assert (volume.space, volume.unit) == ("LPS", "um")


def write_header(name, lines, end="\n"):
    Path(name).write_bytes("".join(line + end for line in lines).encode())


NRRD = ["NRRD0004", "type: signed short", "dimension: 3", "sizes: 5 6 7", "endian: little"]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("lines", "pack"),
    [
        (["encoding: raw", "byte skip: -1"], lambda raw: b"preface" + raw),
        (["encoding: RAW", "line skip: 2", "byteskip: 1"], lambda raw: b"a\nb\nc" + raw + b"\n"),
        (["encoding: gz", "byte skip: 3"], lambda raw: gzip.compress(b"abc" + raw)),
        (["encoding: bz2", "sizes:=of another program"], bz2.compress),
        (["encoding: hex", "# a comment"], lambda raw: raw.hex("\n", 30).encode()),
    ],
)
def test_nrrd_data_are_found_as_the_specification_says(check, data, lines, pack, end):
    Path("dätä file.bin").write_bytes(pack(data.tobytes("F")))
    write_header("A.NHDR", [*NRRD, *lines, "data file: ./dätä file.bin"], end)
    check("A.NHDR", data)


@pytest.mark.parametrize(
    ("lines", "steps", "origin"),
    [
        (["spacings: 1 2 nan"], (1, 2, 1), 0),
        (["spacings: 2 2 2", "axis mins: 1 1 1", "centers: cell node cell"], (2, 2, 2), (2, 1, 2)),
        (["axis mins: 0 0 0", "axis maxs: 8 5 3", "centers: node node node"], (2, 1, 0.5), 0),
        (["space: RAS", "space directions: (2, 0, 0) ( 0,1,0 )  (0,0,3)"], (2, 1, 3), 0),
    ],
)
def test_nrrd_has_several_ways_to_give_a_place(check, data, lines, steps, origin):
    write_header("a.nrrd", [*NRRD, "encoding: raw", *lines, ""])
    with Path("a.nrrd").open("ab") as file:
        file.write(data.tobytes("F"))
    check("a.nrrd", data, mc.Volume(data, steps, origin).affine)


def test_nrrd_tells_a_series_from_colours(check, refused, data):
    directions = np.vstack([np.full(3, np.nan), np.eye(3)])
    for name, kind in [("series.nrrd", "list"), ("colour.nrrd", "RGB-color")]:
        header = {"kinds": [kind, *["domain"] * 3], "space": "RAS", "space directions": directions}
        nrrd.write(name, np.stack([data * 0, data * 0, data]), header)
    check("series.nrrd", data, timepoint=2)
    refused("colour.nrrd", "colours")


META = ["ObjectType = Image", "NDims = 3", "DimSize = 5 6 7", "ElementType = MET_SHORT"]


@pytest.mark.parametrize(
    "value", [["s%02d.raw 1 7 1"], ["LIST", *(f"s0{n}.raw" for n in range(1, 8))]]
)
def test_data_may_be_in_a_file_a_slice(check, refused, data, value):
    for index in range(7):
        Path(f"s0{index + 1}.raw").write_bytes(data[:, :, index].tobytes("F"))
    write_header("a.nhdr", [*NRRD, "encoding: raw", f"data file: {value[0]}", *value[1:]])
    write_header("a.mhd", [*META, f"ElementDataFile = {value[0]}", *value[1:]])
    check("a.nhdr", data)
    check("a.mhd", data)
    Path("s04.raw").unlink()
    refused("a.nhdr", r"No such file.*s04\.raw")
    refused("a.mhd", r"No such file.*s04\.raw")


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("lines", "pack"),
    [
        (["BinaryDataByteOrderMSB = True"], lambda data: data.astype(">i2").tobytes("F")),
        (
            ["CompressedData = True", "CompressedDataSize = 9"],
            lambda d: zlib.compress(d.tobytes("F")),
        ),
        (["BinaryData = False"], lambda data: " ".join(map(str, data.ravel("F"))).encode()),
        (["HeaderSize = -1"], lambda data: b"preface" + data.tobytes("F")),
    ],
)
def test_metaimage_is_placed_by_rows_of_directions(check, data, lines, pack, end):
    place = ["TransformMatrix = 0 1 0 0 0 1 1 0 0", "ElementSpacing = 1 2 3", "Offset = 4 5 6"]
    affine = np.array([[0, 0, 3, 4], [1, 0, 0, 5], [0, 2, 0, 6], [0, 0, 0, 1.0]])
    write_header("a.mhd", [*META, *place, *lines, "ElementDataFile = a.bin"], end)
    write_header("a.MHA", [*META, *place, *lines, "ElementDataFile = LOCAL"], end)
    for name in ("a.bin", "a.MHA"):
        with Path(name).open("ab") as file:
            file.write(pack(data))
    check("a.mhd", data, affine)
    check("a.MHA", data, affine)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ElementNumberOfChannels = 3", "colours"),
        ("ElementSpacing = 1,5 1,5 2", "ElementSpacing must be 3 numbers"),
        ("ElementSpacing = 1 0 1", "singular"),
        ("DimSize = 5 6 8", "holds 420 bytes of samples, but 5x6x8 int16 needs 480"),
    ],
)
def test_bad_metaimage_headers_are_named(refused, data, line, cause):
    Path("a.bin").write_bytes(data.tobytes())
    write_header("a.mhd", [*META, line, "ElementDataFile = a.bin"])
    refused("a.mhd", cause)


@pytest.mark.parametrize("named", ["a.raw", "a.raw.gz"])
def test_metaimage_data_may_have_been_gzipped(check, data, named):
    Path("a.raw.gz").write_bytes(gzip.compress(data.tobytes("F")))
    write_header("a.mhd", [*META, "CompressedData = False", f"ElementDataFile = {named}"])
    check("a.mhd", data)


def test_a_vectors_component_is_a_channel(check, refused, data):
    vectors = np.stack([0 * data, data, -data])
    nrrd.write("a.nrrd", vectors, {"kinds": ["vector", "domain", "domain", "domain"]})
    nibabel.Nifti1Image(np.moveaxis(vectors, 0, 3)[:, :, :, None], np.eye(4)).to_filename("a.nii")
    Path("a.raw").write_bytes(vectors.tobytes("F"))
    write_header("a.mhd", [*META, "ElementNumberOfChannels = 3", "ElementDataFile = a.raw"])
    for name in ("a.nrrd", "a.nii", "a.mhd"):
        refused(name, "vectors.*--channel, from 0 to 2")
        check(name, data, channel=1)


def test_analyze_is_placed_as_spm_places_it(check, data, oblique):
    nibabel.AnalyzeImage(data, np.diag([-2, 3, 4, 1.0])).to_filename("a.hdr")
    check("a.img", data, mc.Volume(data, (-2, 3, 4), (4, -7.5, -12)).affine)
    image = nibabel.Spm2AnalyzeImage(data, oblique)
    image.header["scl_slope"] = 0.5
    image.to_filename("spm.hdr")
    check("spm.hdr", data / 2, oblique)


def test_nifti_that_does_not_say_where_left_is_gets_a_warning(check, data):
    nibabel.Nifti1Image(data, None).to_filename("a.nii")
    with pytest.warns(UserWarning, match="a.nii has neither a qform nor an sform"):
        check("a.nii", data, mc.Volume(data, (-1, 1, 1), (2, -2.5, -3)).affine)
    with pytest.warns(UserWarning, match="neither a qform nor an sform"):
        mc.extract(nibabel.load("a.nii"))


def test_info_shows_time_the_mean_and_the_deviation(info, data):
    series = np.stack([0 * data, data], axis=3).astype(np.float32)
    series[0, 0, 0] = np.nan
    image = nibabel.Nifti1Image(series, np.eye(4))
    image.header.set_slope_inter(-2, 1)
    Path("a.nii").write_bytes(image.to_bytes())
    facts, real = info("a.nii", "--timepoint", 1), 1 - 2.0 * data.ravel()[1:]
    assert facts["timepoints"] == "2 (1 is shown)"
    found = float(facts["mean"]), float(facts["std deviation"])
    assert found == pytest.approx((real.mean(), real.std()), rel=1e-5)


def test_line_ends_of_the_old_macs_are_named(refused):
    write_header("a.nrrd", [*NRRD, "encoding: raw", ""], "\r")
    write_header("a.mhd", [*META, "ElementDataFile = a.raw"], "\r")
    write_header("a.cube", ["a", "b", "1 0 0 0"], "\r")
    for name in ("a.nrrd", "a.mhd", "a.cube"):
        refused(name, "carriage returns")


def test_a_nifti_in_colour_has_three_channels_at_each_timepoint(check, refused, data, oblique):
    colors = np.zeros((*data.shape, 2), [(name, "u1") for name in "RGB"])
    colors["G"][..., 1] = data
    nibabel.save(nibabel.Nifti1Image(colors, oblique), "a.nii.gz")
    nibabel.save(nibabel.Nifti1Image(colors[..., 1], oblique), "b.nii.bz2")
    check("a.nii.gz", data, oblique, channel=1, timepoint=1)
    check("b.nii.bz2", data, oblique, channel="G")
    refused("b.nii.bz2", "--channel, from 0 to 2")
