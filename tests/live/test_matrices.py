"""NumPy's copy of a PyGLM matrix is transposed."""

import numpy as np
import pytest
from pyglm import glm

import mcubes_gpu as mc
from mcubes_gpu.live.draw_arguments import matrix_of

PROJECTIONS = {
    "perspective": glm.perspective(0.7, 1.5, 0.1, 20),
    "left-handed, with depths from 0": glm.perspectiveLH_ZO(0.7, 1, 1, 9),
    "infinite": glm.infinitePerspective(1, 1, 0.1),
    "off its axis": glm.frustum(-0.1, 0.3, -0.2, 0.1, 1, 9),
    "orthographic": glm.ortho(-2, 2, -1, 1, 0.1, 20),
    "orthographic from the eye": glm.ortho(-1, 1, -1, 1, 0, 10),
}
VIEW = glm.lookAt((3, -4, 2), (0.1, 0, 0), (0, 0, 1))


@pytest.mark.parametrize("kind", PROJECTIONS)
@pytest.mark.parametrize("view", [glm.mat4(), VIEW])
def test_a_transposed_projection_is_refused_with_or_without_its_view(kind, view):
    with pytest.raises(mc.Error, match="projection seems to be transposed"):
        matrix_of("projection", np.array(PROJECTIONS[kind] * view))


def test_no_right_matrix_is_taken_for_a_transposed_one():
    simplest = glm.mat4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, -0.5, 0, 0, 0, 1)
    assert matrix_of("projection", simplest)[2, 3] == -0.5
    oblique = glm.mat4(2, 0, 0.3, 0, 0, 2, 0.2, 0, 0, 0, -1, -1, 0, 0, -1, 0)
    symmetric = glm.infinitePerspective(1, 1, 0.5)  # it equals its transpose
    views = [glm.mat4(), VIEW, VIEW * glm.scale((2, 3, -4)), glm.rotate(1, (1, 2, 3))]
    views += [glm.translate((0, 0, -distance / 2)) for distance in range(3, 40)]
    for projection in (*PROJECTIONS.values(), oblique, symmetric, glm.mat4()):
        for view in views:
            expected = np.array(projection * view).T
            np.testing.assert_array_equal(matrix_of("projection", expected), expected)
