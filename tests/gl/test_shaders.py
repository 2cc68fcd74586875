"""Khronos's reference compiler refuses what a lenient driver lets through.

test_drivers.py gives it the passes, as they were composed to run.
"""

import subprocess
import tempfile
from pathlib import Path

import pytest

from mcubes_gpu.core import SHADERS, built_in_scenes
from mcubes_gpu.fields.formula import read_formula
from mcubes_gpu.fields.scene import read_scene
from mcubes_gpu.gl import compose

DRAWN = sorted(
    path.relative_to(SHADERS).as_posix()
    for stage in ("vert", "geom", "frag")
    for path in SHADERS.rglob(f"*.{stage}.glsl")
)
SKIPPING = {"LISTED": 1, "NARROW_BAND": 1}
SLICES = {
    410: {"GREYS": 0, "LEVELS": 2, "NEAREST": 0, "FINE_CELLS": 1},
    430: {"GREYS": 2, "LEVELS": 0, "NEAREST": 1, "FINE_CELLS": 0},
}
VARIANTS = [
    (410, {"READ_THROUGH_IMAGES": 0, "SAMPLE_BITS": 32, "UNEVEN": 0, "TALLY": 0}),
    (430, {"READ_THROUGH_IMAGES": 1, "SAMPLE_BITS": 16, "UNEVEN": 1, "TALLY": 0}),
    (
        410,
        {"READ_THROUGH_IMAGES": 0, "SAMPLE_BITS": 8, "UNEVEN": 1, "TALLY": 1}
        | dict.fromkeys(["FLAT", "LINES", "CLIPPED", "TINTED", "ORTHOGRAPHIC"], 1),
    ),
    (
        410,
        {"READ_THROUGH_IMAGES": 0, "SAMPLE_BITS": 8, "UNEVEN": 0, "TALLY": 0}
        | dict.fromkeys(["PAINTED", "TRANSLUCENT", "CUT_FACE", "LIVE"], 1),
    ),
    (
        410,
        {"READ_THROUGH_IMAGES": 0, "SAMPLE_BITS": 32, "UNEVEN": 0, "TALLY": 0}
        | dict.fromkeys(["MATERIAL", "COLORED"], 1),
    ),
    (410, {"READ_THROUGH_IMAGES": 0, "SAMPLE_BITS": 32, "UNEVEN": 0, "TALLY": 0, **SKIPPING}),
]


def assert_valid(validator, stage, *texts):
    """Check all the shaders in one process, as starting it costs far more than any of them."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.{stage}") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        result = subprocess.run([validator, *paths], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("name", DRAWN)
def test_every_stage_of_a_draw_is_valid_glsl(program, name):
    texts = [
        compose([name], version, {"SUPERSAMPLING": 2, **SLICES[version], **defines}).text
        for version, defines in VARIANTS
    ]
    assert_valid(program("glslangValidator"), name.split(".")[-2], *texts)


@pytest.mark.parametrize("name", [*built_in_scenes(), "-x^2 + atan2(y, a) = min(z, t, 1e-3)"])
def test_every_scene_and_a_formula_is_valid_in_the_oldest_glsl(program, name):
    path = built_in_scenes().get(name)
    field = (read_scene(path) if path else read_formula(name)).code
    defines = {"READ_THROUGH_IMAGES": 0, "MC_BY_PLACE": 1, "OUTPUT": "flat out"}
    code = compose(["sources/evaluate.pass.glsl", "gl/feedback.glsl"], 410, defines, field)
    assert_valid(program("glslangValidator"), "vert", code.text)
