"""Shadertoy's unsigned distances, which are zero throughout a solid."""

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.oracle import assert_same_mesh

TURNED = """uniform float turn = 0.;
float %s(vec3 p) {
    p.xy *= mat2(cos(turn), sin(turn), -sin(turn), cos(turn));
    vec3 q = abs(p) - vec3(.5, .4, .25);
    return %s;
}"""
UNSIGNED, SIGNED = "length(max(q, 0.))", "length(max(q, 0.)) + min(max(q.x, max(q.y, q.z)), 0.)"


def test_an_unsigned_box_stands_beside_a_signed_ball():
    shader = "float map(vec3 p) { return min(length(max(abs(p) - .4, 0.)), length(p - .7) - .2); }"
    mesh = mc.extract(shader, resolution=64)
    assert mesh.is_watertight
    assert mesh.volume == pytest.approx(0.8**3 + 4 / 3 * np.pi * 0.2**3, rel=0.01)
    np.testing.assert_allclose(mesh.vertices.min(axis=0), -0.4, atol=1e-4)


@pytest.mark.parametrize("turn", [0, 0.5])
@pytest.mark.parametrize("options", [{}, {"resolution": 41}, {"brick": 13}, {"lipschitz": 1}])
def test_it_is_the_solid_that_its_signed_distance_gives(turn, options):
    options = {"resolution": 32, "params": {"turn": turn}, **options}
    found = mc.extract(TURNED % ("map", UNSIGNED), **options)
    expected = mc.extract(TURNED % ("field", SIGNED), **options)
    assert found.is_watertight
    assert len(found.faces) == len(expected.faces)
    assert found.volume == pytest.approx(expected.volume, rel=0.002)


def test_its_edges_can_be_sharpened():
    mesh = mc.extract(TURNED % ("map", UNSIGNED), resolution=24, params={"turn": 0.5}, sharp=True)
    assert mesh.volume == pytest.approx(1 * 0.8 * 0.5, rel=0.001)


def test_a_signed_distance_that_is_zero_at_samples_keeps_its_mesh():
    found, expected = (mc.extract(TURNED % (f, SIGNED), resolution=9) for f in ("map", "field"))
    assert_same_mesh(found, expected)
