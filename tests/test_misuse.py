"""Slips in Python get a true message."""

import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc


@pytest.mark.parametrize("thing", [{}, trimesh.creation.box(), None, 5, {1}, ["a.nii", "b.nii"]])
def test_what_is_no_source_is_named(thing):
    with pytest.raises(mc.Error, match=f"{type(thing).__name__} is not a source.*formula.*array"):
        mc.extract(thing)


@pytest.mark.parametrize(
    "name", ["resolution", "closed", "inside", "smooth", "levle", "param", "mode"]
)
def test_an_option_that_cannot_change_cannot_be_set(name):
    surface = mc.Isosurface("sphere", resolution=4)
    with surface, pytest.raises(AttributeError, match=name):
        setattr(surface, name, 16)


@pytest.mark.parametrize("reach", [1e39, 1e160, 1e308])
@pytest.mark.parametrize("source", ["sphere", lambda x, y, z: x, mc.Particles(np.eye(3))])
def test_bounds_beyond_float32_are_refused(source, reach):
    with pytest.raises(mc.Error, match=r"bounds must be within 1e\+37"):
        mc.extract(source, bounds=(-reach, reach), resolution=4)
