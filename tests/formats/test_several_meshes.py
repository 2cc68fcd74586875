import numpy as np
import pytest
import trimesh

import mcubes_gpu as mc
from tests import threemf
from tests.oracle import dot

ODD = 'a<b & "c" # \\\nv 1 2 3'


def specks(**frame):
    return [mc.extract(mc.Volume(dot(), n, (9 * n, 0, 0), **frame), 0.5) for n in (1, 2)]


@pytest.mark.parametrize("suffix", [".glb", ".3mf", ".obj"])
def test_each_is_a_part_under_its_name(suffix, tmp_path):
    small, large = specks()
    path = tmp_path / f"a{suffix}"
    for meshes, names in [
        ([small, large.styled(name="large")], ["surface 1", "large"]),
        ({"one": small.styled(name="was"), 5: large}, ["one", "label 5"]),
    ]:
        mc.save(meshes, path)
        parts = threemf.parts_of(path)
        assert [parts[name].volume for name in names] == pytest.approx([1 / 6, 8 / 6])
    mc.save({ODD: small, "côte": large}, path)
    assert len(trimesh.load_mesh(path).vertices) == 12


def test_colours_reach_glb_and_3mf(tmp_path):
    small, large = specks()
    meshes = {"a": small.styled(color="red"), "b": large.styled(color="#00FF00")}
    assert small.color is small.name is None
    mc.save(meshes, tmp_path / "a.glb")
    parts = trimesh.load(tmp_path / "a.glb").geometry
    assert parts["b"].visual.material.baseColorFactor.tolist() == [0, 255, 0, 255]
    mc.save(meshes, tmp_path / "a.3mf")
    assert threemf.colors_of(tmp_path / "a.3mf") == ["#FF0000", "#00FF00"]
    with pytest.raises(ValueError, match="no colour"):
        small.styled(color="reddish")


def test_a_unit_says_what_the_numbers_are(tmp_path):
    mesh = specks()[1]
    mesh.save(tmp_path / "a.glb", unit="millimetres")
    np.testing.assert_allclose(trimesh.load(tmp_path / "a.glb").extents, 0.002)
    mc.save(specks(unit="in"), tmp_path / "a.3mf", unit="inch")
    assert trimesh.load(tmp_path / "a.3mf").units == "inch"
    assert mesh.unit is None


def test_what_cannot_be_one_file_is_refused_and_the_old_one_stays(tmp_path):
    (path := tmp_path / "a.glb").write_text("mine")
    empty = mc.extract(dot(), 2)
    for meshes, unit, message in [
        ([], None, "empty"),
        ([empty, empty], None, "empty"),
        ([dot()], None, "meshes, not of ndarray"),
        (specks(), "furlong", "must be one of Mm, km, hm, m,"),
        (specks(unit="mm"), "cm", "says that it is in mm"),
        (specks(unit="mm") + specks(), None, "one unit, but these have: mm, none"),
        (specks(space="RAS") + specks(space="LPS"), None, "one frame"),
    ]:
        with pytest.raises(ValueError, match=message):
            mc.save(meshes, path, unit=unit)
    with pytest.raises(ValueError, match="path comes last"):
        mc.save(path, specks())
    assert path.read_text() == "mine"
    with pytest.raises(ValueError, match=r"\.obj, \.glb or \.3mf"):
        mc.save(specks(), tmp_path / "a.stl")
    with pytest.warns(UserWarning, match="left out: gone"):
        mc.save({"gone": empty, "kept": specks()[0]}, path)
    assert list(trimesh.load(path).geometry) == ["kept"]
