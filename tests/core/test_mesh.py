import dataclasses

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.oracle import assert_same_mesh, dot


def test_area_and_volume_hold_far_from_the_origin():
    mesh = mc.extract(mc.Volume(dot(), origin=1e9))
    assert (mesh.area, mesh.volume) == pytest.approx((3**0.5, 1 / 6))


def test_a_hole_a_flipped_face_or_a_doubled_one_is_not_watertight():
    mesh = mc.extract(dot())
    faces = mesh.faces
    assert mesh.is_watertight
    for spoilt in (faces[1:], faces[2:], np.r_[faces[:1, ::-1], faces[1:]], np.r_[faces, faces]):
        assert not dataclasses.replace(mesh, faces=spoilt).is_watertight


def test_the_largest_piece_is_the_mesh_of_that_piece_alone():
    data = np.zeros((12, 9, 9))
    data[5:9, 2:6, 2:6] = 1
    alone = mc.extract(mc.Volume(data, unit="mm"))
    data[1, 1, 1] = data[11, 8, 8] = 1
    largest = mc.extract(mc.Volume(data, unit="mm")).largest()
    assert_same_mesh(largest, alone)
    assert (largest.unit, largest.faces.dtype) == ("mm", np.int32)
    assert len(mc.extract(data, 7).largest().faces) == 0
