"""The size of a microscope's samples, as ImageJ, Micro-Manager and OME-TIFF state it."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile

import mcubes_gpu as mc
from tests.formats.shapes import assert_ellipsoid, ellipsoid

CELL = {"centre": (7, 6, 15), "radii": (5, 3.5, 10)}
X, Y, Z = np.arange(28) / 2, np.arange(24) / 2, 2 * np.arange(16)
SIZES = 'PhysicalSizeX="0.5" PhysicalSizeY="0.5" PhysicalSizeZ="2"'
OME = '<?xml version="1.0"?><OME UUID="{}" xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">{}</OME>'


def cell(z=Z):
    return np.clip(1000 + 900 * ellipsoid(X, Y, z, **CELL), 0, None).astype("u2")


def assert_cell(source):
    assert assert_ellipsoid(source, 1000, **CELL).unit == "um"


def imagej(name, data, resolution=2, per=1, **notes):
    lines = {"ImageJ": "1.54", "images": len(data), "slices": len(data), **notes}
    description = "".join(f"{key}={value}\n" for key, value in lines.items())
    stated = {"resolution": (resolution, resolution), "resolutionunit": per}
    tifffile.imwrite(name, data, description=description, metadata=None, **stated)
    return name


@pytest.mark.parametrize("unit", ["um", "micron", r"\u00B5m", r"\u03BCm", r"\u03bcm"])
@pytest.mark.parametrize(("resolution", "per"), [(2, 1), (20_000, 3)])
@pytest.mark.parametrize("spacing", [2, -2])
def test_imagejs_units_resolutions_and_steps(unit, resolution, per, spacing):
    assert_cell(imagej("a.tif", cell(), resolution, per, unit=unit, spacing=spacing))


def test_each_of_imagejs_axes_may_have_its_own_unit():
    volume = mc.Volume.load(
        imagej("a.tif", cell(), unit=r"\u03BCm", yunit="nm", zunit="cm", spacing=13)
    )
    np.testing.assert_allclose(volume.spacing, (0.5, 0.0005, 130_000))


def test_what_a_tiff_leaves_unclear_is_told_of():
    with pytest.warns(UserWarning, match="per cm by its tag, but per mm"):
        mc.Volume.load(imagej("a.tif", cell(), 2, 3, unit="mm"))
    with pytest.warns(UserWarning, match="um, um, sec, which cannot be converted"):
        mc.Volume.load(imagej("a.tif", cell(), unit="um", zunit="sec"))
    tifffile.imwrite("b.tif", cell(), resolution=(20_000, 20_000), resolutionunit=3)
    with pytest.warns(UserWarning, match="pixels of 0.5 um, but no step in z"):
        mc.Volume.load("b.tif")


def image(inside, sizes=SIZES, channels=1):
    shape = f'SizeX="28" SizeY="24" SizeZ="16" SizeC="{channels}" SizeT="1" DimensionOrder="XYZCT"'
    pixels = f'<Pixels ID="Pixels:0" Type="uint16" {shape} {sizes}>{inside}</Pixels>'
    return f'<Image ID="Image:0">{pixels}</Image>'


def write(name, data, inside):
    tifffile.imwrite(
        name, data, description=OME.format(f"urn:{Path(name).name}", inside), metadata=None
    )
    return name


@pytest.mark.parametrize(
    ("z", "positions", "unit"),
    [
        (Z, Z, "&#181;m"),
        (Z, 5e5 - 1000 * Z, "nm"),
        (uneven := 30 * (Z / 30) ** 1.2, uneven + 9, ""),
    ],
)
def test_with_no_z_size_the_planes_positions_give_it(z, positions, unit):
    stated = unit and f'PositionZUnit="{unit}"'
    planes = [f'<Plane TheZ="{k}" PositionZ="{at}" {stated}/>' for k, at in enumerate(positions)]
    assert_cell(write("a.ome.tif", cell(z), image("<TiffData/>" + "".join(planes), SIZES[:39])))


def test_with_no_z_size_and_no_positions_there_is_a_message():
    write("a.ome.tif", cell(), image("<TiffData/>", SIZES[:39]))
    with pytest.warns(UserWarning, match="states no step in z.*--spacing"):
        mc.Volume.load("a.ome.tif")
    assert_cell(mc.Volume.load("a.ome.tif", spacing=(0.5, 0.5, 2)))


def listed(name, z=0, channel=0, count=1):
    place = f'FirstZ="{z}" FirstC="{channel}" IFD="0" PlaneCount="{count}"'
    return f'<TiffData {place}><UUID FileName="{name}">urn:{name}</UUID></TiffData>'


def write_set(home):
    """Write a file for each plane, in an order that their names do not give."""
    Path("set").mkdir()
    names = [f"p{z * 7 % 16}.ome.tif" for z in range(16)]
    described = image("".join(listed(name, z) for z, name in enumerate(names)))
    pointer = f'<BinaryOnly MetadataFile="{home}" UUID="urn:{home}"/>'
    for name, plane in zip(names, cell(), strict=True):
        write(f"set/{name}", plane, described if home in (name, "each") else pointer)
    if home.endswith(".ome"):
        Path("set", home).write_text(OME.format(f"urn:{home}", described), encoding="utf-8-sig")


@pytest.mark.parametrize("home", ["cell.companion.ome", "p5.ome.tif", "each"])
def test_a_set_of_files_opens_by_its_folder_or_by_any_of_them(home, refused):
    write_set(home)
    for path in ("set", "set/p3.ome.tif", f"set/{home}".replace("each", "p0.ome.tif")):
        assert_cell(path)
    Path("set/p9.ome.tif").unlink()
    refused("set/p3.ome.tif", "cut short or damaged")


def test_a_set_that_has_lost_its_metadata_says_so():
    write_set("cell.companion.ome")
    Path("set/cell.companion.ome").unlink()
    with pytest.warns(UserWarning, match="in cell.companion.ome, which is missing"):
        assert mc.Volume.load("set").unit is None


def test_a_stack_of_a_set_opens_as_itself_at_the_sets_size():
    pointer = '<BinaryOnly MetadataFile="a.companion.ome" UUID="urn:a"/>'
    write("c0.ome.tif", 0 * cell(), pointer), write("c1.ome.tif", cell(), pointer)
    files = "".join(listed(f"c{at}.ome.tif", 0, at, 16) for at in (0, 1))
    Path("a.companion.ome").write_text(OME.format("urn:a", image(files, channels=2)))
    assert_cell("c1.ome.tif")
    assert_cell(mc.Volume.load(".", channel=1))


def write_micro_manager(stacks, **planned):
    """Write (position, z, y, x) in Micro-Manager's layout, where samples follow each directory."""
    positions, slices, height, width = stacks.shape
    summary = {"MicroManagerVersion": "2", "Frames": 1, "Slices": slices, "Positions": positions}
    summary["StagePositions"] = [{"Label": f"Pos{at}"} for at in range(positions)]
    text = json.dumps(summary | planned).encode().ljust(400)
    note = b"ImageJ=1.51s\nunit=um\nspacing=2.0\n".ljust(48, b"\0")
    count, size, first = positions * slices, 2 * width * height, 40 + len(text)
    starts = first + np.arange(count + 1) * (162 + size)
    end = int(starts[-1])
    tags = [
        (256, 4, 1, width),
        (257, 4, 1, height),
        (258, 3, 1, 16),
        (259, 3, 1, 1),
        (262, 3, 1, 1),
    ]
    tags += [(270, 2, 48, end + 8), (273, 4, 1, None), (278, 4, 1, height), (279, 4, 1, size)]
    tags += [(282, 5, 1, end), (283, 5, 1, end), (296, 3, 1, 3), (51123, 2, 8, end + 56)]
    header = (first, 54773648, end + 64, 0, 0, 0, 0, 2355492, len(text))
    raw = struct.pack("<2sH9I", b"II", 42, *header) + text
    for at, plane in enumerate(stacks.reshape(count, -1)):
        entries = (struct.pack("<HHII", *tag[:3], tag[3] or starts[at] + 162) for tag in tags)
        following = starts[at + 1] if at + 1 < count else 0
        raw += (
            struct.pack("<H", 13) + b"".join(entries) + struct.pack("<I", following) + bytes(plane)
        )
    index = [(0, at % slices, 0, at // slices, starts[at]) for at in range(count)]
    raw += struct.pack("<II", 20_000, 1) + note + b'{"a": 1}' + struct.pack("<II", 3453623, count)
    Path("a_MMStack.ome.tif").write_bytes(raw + np.array(index, "<u4").tobytes())
    return "a_MMStack.ome.tif"


def test_stage_positions_are_series_and_never_slices(refused):
    path = write_micro_manager(np.stack([0 * cell(), cell()]))
    refused(path, "stage positions with --series: 0 .Pos0.; 1 .Pos1.")
    assert_cell(mc.Volume.load(path, series=1))
    assert_cell(mc.Volume.load(path, series="Pos1"))
    refused(write_micro_manager(cell()[:, None]), "a 2D image", series=3)


def test_part_of_an_acquisition_is_read_only_if_its_stack_is_whole(refused):
    assert_cell(write_micro_manager(cell()[None], Positions=3))
    assert_cell(write_micro_manager(cell()[None], Frames=5))
    refused(write_micro_manager(cell()[None, :9], Slices=16), "cut short.*9 of its 16 slices")


def test_a_timepoints_own_file_gives_that_timepoint_unless_another_is_chosen():
    stacks = [0 * cell(), cell(), cell() // 2]
    names = [f"t{at}.ome.tif" for at in range(3)]
    files = (
        listed(name, count=16).replace("IFD", f'FirstT="{at}" IFD') for at, name in enumerate(names)
    )
    described = image("".join(files)).replace('SizeT="1"', 'SizeT="3"')
    for name, stack in zip(names, stacks, strict=True):
        write(name, stack, described)
    assert_cell("t1.ome.tif")
    for path in (".", "t0.ome.tif", "t2.ome.tif"):
        assert_cell(mc.Volume.load(path, timepoint=1))
