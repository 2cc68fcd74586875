"""Folders of slices: which files make a volume, and what their samples mean."""

import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import mcubes_gpu as mc


def save(pattern, data, numbers=range(7)):
    Path("in").mkdir(exist_ok=True)
    for number, page in zip(numbers, data.T.astype(np.uint8), strict=True):
        Image.fromarray(page).save(f"in/{pattern.format(number)}")


@pytest.mark.parametrize(
    ("first", "second", "option", "name"),
    [
        ("cells_z{:03}_c001.tif", "cells_z{:03}_c002.tif", "channel", "c002"),
        ("C1-cells{}.png", "C2-cells{}.png", "channel", "c2"),
        ("a_z{}_ch00.png", "a_z{}_ch01.png", "channel", "ch01"),
        ("dapi_{}.png", "gfp_{}.png", "series", "gfp"),
        ("s{}_image.png", "s{}_mask.png", "series", "mask"),
        ("scan1_{}.png", "scan2_{}.png", "series", "scan2"),
    ],
)
def test_interleaved_stacks_are_a_choice(check, refused, info, data, first, second, option, name):
    save(first, data)
    save(second, data[::-1])
    refused("in", f"--{option}.*: 0 .*; 1 ")
    check("in", data, **{option: 0})
    check("in", data[::-1], **{option: name})
    check("in", data[::-1], series=1)
    assert {f"{option} 0", f"{option} 1"} <= info("in").keys()


def test_stacks_of_two_lengths_are_a_choice_and_can_be_joined(check, refused, data):
    save("IMG-0001-{:05}.png", data[:, :, :5], range(5))
    save("IMG-0002-{:05}.png", data[:, :, 5:], range(2))
    refused("in", "--series")
    check("in", data[:, :, 5:], series=1)
    check("in", data, series="all")


def test_channels_are_kept_apart_under_a_number_that_runs_through_both(check, data):
    save("img_{:04}_ch0.png", data, range(0, 14, 2))
    save("img_{:04}_ch1.png", data[::-1], range(1, 14, 2))
    check("in", data[::-1], channel=1)


def test_of_two_bare_numbers_the_last_counts_the_slices(check, data):
    for time in range(9):
        save(f"img_{time:09}_GFP_{{:03}}.png", data + time)
    with pytest.warns(UserWarning, match="gfp000 is taken for the slice's number"):
        check("in", data + 8, series=8)


def test_names_may_count_time_channels_and_slices(check, data):
    for time, channel in np.ndindex(9, 2):
        save(f"t{time}_c{channel}_z{{}}.png", data + 2 * time + channel)
    check("in", data + 17, timepoint=8, channel=1)


@pytest.mark.parametrize(
    "numbers",
    [
        range(0, 70, 10),
        list("abcdefg"),
        [f"01.{at}" for at in range(6, 13)],
        [115840, 115900, 115920, 115940, 120000, 120020, 120040],
        [1, 2, 3, "4b", 5, 6, 7],
        [0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5],
        ["a1", "a2", "a3", "b4", "b5", "b6", "b7"],
        [f"{at}_{1000 + at * at}" for at in range(7)],
        [f"12-{at // 60:02}-{at % 60:02}" for at in range(56, 63)],
        [f"12-00-{second}" for second in (10, 11, 12, 14, 15, 17, 18)],
        [f"2024-01-{day}" for day in (10, 11, 12, 15, 16, 17, 18)],
        [20240226, 20240227, 20240228, 20240229, 20240304, 20240305, 20240306],
        [1_700_000_000 + second for second in (0, 1, 3, 4, 6, 7, 9)],
        [0, 3, 7, 10, 13, 17, 20],
        [0, 2, 5, 7, 9, 11, 14],
        [17, 230, 388, 1021, 1400, 1577, 2900],
    ],
)
def test_names_that_step_evenly_are_one_stack_with_no_gap(check, data, numbers):
    save("s_{}.png", data, numbers)
    check("in", data)


def assert_heights(heights, **reading):
    """Assert where the slices lie, from a ramp that is saved with the value 10 * k in slice k."""
    volume = mc.Volume.load("in", **reading)
    found = [mc.extract(volume, 10 * k + 5).vertices[0, 2] for k in range(6)]
    np.testing.assert_allclose(found, np.convolve(heights, [0.5, 0.5], "valid"), atol=1e-4)


RAMP = 10 * np.indices((3, 4, 7))[2]


@pytest.mark.parametrize(
    ("numbers", "heights", "named"),
    [
        ([9, 10, 11, 17, 18, 19, 20], [0, 1, 2, 8, 9, 10, 11], "12 to 16, between s11.png and s17"),
        ([0, 2, 4, 8, 10, 12, 16], [0, 1, 2, 4, 5, 6, 8], "6, between s4.png and s8.png, 14, bet"),
        ([10, 20, 50, 60, 70, 80, 90], [0, 1, 4, 5, 6, 7, 8], "30 to 40"),
        ([1, 5, 10, 15, 25, 30, 35], [0, 0.8, 1.8, 2.8, 4.8, 5.8, 6.8], "20, between"),
        ([0.0, 0.33, 0.67, 1.33, 1.67, 2.0, 2.33], [0, 1, 2, 4, 5, 6, 7], "between s0.67"),
        ([f"{n}_z{n + n // 3}" for n in range(7)], [0, 1, 2, 4, 5, 6, 8], "3, between"),
        ([f"20240130_{n}" for n in (0, 1, 2, 3, 4, 5, 7)], [0, 1, 2, 3, 4, 5, 7], "6, between"),
        ([101, 102, 103, 104, 201, 202, 203], range(7), "jump too far .* s104.png and s201.png"),
    ],
)
def test_slices_lie_where_their_numbers_say_and_a_gap_is_named(numbers, heights, named):
    save("s{}.png", RAMP, numbers)
    with pytest.warns(UserWarning, match=named):
        assert_heights(heights)
    assert_heights(range(7), series="all")


