"""Several levels of one source, levels in sigmas, and the colours that reach files."""

import json
import math
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import trimesh
from matplotlib import colormaps

import mcubes_gpu as mc
from tests import threemf
from tests.glb import glb
from tests.oracle import noise

DISTANCE = ["sqrt(x^2 + y^2 + z^2)", "--resolution", 32]
TWO = ["--surface", "0.8:tab:blue:0.25", "--surface", "0.4:#ff8000"]
VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then(r => console.log(JSON.stringify(r.issues)));
"""


def srgb(linear):
    linear = np.asarray(linear)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)


def save_orbital():
    x, y, z = np.mgrid[-4:4:33j, -4:4:33j, -4:4:33j]
    np.save("p.npy", data := z * np.exp(-(x * x + y * y + z * z) / 2))
    return data


@pytest.mark.parametrize("words", [[], ["--brick", 12], ["--sharp"], ["--triangles", 2000]])
def test_each_surface_is_a_part_with_its_colour_and_opacity(command, words):
    status, out, err = command("export", *DISTANCE, *TWO, *words, "-o", "a.glb")
    assert (status, err) == (0, "") and "levels 0.8 0.4" in out
    parts = trimesh.load("a.glb").geometry
    for name, radius in (("level 0.8", 0.8), ("level 0.4", 0.4)):
        assert parts[name].volume == pytest.approx(4 / 3 * math.pi * radius**3, rel=0.03)
    assert "--triangles" not in words or 1900 < sum(len(p.faces) for p in parts.values()) <= 2000
    outer, inner = glb("a.glb")[0]["materials"]
    assert (outer["alphaMode"], "alphaMode" in inner) == ("BLEND", False)
    *color, opacity = outer["pbrMetallicRoughness"]["baseColorFactor"]
    np.testing.assert_allclose([*255 * srgb(color), opacity], [0x1F, 0x77, 0xB4, 0.25])


def test_levels_whose_caps_coincide_are_simplified_into_solids(command):
    np.save("a.npy", -np.linalg.norm(np.indices((9, 25, 25)).T - (0, 12, 12), axis=-1).T)
    words = ["--surface=-11", "--surface=-6", "--closed", "--smooth", 2, "--triangles", 900]
    assert command("export", "a.npy", *words, "-o", "a.glb")[0] == 0
    assert [part.is_volume for part in trimesh.load("a.glb").geometry.values()] == [True, True]


def test_3mf_and_ply_hold_colour_and_opacity(command):
    command("export", *DISTANCE, *TWO, "-o", "a.3mf")
    assert threemf.colors_of("a.3mf") == ["#1F77B440", "#FF8000"]
    command("export", *DISTANCE, *TWO[:2], "--brick", 12, "-o", "a.ply")
    assert (trimesh.load_mesh("a.ply").visual.vertex_colors == (0x1F, 0x77, 0xB4, 64)).all()


@pytest.mark.parametrize("words", [["--level", 0.2], ["--level", -0.2], ["--surface", "-0.2::50%"]])
def test_lobes_are_two_outward_solids_in_two_colours(command, words):
    save_orbital()
    assert command("export", "p.npy", "--lobes", *words, "--closed", "-o", "a.glb")[::2] == (0, "")
    parts = trimesh.load("a.glb").geometry
    above, below = parts["level 0.2"], parts["level -0.2"]
    assert above.volume == pytest.approx(below.volume, rel=1e-3) and above.volume > 0
    assert above.centroid[2] > 16 > below.centroid[2]
    assert len({str(one["pbrMetallicRoughness"]) for one in glb("a.glb")[0]["materials"]}) == 2


def test_the_lobes_of_a_volume_hold_three_quarters_of_its_square_by_default(command):
    data = save_orbital()
    level = float(
        re.search(r"levels (\S+)", command("export", "p.npy", "--lobes", "-o", "a.obj")[1])[1]
    )
    assert (data[abs(data) >= level] ** 2).sum() / (data**2).sum() == pytest.approx(0.75, abs=0.03)


def test_surfaces_share_one_colour_scale_in_a_glb(command):
    words = ["--surface=0.8::0.5", "--surface=0.4", "--color-by", "z", "--colormap", "magma"]
    assert command("export", *DISTANCE, *words, "-o", "a.glb")[::2] == (0, "")
    document, read = glb("a.glb")
    both = [mesh["primitives"][0]["attributes"] for mesh in document["meshes"]]
    heights, colors = (np.vstack([read(one[n]) for one in both]) for n in ("POSITION", "COLOR_0"))
    heights = heights[:, 2].astype(float)
    expected = colormaps["magma"]((heights - heights.min()) / np.ptp(heights))[:, :3]
    np.testing.assert_allclose(srgb(colors), expected, atol=0.0021)
    factors = [one["pbrMetallicRoughness"]["baseColorFactor"] for one in document["materials"]]
    assert factors == [[1, 1, 1, 0.5], [1, 1, 1, 1]]


def test_points_keep_their_values_and_a_moving_field_its_time(command):
    words = ["sphere", "--resolution", 12, "--time", 2, "--color-by", "x + t", "--limits", 1, 3]
    assert command("export", *words, "--points", "-o", "a.ply")[::2] == (0, "")
    rows = trimesh.load("a.ply").metadata["_ply_raw"]["vertex"]["data"]
    np.testing.assert_allclose(rows["value"], rows["x"] + 2, atol=1e-6)


@pytest.mark.parametrize(
    "words",
    [
        [*DISTANCE, "--level", 0.5],
        [*DISTANCE, *TWO, "--unit", "mm"],
        ["flange", "--resolution", 24, "--sharp", "--color-by", "sqrt(x)", "--surface", "0::0.5"],
        ["labels.npy", "--all-labels", "--smooth", 2, "--triangles", 3000],
        *(["labels.npy", "--unit", unit, "--up=-x"] for unit in ("km", "mi", "angstrom", "pm")),
        ["far.mha"],
    ],
)
def test_khronos_validator_finds_nothing_wrong(command, program, words):
    node = [program("node"), "-e"]
    if subprocess.run([*node, 'require("gltf-validator")'], capture_output=True).returncode:
        pytest.skip(f"npm's gltf-validator is not in NODE_PATH ({os.environ.get('NODE_PATH')})")
    np.save("labels.npy", (noise((8, 8, 8)) * 3).astype("u1"))
    header = "NDims = 3\nDimSize = 2 2 2\nOffset = 5e5 5e6 9\nElementType = MET_UCHAR\n"
    Path("far.mha").write_text(header + "ElementDataFile = LOCAL\n10000000")
    assert command("export", *words, "-o", "a.glb")[0] == 0
    issues = json.loads(subprocess.check_output([*node, VALIDATE, "a.glb"]))
    assert (issues["numErrors"], issues["numWarnings"]) == (0, 0), issues["messages"]


@pytest.mark.parametrize("text", ["2sigma", " 2 Sigma", "+2.0σ", "20e-1sigmas"])
def test_a_level_in_sigmas_is_of_the_finite_real_values(text):
    data = noise((12, 13, 14)) ** 4
    data[0, 0, :3] = np.nan, np.inf, -np.inf
    volume, values = mc.Volume(data, scale=-2, offset=1), 1 - 2.0 * data[np.isfinite(data)]
    level = values.mean(dtype=float) + 0.5 * values.std(dtype=float)
    with mc.Isosurface(volume, text) as surface:
        assert surface.level == pytest.approx(level + 1.5 * values.std(dtype=float))
        surface.level = "0.5sigma"
        found = surface.mesh()
    for mesh in (found, mc.extract(volume, "0.5sigma", brick=6)):
        assert mesh.area == pytest.approx(mc.extract(volume, level).area, rel=1e-5)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("p.npy --lobes -o a.stl", "--lobes writes an .obj, .glb or .3mf"),
        ("p.npy --surface 0.1 --surface 0.2 -o a.ply", "More than one --surface"),
        ("p.npy --surface 0.1 --level 0.2 -o a.glb", "not both"),
        ("p.npy --surface 0.1 --all-labels -o a.glb", "labels have none"),
        ("p.npy --lobes --inside below -o a.glb", "leave out --inside"),
        ("p.npy --lobes --level 0 -o a.glb", "cannot be 0"),
        ("p.npy --surface 0.1:reed -o a.glb", "Did you mean red"),
        ("p.npy --surface 0.1:red:30 -o a.glb", "from 0, for clear, to 1"),
        ("p.npy --surface 0.1:red:half -o a.glb", "an opacity is"),
        ("p.npy --surface red -o a.glb", "such as '3sigma'"),
        ("p.npy --surface nan -o a.glb", "finite"),
        ("p.npy --surface 8 --surface 9 -o a.glb", "Nothing was written"),
        ("sphere --level 3sigma -o a.glb", "for sampled volumes"),
        ("p.npy --color-by gone.cube -o a.glb", "does not exist"),
        ("p.npy --color-by z --limits 1 -o a.glb", "LOW HIGH"),
    ],
)
def test_what_cannot_be_exported_is_named(command, line, message):
    save_orbital()
    status, _, err = command("export", *line.split())
    assert status != 0 and message in err
    assert os.listdir() == ["p.npy"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--surface 0.1 --surface 9 -o a.glb", "no surface at level 9"),
        ("--surface 0.1:red -o a.stl", "has no colours"),
        ("--surface 0.1:0.5 -o a.glb", "write --surface 0.1::0.5"),
        ("--level 0.1 --color-by z -o a.stl", "loses the vertices' colours"),
        ("--surface 0.1:red --color-by z -o a.glb", "--color-by gives them"),
        ("--level 0.1 --colormap jet -o a.glb", "there is no --color-by"),
    ],
)
def test_what_is_lost_gets_one_warning(command, line, message):
    save_orbital()
    status, _, err = command("export", "p.npy", *line.split())
    assert (status, len(err.splitlines())) == (0, 1) and message in err
