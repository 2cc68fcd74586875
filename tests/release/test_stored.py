"""Files that users stored with a release still work.

Each folder here holds files that the release of its name wrote or read, and the expected values
are what that release gave. Add a folder for each release, and never edit one.
"""

import json
from pathlib import Path

import pytest

import mcubes_gpu as mc

HERE = Path(__file__).parent
TYPED = {"radius": 0.35, "count": 4, "hollow": True, "stretch": (0.7, 0.6), "centre": (0, 0, 0.1)}
UNTYPED = {"tube": 0.3, "angle": 1, "roughness": 0}


@pytest.mark.parametrize(
    ("scene", "options", "area", "volume"),
    [
        ("99cef3b/scene.glsl", {}, 11.66159, 1.181999),
        ("99cef3b/scene.glsl", {"time": 1, "params": UNTYPED}, 13.78938, 1.809601),
        ("5498105/typed.glsl", {}, 3.155381, 0.2452795),
        ("5498105/typed.glsl", {"time": 1, "params": TYPED}, 10.04536, 0.5086691),
        ("5498105/toy.glsl", {}, 23.78854, 8.519803),
        ("5498105/toy.glsl", {"time": 1, "params": {"size": 0.6}}, 15.08091, 4.061421),
        ("5498105/renamed_toy.glsl", {"time": 1}, 4.102531, 0.7120284),
    ],
)
@pytest.mark.filterwarnings("ignore:.*channels are black")
def test_a_scene_gives_the_surface_that_it_gave(scene, options, area, volume):
    mesh = mc.extract(HERE / scene, resolution=48, **options)
    assert (mesh.area, mesh.volume) == pytest.approx((area, volume), rel=1e-4)


@pytest.mark.parametrize(
    ("scene", "parameters", "bounds"),
    [
        (
            "99cef3b/scene.glsl",
            "tube = 0.25 (0.05 to 0.5), angle = 0.523599, roughness = 0.04",
            "(-1.5, -1.25, -1) to (1.5, 1.25, 1)",
        ),
        (
            "5498105/typed.glsl",
            "radius = 0.25 (0.1 to 0.5), int count = 3 (1 to 6), bool hollow = false, vec2 "
            "stretch = 0.8,0.5, vec3 centre = 0,0,0 (-1.25 to 1.25), vec3 axis = "
            "0.408248,0.408248,0.816497, wall = 0.1",
            "(-1.25, -1, -0.785398) to (1.25, 1, 0.785398)",
        ),
        ("5498105/toy.glsl", "size = 0.9 (0.5 to 1.5)", "(-2, -2, -2) to (2, 2, 2)"),
    ],
)
def test_a_scene_keeps_its_parameters_ranges_and_bounds(command, scene, parameters, bounds):
    printed = command("info", HERE / scene)[1]
    assert f" {parameters}\n" in printed
    assert f" {bounds}\n" in printed


@pytest.mark.parametrize(
    ("scene", "parameters"),
    [
        ("cayley", {"twist": 16.0}),
        ("flange", {"bore": 0.24, "bolts": 6.0, "fillet": 0.12}),
        ("gyroid", {"periods": 4.0, "thickness": 0.0}),
        ("mandelbulb", {"power": 8.0, "skin": 0.004}),
        ("marschner-lobb", {"frequency": 6.0, "alpha": 0.25}),
        ("metaballs", {"radius": 0.22}),
        ("sphere", {"radius": 0.75}),
        ("terrain", {"relief": 0.5, "caves": 0.3}),
    ],
)
def test_the_built_in_scenes_keep_their_names_and_defaults(scene, parameters):
    with mc.Isosurface(scene, resolution=4) as surface:
        assert surface.params.items() >= parameters.items()


@pytest.mark.parametrize(
    ("release", "baseline", "flags"),
    [
        ("99cef3b", "capture", "gyroid --resolution 16 --resolution 12"),
        ("5498105", "capture/summary.json", "--resolution 16 --mode indexed --mode histopyramid"),
    ],
)
def test_a_summary_in_format_1_is_a_baseline_and_no_key_is_lost(command, release, baseline, flags):
    words = [*flags.split(), "--frames", 3, "--size", "96x64", "-o", "now"]
    status, printed, errors = command("capture", *words, "--baseline", HERE / release / baseline)
    assert status == 0, errors
    then = json.loads((HERE / release / "capture" / "summary.json").read_text())
    now = json.loads(Path("now/summary.json").read_text())
    assert now["format"] == 1
    assert keys_of(now) >= keys_of(then)
    rows = printed.splitlines()[2 : 2 + len(then["runs"])]
    for before, after, row in zip(then["runs"], now["runs"], rows, strict=True):
        assert row.endswith(f" {after['frame_ms']['median'] / before['frame_ms']['median']:.2f}x")
        assert after["triangles"] == pytest.approx(before["triangles"], rel=0.01)
        assert keys_of(after) >= keys_of(before)
        assert Path("now", f"{after['mode']}-{'x'.join(map(str, after['shape']))}.png").exists()
    assert Path("now/frames.csv").exists() and Path("now/frame-times.png").exists()


def keys_of(record):
    """Return a dictionary's keys, and those of the dictionaries directly inside it."""
    inner = {(key, name) for key, part in record.items() if isinstance(part, dict) for name in part}
    return {*record, *inner}
