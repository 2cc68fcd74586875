"""What users stored with a release still opens. That release wrote or read its folder here."""

import json
from pathlib import Path

import pytest

import mcubes_gpu as mc

FIRST = Path(__file__).with_name("99cef3b")


@pytest.mark.parametrize(
    ("options", "area", "volume"),
    [
        ({}, 11.66159, 1.181999),
        ({"time": 1, "params": {"tube": 0.3, "angle": 1, "roughness": 0}}, 13.78938, 1.809601),
    ],
)
def test_a_scene_in_the_first_form_gives_the_surface_that_it_gave(options, area, volume):
    mesh = mc.extract(FIRST / "scene.glsl", resolution=48, **options)
    assert (mesh.area, mesh.volume) == pytest.approx((area, volume), rel=1e-4)


def test_it_keeps_its_bounds_parameters_and_ranges(command):
    out = command("info", FIRST / "scene.glsl")[1]
    assert "tube = 0.25 (0.05 to 0.5), angle = 0.523599, roughness = 0.04" in out
    assert "(-1.5, -1.25, -1) to (1.5, 1.25, 1)" in out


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


@pytest.mark.parametrize("baseline", [FIRST / "capture", FIRST / "capture" / "summary.json"])
def test_a_summary_in_format_1_is_a_baseline(command, baseline):
    words = ["gyroid", "--resolution", 16, "--resolution", 12, "--frames", 3, "--size", "96x64"]
    status, out, _ = command("capture", *words, "--baseline", baseline, "-o", "now")
    assert status == 0
    then, now = (
        json.loads((folder / "summary.json").read_text())["runs"]
        for folder in (FIRST / "capture", Path("now"))
    )
    for before, after, row in zip(then, now, out.splitlines()[2:6], strict=True):
        assert row.endswith(f" {after['frame_ms']['median'] / before['frame_ms']['median']:.2f}x")
        assert after["triangles"] == pytest.approx(before["triangles"], rel=0.01)
