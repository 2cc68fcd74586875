"""Meshes, volumes and fields as the parameters of a formula or a scene."""

import dask.array
import numpy as np
import pytest
import trimesh
from scipy.interpolate import RegularGridInterpolator

import mcubes_gpu as mc
from mcubes_gpu.geometry.layers import Layers
from mcubes_gpu.sources import operands
from tests.oracle import assert_same_surface, noise
from tests.parts import TURN, ball, box, from_box

DATA = (noise((12, 14, 17)) * 1000).astype(np.int16)
MASK = noise(DATA.shape, 1) > 0.3
BAND = "max(200.5 - ct, ct - 600.5, 0.5 - mask)"
GRID = {"resolution": (33, 30, 27), "bounds": (-1.31, 1.4)}
SCENE = "float part(vec3 p);\nfloat field(vec3 p) { return %s; }"


def assert_alike(found, expected, tolerance=5e-5):
    assert len(expected.faces)
    np.testing.assert_array_equal(found.faces, expected.faces)
    np.testing.assert_allclose(found.vertices, expected.vertices, rtol=0, atol=tolerance)


def shifted(data):
    volume = mc.Volume(data, spacing=(1, 1, 2))
    volume._layers = Layers.of_slices(data.shape, 0.3 * noise((data.shape[2], 3)).astype(float))
    return volume


PLACINGS = {
    "bare": mc.Volume,
    "zyx": lambda data: mc.Volume(data, (0.5, 1, 2), (3, 4, 5), axes="zyx"),
    "oblique and mirrored": lambda data: mc.Volume(data, affine=np.diag([-1, 2, 1, 1]) @ TURNED),
    "on a map": lambda data: mc.Volume(data, 0.25, (5e5, 5.4e6, 100)),
    "rectilinear": lambda data: mc.Volume(data, coordinates=[UNEVEN[:n] for n in data.shape]),
    "shifted slices": shifted,
}
TURNED = np.block([[TURN, np.ones((3, 1))], [0, 0, 0, 1]])
UNEVEN = np.cumsum(0.2 + noise((17,)))


@pytest.mark.parametrize("placing", PLACINGS)
@pytest.mark.parametrize("brick", [None, 7])
def test_a_masked_band_is_meshed_on_the_volumes_own_grid(placing, brick):
    place = PLACINGS[placing]
    values = np.maximum.reduce([200.5 - DATA, DATA - 600.5, 0.5 - MASK]).astype(np.float32)
    options = {"closed": True, "brick": brick}
    found = mc.extract(BAND, params={"ct": place(DATA), "mask": place(MASK)}, **options)
    assert_alike(found, mc.extract(place(values), 0, inside="below", **options), 0)


def test_a_volume_gives_its_real_values_trilinearly_on_another_grid():
    axes = [np.linspace(-1.5, 1.5, count) for count in DATA.shape]
    axes[2] = -1.5 + 3 * (UNEVEN - UNEVEN[0]) / np.ptp(UNEVEN).astype(float)
    volume = mc.Volume(DATA, coordinates=axes, scale=0.001, offset=-0.5)
    blend = RegularGridInterpolator(axes, DATA * 0.001 - 0.5)
    found = mc.extract("v + x/10", params={"v": volume}, **GRID)
    expected = mc.extract(lambda p: blend(p) + p[:, 0] / 10, **GRID)
    assert found.area == pytest.approx(expected.area, rel=1e-4)


def test_a_lattice_is_cut_by_the_meshs_exact_distances():
    def lattice(x, y, z):
        return np.maximum(from_box(np.stack([x, y, z], -1)), abs(np.sin(5 * x) + y * z) - 0.4)

    found = mc.extract(
        "max(part, abs(sin(5*x) + y*z) - w)", params={"part": box(), "w": 0.4}, **GRID
    )
    assert_alike(found, mc.extract(lattice, **GRID), 1e-3)


