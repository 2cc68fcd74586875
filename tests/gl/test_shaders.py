"""Khronos's reference compiler refuses what a lenient driver lets through."""

import subprocess

import pytest

from mcubes_gpu.core.resources import SHADERS, built_in_scenes
from mcubes_gpu.gl.glsl import Code, compose
from mcubes_gpu.sources.formula import read_formula
from mcubes_gpu.sources.scene import read_scene

EVALUATE = "sources/evaluate.comp.glsl"
SCAN = "parallel/scan.comp.glsl"
STAGES = sorted(
    {p.relative_to(SHADERS).as_posix() for p in SHADERS.rglob("*.*.glsl")} - {EVALUATE, SCAN}
)
VARIANTS = [
    {"READ_THROUGH_IMAGES": 0, "SAMPLE_BITS": 32, "UNEVEN": 0, "COUNT_VERTICES": 0}
    | {"SEAM": 0, "BUCKETS": 1, "DIMENSIONS": 2, "FROM_MASK": 0, "WIDTH": 1},
    {"READ_THROUGH_IMAGES": 1, "SAMPLE_BITS": 16, "UNEVEN": 1, "COUNT_VERTICES": 1}
    | {"SEAM": 1, "BUCKETS": 16, "DIMENSIONS": 3, "FROM_MASK": 1, "WIDTH": 4},
    {"READ_THROUGH_IMAGES": 0, "SAMPLE_BITS": 8, "UNEVEN": 1, "COUNT_VERTICES": 1}
    | {"SEAM": 1, "BUCKETS": 16, "DIMENSIONS": 1, "FROM_MASK": 1, "WIDTH": 4}
    | dict.fromkeys(["FLAT", "LINES", "CLIPPED", "BY_NODE"], 1),
]


@pytest.fixture
def validate(program):
    def check(name, defines, appendix=None):
        words = [program("glslangValidator"), "--stdin", "-S", name.split(".")[-2]]
        text = compose(name, defines, appendix).text
        result = subprocess.run(words, input=text, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout

    return check


@pytest.mark.parametrize("name", STAGES)
def test_every_stage_is_valid_glsl(validate, name):
    for defines in VARIANTS:
        validate(name, defines)


@pytest.mark.parametrize("name", built_in_scenes())
def test_every_scene_is_valid_glsl(validate, name):
    validate(EVALUATE, VARIANTS[0], read_scene(built_in_scenes()[name]).code)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("flag", [0, 1])
def test_the_row_scan_is_valid_glsl(validate, axis, flag):
    flags = dict.fromkeys(["MC_BACKWARDS", "MC_ADDING", "MC_HAS_BEGIN", "MC_CARRYING"], flag)
    validate(SCAN, {"MC_AXIS": axis, **flags}, Code.read(SHADERS / "sources" / "gaussian.glsl"))


def test_a_formula_is_valid_glsl(validate):
    validate(EVALUATE, VARIANTS[0], read_formula("-x^2 + atan2(y, a) = min(z, t, 1e-3)").code)
