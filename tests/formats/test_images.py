"""TIFF stacks and folders of slices."""

from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

import mcubes_gpu as mc


@pytest.mark.parametrize("compression", [None, "zlib", "lzw"])
def test_a_stack_has_x_along_a_row_and_imagejs_spacing(check, data, compression):
    metadata = {"axes": "ZYX", "spacing": 3, "unit": "micron"}
    tifffile.imwrite(
        "a.TIF", data.T, imagej=True, resolution=(2, 4), metadata=metadata, compression=compression
    )
    assert check("a.TIF", data, np.diag([0.5, 0.25, 3, 1])).unit == "um"


def test_ome_spacing_is_read_and_dots_per_inch_are_not(check, data):
    sizes = {
        "PhysicalSizeX": 2,
        "PhysicalSizeY": 3,
        "PhysicalSizeZ": 500,
        "PhysicalSizeZUnit": "nm",
    }
    tifffile.imwrite("a.ome.tif", data.T, metadata={"axes": "ZYX", **sizes})
    assert check("a.ome.tif", data, np.diag([2, 3, 0.5, 1])).unit == "um"
    pages = [Image.fromarray(page) for page in data.T.astype(np.uint8)]
    pages[0].save("plain.tif", save_all=True, append_images=pages[1:], dpi=(300, 300))
    assert check("plain.tif", data).unit is None


def test_a_stack_may_be_written_a_page_at_a_time(check, data):
    for page in data.T:
        tifffile.imwrite("a.tif", page, append=True)
    check("a.tif", data)


def test_a_hyperstack_takes_a_timepoint_and_a_channel(check, refused, data):
    stack = np.zeros((2, 7, 3, 6, 5), np.int16)
    stack[1, :, 2] = data.T
    tifffile.imwrite("a.tif", stack, imagej=True, metadata={"axes": "TZCYX"})
    check("a.tif", data, timepoint=1, series=2)
    refused("a.tif", "--series: 0, 1, 2")


def test_flat_and_colour_images_are_refused(refused, data):
    tifffile.imwrite("flat.tif", data[0])
    tifffile.imwrite("colour.tif", np.zeros((4, 5, 6, 3), np.uint8))
    refused("flat.tif", "2D image")
    refused("colour.tif", "colours")
    assert mc.Volume.load("colour.tif", channel=2).data.shape == (6, 5, 4)


@pytest.mark.parametrize(
    "style", [{"imagej": True}, {"metadata": None}, {"compression": "zlib"}, {"ome": True}]
)
@pytest.mark.parametrize("kept", [0.3, 0.6, 0.9])
def test_a_cut_stack_is_never_a_shorter_or_padded_one(refused, data, style, kept):
    tifffile.imwrite("a.tif", np.tile(data.T, (1, 9, 9)), **style)
    whole = Path("a.tif").read_bytes()
    Path("a.tif").write_bytes(whole[: int(kept * len(whole))])
    refused("a.tif", "Cannot read")


@pytest.mark.parametrize(
    ("suffix", "mode"), [(".png", "I;16"), (".PNG", "RGB"), (".bmp", "L"), (".tif", "F")]
)
def test_slices_stack_in_natural_order_without_the_strays(check, refused, data, suffix, mode):
    Path("slices").mkdir()
    for index, page in enumerate(data.T.astype(np.uint16 if mode == "I;16" else np.uint8)):
        Image.fromarray(page).convert(mode).save(f"slices/scan2_{index + 7}{suffix}")
    Image.new("RGB", (9, 9)).save(f"slices/preview{suffix}")
    for stray in ("notes.txt", f"._scan2_8{suffix}", "Thumbs.db"):
        Path("slices", stray).write_text("stray")
    check("slices", data)
    Image.new(mode, (9, 9)).save(f"slices/scan2_10{suffix}")
    refused("slices", f"scan2_10{suffix} is 9x9")
    Image.new("RGB", (5, 6), "red").save(f"slices/scan2_10{suffix}")
    refused("slices", f"scan2_10{suffix}: .*colours")
    Path(f"slices/scan2_10{suffix}").write_bytes(b"")
    refused("slices", f"scan2_10{suffix}: ")


def test_each_image_and_channel_can_be_chosen_with_its_own_voxel_size(check, refused, info, data):
    with tifffile.TiffWriter("a.ome.tif") as file:
        for image in range(3):
            sizes = {f"PhysicalSize{axis}": image + 1 for axis in "XYZ"}
            metadata = {
                "axes": "CZYX",
                "Name": f"well {image}",
                "Channel": {"Name": ["DAPI", "GFP"]},
            }
            file.write(
                np.stack([data.T + 10 * image + c for c in (0, 1)]), metadata=metadata | sizes
            )
    for image, channel in np.ndindex(3, 2):
        affine = np.diag([image + 1] * 3 + [1])
        check("a.ome.tif", data + 10 * image + channel, affine, series=image, channel=channel)
    check("a.ome.tif", data + 21, affine, series="well 2", channel="GFP")
    refused("a.ome.tif", r"--channel: 0 \(DAPI\); 1 \(GFP\)", series=1)
    refused("a.ome.tif", "no channel 2", series=1, channel=2)
    facts = info("a.ome.tif")
    assert (facts["series 2"][:6], facts["channel 1"]) == ("well 2", "GFP")


def test_an_option_that_a_stack_has_no_use_for_is_complained_of(check, refused, data):
    tifffile.imwrite("a.tif", data.T)
    check("a.tif", data, series=0)
    refused("a.tif", "leave out --series", series=3)
    refused("a.tif", "leave out --channel", channel=1)
    tifffile.imwrite("flat.tif", data.T, imagej=True, metadata={"axes": "CYX"})
    with pytest.warns(UserWarning, match="7 channels are taken as slices"):
        check("flat.tif", data)


@pytest.mark.parametrize(
    ("stored", "calibration", "real"),
    [
        (lambda d: (d - 90 + 32768.0).astype("u2"), (0, -32768.0, 1.0), lambda d: d - 90),
        (lambda d: d - 90, (0, -32768.0, 1.0), lambda d: d - 90),
        (np.uint8, (0, 5, -0.5), lambda d: 5 - d / 2),
        (np.uint8, (1, 1, 2, 3), lambda d: 1 + 2 * d + 3.0 * d * d),
        (np.uint16, (4, 2, 0.01), lambda d: 2 * np.exp(d / 100)),
        (np.uint8, (8, -1, 2, 1, 500), lambda d: 2 * (d + 1) / np.exp((d + 1) / 500)),
        (np.uint8, (9, 1, 2, -3), lambda d: 1 + 2 * np.log(d + 3.0)),
        (np.uint8, (10, -1, 0.5, 3, 300), lambda d: 3 * ((d + 1) / (300 - d)) ** 2),
        (np.uint8, (11, 2, 0.01, 5), lambda d: 5 + 2 / np.exp(d / 100)),
        (np.uint8, (12, 1, 9, 0, 100), lambda d: 1 + 8 / np.exp((d / 100) ** 2 / 2)),
        (np.uint8, (13, 2, 0.01, 5), lambda d: 7 - 2 / np.exp(d / 100)),
        (np.float32, (0, 5, 2), lambda d: d),
    ],
)
def test_imagejs_calibration_gives_the_real_values(check, data, stored, calibration, real):
    terms = {f"c{at}": term for at, term in enumerate(calibration[1:])}
    metadata = {"axes": "ZYX", "cf": calibration[0], **terms}
    tifffile.imwrite("a.tif", stored(data.T), imagej=True, metadata=metadata)
    check("a.tif", real(data))