def test_a_scene_may_ask_for_a_mesh_at_any_points():
    scene = SCENE % "min(part(3.0 * p - 2.0) / 3.0, part(4.0 * p.zxy + 2.0) / 4.0)"
    sides = (2, 1, 3)

    def field(p):
        return np.minimum(
            from_box(3 * p - 2, sides) / 3, from_box(4 * p[:, [2, 0, 1]] + 2, sides) / 4
        )

    assert_alike(mc.extract(scene, params={"part": box(sides)}, **GRID), mc.extract(field, **GRID))


@pytest.mark.parametrize(
    "scene",
    [
        "float part(in vec3 q); float field(vec3 p) { return part(p); }",
        "float  part ( const in highp vec3 ) ;\nfloat field(vec3 p) { return part(p); }",
        "float part(vec3 p); float map(vec3 p) { return part(p) + 0.0 * iTime; }",
        "float part(vec3 p); struct Box { float nearest; }; float squared(float x) { return x; }\n"
        "float turned = 0.0; float field(vec3 p) { return squared(part(p)) + turned; }",
    ],
)
def test_a_prototype_may_be_spelt_in_any_way_and_no_name_is_taken(scene):
    assert_alike(mc.extract(scene, params={"part": box()}, **GRID), mc.extract(box(), **GRID))


def test_a_prototype_that_has_a_body_or_is_unused_needs_no_source():
    for rest in ("", "float f(vec3 p) { return 1.0; }"):
        scene = f"float f(vec3 p); float field(vec3 p) {{ return length(p) - 0.5; }} {rest}"
        assert mc.extract(scene, resolution=8).is_watertight


@pytest.mark.parametrize(
    ("formula", "side"),
    [("part", 2), ("part - 0.7", 3.4), ("abs(part) - 0.3", 2.6), ("1 - part", 4)],
)
def test_the_default_grid_makes_room_for_what_a_formula_adds_to_a_mesh(formula, side):
    mesh = mc.extract(formula, params={"part": ball()}, resolution=40)
    assert mesh.is_watertight
    np.testing.assert_allclose(np.ptp(mesh.vertices, axis=0), side, rtol=0.01)


def test_the_first_source_gives_the_unit_and_the_frame_and_the_others_are_converted():
    first = box((40, 40, 40), unit="mm", space="RAS", up="y")
    other = box((1, 1, 1), (1, 0.5, 0.5), unit="cm", space="LPS")
    mesh = mc.extract("max(a, b - 1)", params={"a": first, "b": other}, resolution=60)
    assert (mesh.unit, mesh.space, mesh.up) == ("mm", "RAS", "y")
    ends = [mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)]
    np.testing.assert_allclose(ends, [(-16, -11, -1), (-4, 1, 11)], atol=0.01)


@pytest.mark.parametrize("other", [box((1, 1, 1), (9, 0, 0)), box((9, 1, 1), (5, 0, 0))])
def test_the_default_grid_holds_another_mesh_only_if_the_surface_reaches_it(other):
    options = {"params": {"a": box(), "b": other}, "resolution": 90}
    union, rest = mc.extract("min(a, b)", **options), mc.extract("max(a, -b)", **options)
    assert union.is_watertight and union.vertices[:, 0].max() == pytest.approx(9.5)
    assert rest.is_watertight and len(rest.faces) > 12 * 80**2  # its grid is the first's alone


@pytest.mark.parametrize("space", [None, "LPS"])
def test_a_glb_file_lines_up_with_the_mesh_that_it_was_written_from(tmp_path, space):
    (part := box((10, 20, 30), (7, 8, 9), unit="mm", space=space)).save(path := tmp_path / "a.glb")
    for params, scale in [({"a": part, "b": path}, 1), ({"b": path, "a": part}, 1e-9)]:
        mesh = mc.extract("max(a, b)", params=params, resolution=60)
        assert mesh.volume == pytest.approx(6000 * scale, rel=0.005)


def test_a_mesh_masks_an_oblique_volume():
    volume = mc.Volume(np.ones((30, 30, 30)), affine=TURNED)
    part = ball(8, TURN @ [14.5, 14.5, 14.5] + 1)
    for options in ({}, {"lipschitz": 1}, {"lipschitz": 1, "brick": 12}):
        mesh = mc.extract("max(0.5 - v, part)", params={"v": volume, "part": part}, **options)
        assert mesh.is_watertight and mesh.volume == pytest.approx(part.volume, rel=0.02)


