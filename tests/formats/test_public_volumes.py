"""Files that other people's tools wrote."""

import json
import shutil

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.scans import VOLUMES

_ANSWERS = VOLUMES / "expected.json"
EXPECTED = json.loads(_ANSWERS.read_text()) if _ANSWERS.exists() else {"absent": None}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_gives_its_expected_mesh(volumes, name):
    if name.endswith((".vti", ".vtk")):
        pytest.importorskip("vtkmodules")
    expected = EXPECTED[name]
    mesh = mc.extract(volumes / name, expected["level"])
    expected = expected.get("without_missing", expected)
    assert len(mesh.vertices) == expected["vertices"]
    tolerance = 1e-3 * np.linalg.norm(np.subtract(expected["max"], expected["min"]))
    for measure in ("min", "max", "mean"):
        found = getattr(mesh.vertices.astype(np.float64), measure)(axis=0)
        np.testing.assert_allclose(found, expected[measure], atol=tolerance)
    if "vtk_area" in expected:
        assert mesh.area == pytest.approx(expected["vtk_area"], rel=0.03)


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("kept", [0, 0.001, 0.5, 0.98])
def test_none_is_read_once_cut_short(volumes, refused, tmp_path, name, kept):
    if (volumes / name).is_dir():
        shutil.copytree(volumes / name, name, copy_function=shutil.copyfile)
        victim = sorted((tmp_path / name).iterdir())[2]
        kept = max(kept, 0.05)  # with no signature and no extension, it would be a stray
    else:
        for file in volumes.glob(f"{name.split('.')[0]}.*"):
            shutil.copyfile(file, file.name)
        victim = max(tmp_path.iterdir(), key=lambda file: file.stat().st_size)
    if name.endswith(".tif"):
        kept = min(kept, 0.9)  # what follows that is not needed: ImageJ puts the pixels first
    victim.write_bytes(victim.read_bytes()[: int(kept * victim.stat().st_size)])
    refused(name, "Cannot read")
