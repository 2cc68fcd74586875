import io
from contextlib import redirect_stderr, redirect_stdout

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.cli import main
from tests import oracle


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data():
    """Indexed x, y, z, with no two sides alike."""
    return (oracle.noise((5, 6, 7)) * 200).astype(np.int16)


@pytest.fixture
def oblique():
    """Turned, sheared, anisotropic and left-handed."""
    return np.array([[-1.5, 0.5, 0, 10], [0.25, 2, 0.5, -20], [0, -0.5, 3, 30], [0, 0, 0, 1]])


@pytest.fixture
def check():
    """Assert that a file's mesh is that of these real values under this affine."""

    def compare(path, values, affine=None, **reading):
        affine = np.eye(4) if affine is None else affine
        volume = mc.Volume.load(path, **reading)
        level = float(np.median(values)) + 0.0371
        expected = oracle.crossings(values, level) @ affine[:3, :3].T + affine[:3, 3]
        tolerance = 1.2e-3 * np.linalg.norm(affine[:3, :3], axis=0).max()
        assert len(expected)
        oracle.assert_same_points(mc.extract(volume, level).vertices, expected, tolerance)
        assert oracle.signed_volume(mc.extract(volume, level, closed=True)) > 0
        return volume

    return compare


@pytest.fixture
def info():
    """What `info` prints, by name."""

    def facts(*words):
        with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as errors:
            assert main(["info", *map(str, words)]) == 0, errors.getvalue()
        out = printed.getvalue()
        return {
            name: fact.strip() for name, fact in (row.split(": ", 1) for row in out.splitlines())
        }

    return facts


@pytest.fixture
def refused(capfd):
    """Assert that a file is refused by name, for this cause, with nothing else printed."""

    def load(path, cause, **reading):
        with pytest.raises(mc.Error, match=cause) as caught:
            mc.Volume.load(path, **reading)
        assert str(path) in str(caught.value)
        assert capfd.readouterr() == ("", "")

    return load
