"""Programs written against 99cef3b keep working. Add to these tables, but never edit a row."""

import inspect
import pkgutil
from inspect import Parameter

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.oracle import dot

SURFACE = (
    "resolution=None, bounds=None, time=0.0, params=None, inside=None, closed=False, label=None, "
    "blur=0.0, smooth=0"
)
SIGNATURES = {
    "extract": f"source, level=None, *, {SURFACE}, brick=None",
    "extract_labels": "source, *, closed=True, blur=0.0, smooth=0, brick=None",
    "view": f"source='cayley', level=None, *, mode='histopyramid', {SURFACE}, spheres=False",
    "Isosurface": f"source, level=None, ctx=None, *, {SURFACE}",
    "Isosurface.draw": "self, view, projection, mode='histopyramid'",
    "Isosurface.triangles": "self, mode='histopyramid'",
    "Isosurface.mesh": "self",
    "Isosurface.release": "self",
    "Mesh": "vertices, faces, normals=None, unit=None, space=None",
    "Mesh.largest": "self",
    "Mesh.save": "self, path",
    "Particles": "positions, radius=None",
    "Volume": "data, spacing=None, origin=None, *, affine=None, axes='xyz', space=None, unit=None, "
    "scale=1.0, offset=0.0",
    "Volume.load": "path, *, timepoint=0, series=None, spacing=None, shape=None, dtype=None, "
    "axes=None",
    "compat.marching_cubes": "volume, level=None, *, spacing=(1.0, 1.0, 1.0), step_size=1, "
    "gradient_direction='descent', allow_degenerate=True, method=None, mask=None",
    "distributed.extract": f"array, level=None, *, client=None, brick=None, {SURFACE}",
    "parallel.HistoPyramid": "ctx, size",
    "parallel.HistoPyramid.build": "self, counts",
    "parallel.HistoPyramid.draw": "self, vao, mode=0, vertices_per_output=1",
    "parallel.HistoPyramid.total": "self",
    "parallel.HistoPyramid.release": "self",
    "parallel.SparseMatrix": "values, columns, row_starts, shape",
    "parallel.bins": "labels, count",
    "parallel.compact": "mask",
    "parallel.expand": "counts",
    "parallel.regions": "mask",
    "parallel.scan_rows": "array, step, axis=-1, *, reverse=False, params=None",
}


def in_order(parameters):
    return [name for name, one in parameters.items() if one.kind is not Parameter.KEYWORD_ONLY]


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_released_call_is_still_a_call_with_the_same_defaults(name):
    released = inspect.signature(eval(f"lambda {SIGNATURES[name]}: None")).parameters
    today = inspect.signature(pkgutil.resolve_name(f"mcubes_gpu:{name}")).parameters
    assert in_order(today)[: len(in_order(released))] == in_order(released)
    for argument, one in today.items():
        assert one.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
        assert argument in released or one.default is not Parameter.empty
    assert {n: today[n].default for n in released} == {n: p.default for n, p in released.items()}


def test_every_released_name_is_still_exported():
    for name in [*SIGNATURES, "Error"]:
        module, _, rest = name.partition(".")
        if module in ("compat", "distributed", "parallel"):
            assert rest.split(".")[0] in getattr(mc, module).__all__
        else:
            assert module in mc.__all__
    assert issubclass(mc.Error, Exception)
    assert mc.__version__ >= "0.1.0"


def test_every_released_attribute_still_has_its_meaning(device):
    volume = mc.Volume(dot(), 2, (1, 2, 3), space="RAS", unit="mm", scale=4, offset=1)
    assert (volume.space, volume.unit, volume.scale, volume.offset) == ("RAS", "mm", 4, 1)
    assert (volume.spacing.tolist(), volume.origin.tolist()) == ([2, 2, 2], [1, 2, 3])
    assert (volume.affine @ (1, 1, 1, 1)).tolist() == [3, 4, 5, 1]
    np.testing.assert_array_equal(volume.data, dot())

    with mc.Isosurface(volume) as surface:
        assert (surface.level, surface.time, surface.params) == (3, 0, {})
        mesh = surface.mesh()
    assert (mesh.vertices.shape, mesh.normals.shape, mesh.faces.shape) == ((6, 3), (6, 3), (8, 3))
    assert (mesh.unit, mesh.space, mesh.is_watertight) == ("mm", "RAS", True)
    assert (mesh.area, mesh.volume) == pytest.approx((4 * 3**0.5, 8 / 6))
    mesh.vertices = 2 * mesh.vertices
    assert mesh.largest().volume == pytest.approx(64 / 6)

    assert len(mc.Particles([[0, 0, 0], [1, 1, 1]])) == 2
    matrix = mc.parallel.SparseMatrix([2.0], [1], [0, 1], (1, 2))
    assert (matrix.shape, (matrix @ [3, 4]).tolist()) == ((1, 2), [8])
    with mc.parallel.HistoPyramid(device.ctx, 5) as pyramid:
        assert "uvec2 hp_locate(uint " in pyramid.glsl