def test_beyond_a_volume_a_mask_is_zero_and_anything_else_has_no_value():
    grid = {"bounds": (-4, 8), "resolution": 13, "closed": True}
    ones, padded = np.ones((5, 5, 5)), np.pad(np.ones((3, 3, 3)), 1)
    assert np.ptp(mc.extract("0.5 - m", params={"m": ones}, **grid).vertices) == 5
    assert np.ptp(mc.extract("m - 0.5", params={"m": padded}, **grid).vertices) == 12


def test_a_missing_sample_does_not_spread_to_its_neighbours():
    data = np.where(MASK, DATA, np.nan)
    found = mc.extract("500.5 - v", params={"v": mc.Volume(data, 0.37, 11.3)})
    expected = mc.extract(mc.Volume(np.nan_to_num(data, nan=-np.inf), 0.37, 11.3), 500.5)
    assert_alike(found, expected)


@pytest.mark.parametrize("given", ["sphere", "sqrt(x^2+y^2+z^2) - 0.75", lambda x, y, z: x * y - z])
def test_a_scene_a_formula_or_a_function_is_a_parameter_too(given):
    assert_alike(mc.extract("f", params={"f": given}, **GRID), mc.extract(given, **GRID), 1e-4)


def test_a_formula_reads_a_large_volume_a_brick_at_a_time(monkeypatch):
    data = noise((40, 40, 40))
    expected = mc.extract("v - 0.5", params={"v": data})
    monkeypatch.setattr(operands, "MAX_SAMPLES", 20_000)
    lazy = dask.array.from_array(data, chunks=16)
    assert_same_surface(mc.extract("v - 0.5", params={"v": lazy}), expected)
    with pytest.raises(mc.Error, match="A scene needs its volumes whole"):
        mc.extract(SCENE % "part(p)", params={"part": lazy})


def test_sharp_and_blur_work_on_a_field_of_a_mesh():
    options = {"params": {"part": box()}, "resolution": 31}
    assert mc.extract("max(part, z)", sharp=True, **options).volume == pytest.approx(4, rel=1e-4)
    assert 6 < mc.extract("part", blur=1, **options).volume < 7.9
    with pytest.raises(mc.Error, match="even grid along x, y and z"):
        mc.extract("v", params={"v": shifted(DATA)}, sharp=True)


def test_a_live_surface_changes_its_numbers_and_keeps_its_sources(device):
    part = ball()
    with mc.Isosurface("part + a", ctx=device.ctx, params={"part": part, "a": 0}, **GRID) as live:
        live.params["a"] = 0.5
        assert live.mesh().volume == pytest.approx(part.volume / 8, rel=0.04)
        live.params["part"] = box()
        with pytest.raises(mc.Error, match="new Isosurface"):
            live.mesh()


@pytest.mark.parametrize(
    ("source", "params", "message"),
    [
        ("part + x", {"prat": box()}, "no parameter 'prat'.*Did you mean part"),
        ("part + x", {"part": "prat.stl"}, "parameter part.*prat.stl does not exist"),
        ("part + x", {"part": mc.Particles([(0, 0, 0)])}, "Give their mesh"),
        ("part", {"part": trimesh.creation.box()}, r"Mesh\(vertices, faces\)"),
        ("part + a", {"part": box()}, "needs a value for its parameter 'a'"),
        (SCENE % "part(p)", {}, "part has no body.*--param part=FILE"),
        (SCENE % "part(p)", {"part": 1}, "needs a mesh or a volume"),
        ("flange", {"bolts": box()}, r"declare `float bolts\(vec3 p\);`"),
        (DATA, {"part": box()}, "Only a scene or a formula"),
        ("a + b", {"a": box(space="RAS"), "b": box(space="LAS")}, "Only RAS and LPS"),
        ("a + b", {"a": box(unit="mm"), "b": box(unit="degrees")}, "b is in degrees"),
    ],
)
def test_a_mistake_is_named(source, params, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(source, params=params, resolution=8)
