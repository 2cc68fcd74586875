import dataclasses
from dataclasses import replace

import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from mcubes_gpu.geometry import take
from mcubes_gpu.geometry.renumbering import Numbering, concatenate
from tests.oracle import assert_same_mesh, dot

CORNER = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]


def test_vertices_and_faces_alone_make_a_whole_mesh(tmp_path):
    mesh = mc.Mesh(*CORNER)
    assert (mesh.is_watertight, mesh.volume) == (True, pytest.approx(1 / 6))
    np.testing.assert_allclose(mesh.normals, [[-(3**-0.5)] * 3, *np.eye(3)], atol=1e-6)
    mesh.save(tmp_path / "a.ply")
    assert trimesh.load_mesh(tmp_path / "a.ply").volume == pytest.approx(1 / 6)
    assert np.asarray(mc.render(mesh, size=(16, 16), transparent=True))[8, 8, 3] == 255


def test_every_attribute_of_a_mesh_is_a_field_that_replace_keeps():
    mesh = mc.extract("sphere", resolution=8).colored_by("z").styled(name="ball", opacity=0.5)
    assert vars(mesh).keys() == {field.name for field in dataclasses.fields(mesh)}
    assert all(value is vars(mesh)[name] for name, value in vars(replace(mesh)).items())


@pytest.mark.parametrize(
    ("faces", "said"), [([[0, 1, 4]], "number its 4"), ([[0, 1, -1]], "from 0"), ([[0, 1]], "F, 3")]
)
def test_faces_that_do_not_fit_the_vertices_are_refused(faces, said):
    with pytest.raises(mc.Error, match=said):
        mc.Mesh(CORNER[0], faces)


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


def strip(*numbers):
    """A triangle whose every per-vertex array tells its vertices apart."""
    rows = np.repeat(np.float32(numbers)[:, None], 3, axis=1)
    return replace(mc.Mesh(rows, np.int32([[0, 1, 2]]), -rows, "mm"), border=np.uint8(numbers))


def test_take_and_concatenate_carry_every_per_vertex_array():
    nothing = np.empty(0, int)
    parts = [
        (strip(0, 1, 2), Numbering(0, 3, nothing, nothing)),
        (strip(2, 3, 1), Numbering(3, 3, np.array([0, 2]), np.array([2, 1]))),
    ]
    whole = concatenate(parts)
    part = take(whole, np.array([False, True, True, True]), np.int32([[1, 2, 0]]))
    assert whole.faces.tolist() == [[0, 1, 2], [2, 3, 1]]
    for mesh, numbers in [(whole, [0, 1, 2, 3]), (part, [1, 2, 3])]:
        assert mesh.unit == "mm"
        for rows in (mesh.vertices[:, 0], -mesh.normals[:, 2], mesh.border):
            assert rows.tolist() == numbers


def test_a_filtered_mesh_may_be_given_other_vertices():
    mesh = mc.extract(dot(), smooth=1)
    doubled = {name: np.tile(getattr(mesh, name), (2, 1)) for name in ("vertices", "normals")}
    vars(mesh).update(doubled, faces=mesh.faces + 6)
    assert len(mesh.largest().vertices) == 6


@pytest.mark.parametrize("cut", [0, 6])
def test_the_largest_piece_is_not_a_cavity_of_more_area(cut):
    offsets = np.indices((44, 44, 44)) - 21.5
    distance = np.linalg.norm(offsets, axis=0)
    fins = (distance < 15) & ((offsets[0] % 4 < 2) | (np.hypot(*offsets[1:]) < 3))
    mesh = mc.extract(((distance < 19) & ~fins)[cut:])
    cavity = mc.extract(~fins).largest()
    assert cavity.volume < 0 and cavity.area > mesh.area / 2
    assert mesh.largest().area == pytest.approx(mesh.area - cavity.area)
