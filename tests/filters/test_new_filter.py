"""A filter that the package has never heard of works everywhere once FilterOptions lists it."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.filters.pieces import WithoutSpecks
from mcubes_gpu.viewer import export
from tests.viewer.conftest import Driven

SPHERE = ["sphere", "--resolution", 16]


@dataclass(frozen=True)
class Scale(Filter):
    scale: float
    title, bytes_per_face = "Scaling", 6

    def apply(self, mesh, open_device):
        return replace(mesh, vertices=mesh.vertices * np.float32(self.scale))


@pytest.fixture(autouse=True)
def listed(monkeypatch):
    """Let --min-volume stand for the filter's own flag."""
    steps = FilterOptions._steps

    def with_scale(options):
        for step in steps(options):
            yield Scale(options.min_volume) if isinstance(step, WithoutSpecks) else step

    monkeypatch.setattr(FilterOptions, "_steps", with_scale)


def radius(name):
    return np.linalg.norm(trimesh.load_mesh(name).vertices, axis=1).mean()


@pytest.mark.parametrize("name", ["a.stl", "a.ply", "a.glb"])
@pytest.mark.parametrize("words", [[], ["--brick", 7, "--smooth", 1, "--largest"]])
def test_export_applies_it(command, name, words):
    command("export", *SPHERE, *words, "-o", name)
    plain = radius(name)
    assert command("export", *SPHERE, *words, "--min-volume", 0.5, "-o", name)[0] == 0
    assert radius(name) == pytest.approx(plain / 2)


def test_each_label_gets_it(command):
    np.save("a.npy", np.pad([[[1, 0, 2]]], 1))
    out = command("export", "a.npy", "--all-labels", "--min-volume", 2, "-o", "a.glb")[1]
    assert ", 2 x 2 x 6, " in out


def test_render_takes_the_mode_that_can_draw_it(command):
    covered = []
    for words in ([], ["--min-volume", 0.5]):
        picture = ["--transparent", "--size", "200x200", "--camera", "-60,25", "-o", "a.png"]
        command("render", *SPHERE, *words, *picture)
        covered.append(np.asarray(Image.open("a.png"))[..., 3].sum())
    assert covered[1] / covered[0] == pytest.approx(1 / 4, rel=0.03)
    errors = command("render", *SPHERE, "--min-volume", 2, "--mode", "histopyramid", "-o", "a.png")[
        2
    ]
    assert "Scaling needs the indexed mode" in errors


def test_the_viewer_draws_exports_and_copies_it(device, tmp_path):
    session = Driven(device, "sphere", resolution=16)
    try:
        session.state.refilter(min_volume=0.5)
        export.save_mesh(session.state, tmp_path / "a.stl")
        session.settle()
        mesh = mc.extract("sphere", resolution=16)
        expected = mesh.vertices[mesh.faces] / 2
        drawn = session.drawn()
        np.testing.assert_array_equal(drawn, expected)
        saved = trimesh.load_mesh(tmp_path / "a.stl", process=False).triangles
        np.testing.assert_array_equal(saved, expected)
        assert "--min-volume 0.5" in export.command_line(session.state, "export")
    finally:
        session.state.close()