def test_a_rod_with_slices_missing_has_its_whole_height_and_volume():
    numbers = [*range(6), *range(10, 16)]
    save("s{:02}.tif", np.ones((3, 4, 12)), numbers)
    with pytest.warns(UserWarning, match="6 to 9"):
        volume = mc.Volume.load("in", spacing=(1, 1, 2))
    for brick in (None, 4):
        rod = mc.extract(volume, 0.5, closed=True, brick=brick)
        assert rod.volume == pytest.approx(2 * 3 * 30, rel=1e-4)


def test_a_preview_is_ignored_and_a_stray_that_could_be_a_slice_is_named(check, data):
    save("bone2_rec{:08}.bmp", data)
    Image.new("L", (5, 3)).save("in/bone2_rec_spr.bmp")
    check("in", data)
    Image.new("L", (5, 3)).save(numbered := Path("in/bone2_rec99999999.bmp"))
    Path("in/bone2_rec_spr.bmp").unlink()
    with pytest.warns(UserWarning, match="99999999.bmp is left out"):
        check("in", data)
    numbered.unlink()
    Image.new("L", (5, 6)).save("in/bone2_rec00000003 (1).bmp")
    with pytest.warns(UserWarning, match=r"left out.*00000003 \(1\)"):
        check("in", data)


def save_indexed(data, palette):
    Path("in").mkdir(exist_ok=True)
    for number, page in enumerate(data.T.astype(np.uint8)):
        (image := Image.fromarray(page)).putpalette(palette(number))
        image.save(f"in/{number}.png")


def test_an_index_is_a_label_on_every_slice_unless_all_palettes_are_grey(refused):
    labels = np.zeros((5, 6, 7), np.uint8)
    labels[1:3, 1:3, :4], labels[3, 3, 3:6] = 2, 1
    save_indexed(labels, lambda k: [0, 0, 0, 128, 0, 0, 90, 90, 90])
    np.testing.assert_array_equal(mc.Volume.load("in").data, labels)
    save_indexed(labels, lambda k: [0, 0, 0, 40, 40, 40, *[80 + k] * 3])
    np.testing.assert_array_equal(mc.Volume.load("in").data[1, 1], [80, 81, 82, 83, 0, 0, 0])
    save_indexed(labels, lambda k: [0, 0, 0, 40, 40, 40, k, 0, 0])
    refused("in", "index 2 has one colour in 0.png and another in 1.png")


def png_of_four_bits(page):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = np.pad(page[:, ::2] << 4 | page[:, 1::2], [(0, 0), (1, 0)]).astype("u1")
    header = b"IHDR" + struct.pack(">IIB4x", *page.shape[::-1], 4)
    parts = [header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts))


@pytest.mark.parametrize(
    ("suffix", "greatest", "encode"),
    [
        ("pgm", 4095, lambda page: b"P5 4 6 4095\n" + page.astype(">u2").tobytes()),
        ("pgm", 100, lambda page: b"P5 4 6 100\n" + page.astype("u1").tobytes()),
        ("pgm", 255, lambda page: b"P5 4 6 255\n" + page.astype("u1").tobytes()),
        ("pgm", 999, lambda page: f"P2 4 6 999 {' '.join(map(str, page.ravel()))}".encode()),
        ("png", 15, png_of_four_bits),
        ("png", 4095, lambda page: imagecodecs.png_encode(np.dstack([page] * 3).astype("u2"))),
        ("png", 4095, lambda page: imagecodecs.png_encode(np.dstack([page] * 2).astype("u2"))),
    ],
)
def test_no_library_rescales_the_samples(suffix, greatest, encode):
    values = np.random.default_rng(0).integers(0, greatest + 1, (4, 6, 7))
    Path("in").mkdir()
    for number, page in enumerate(values.T):
        Path(f"in/{number}.{suffix}").write_bytes(encode(np.ascontiguousarray(page)))
    np.testing.assert_array_equal(mc.Volume.load("in").data, values)


def test_each_slice_has_its_own_calibration(check, data):
    Path("in").mkdir()
    for at, page in enumerate(data.T.astype("u2")):
        tifffile.imwrite(f"in/{at}.tif", page, imagej=True, metadata={"cf": 0, "c0": at, "c1": 2})
    check("in", 2 * data + np.arange(7))


def test_a_colour_is_a_channel(check, refused, data):
    Path("in").mkdir()
    for at, page in enumerate(data.T.astype("u1")):
        Image.fromarray(np.dstack([0 * page, page, 0 * page])).save(f"in/{at}.png")
    refused("in", "colours.*--channel")
    check("in", data, channel=1)
