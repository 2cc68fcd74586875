"""`mcubes_gpu.torch.marching_cubes`, whose gradients are checked against finite differences."""

import gc
import math
import runpy
from pathlib import Path

import numpy as np
import psutil
import pytest

import mcubes_gpu as mc
from tests.oracle import assert_same_points, crossings
from tests.tensors.devices import other_device

torch = pytest.importorskip("torch")
marching_cubes = mc.torch.marching_cubes
pytestmark = pytest.mark.one_driver

STEP = 2e-4


def random(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed), dtype=torch.float64)


def rough(*shape, seed=0):
    """Noise that keeps clear of 0, so that a small step moves no sample across the level."""
    field = random(*shape, seed=seed)
    return field + 0.05 * field.sign()


def distances(side, dtype=torch.float32):
    """The distance in samples from the grid's middle."""
    axis = torch.arange(side, dtype=dtype) - (side - 1) / 2
    return torch.cartesian_prod(axis, axis, axis).norm(dim=1).view(side, side, side)


def volume(vertices, faces):
    return torch.linalg.det(vertices[faces].double()).sum() / 6


def assert_jacobian_is_finite_differences(field, **options):
    """Check each coordinate of each vertex, for a step in the field and one in the level."""
    field, level = field.requires_grad_(), torch.zeros((), dtype=torch.float64, requires_grad=True)
    vertices, faces = marching_cubes(field, level, **options)
    way, slopes = random(*field.shape, seed=99), []
    for one in torch.eye(vertices.numel()):
        of_field, of_level = torch.autograd.grad(vertices.ravel(), (field, level), one, True)
        slopes.append([(of_field * way).sum(), of_level])
    for found, (along, up) in zip(torch.tensor(slopes).T, ((way, 0), (0, 1)), strict=True):
        with torch.no_grad():
            ends = [marching_cubes(field + h * along, h * up, **options) for h in (STEP, -STEP)]
        assert all(torch.equal(faces, own) for _, own in ends)
        expected = (ends[0][0] - ends[1][0]).ravel().double() / (2 * STEP)
        torch.testing.assert_close(found, expected, rtol=0.01, atol=0.003)
    return vertices.detach(), faces


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("inside", ["below", "above"])
def test_gradients_agree_with_finite_differences(closed, inside):
    bounds = ((-1, 0, 2), (1, 3, 3))
    assert_jacobian_is_finite_differences(rough(4, 5, 3), closed=closed, inside=inside)
    assert_jacobian_is_finite_differences(rough(3, 3, 4), closed=closed, bounds=bounds)


@pytest.mark.parametrize("closed", [False, True])
def test_they_agree_inside_cells_too_in_the_trilinear_topology(closed):
    field = rough(5, 6, 4, seed=1)
    vertices, faces = assert_jacobian_is_finite_differences(
        field, closed=closed, topology="trilinear"
    )
    is_inner = ((vertices - vertices.round()).abs() > 5e-4).all(dim=1)
    in_rings = faces[is_inner[faces].sum(dim=1) == 2].unique()
    assert 6 <= is_inner[in_rings].sum() <= is_inner.sum() - 2  # a tunnel, and loops' middles


@pytest.mark.parametrize("closed", [False, True])
def test_they_agree_beside_samples_that_are_not_finite(closed):
    field = rough(4, 4, 4)
    field[1, 1, 1], field[2, 3, 0], field[3, 0, 2] = math.nan, math.inf, -math.inf
    assert_jacobian_is_finite_differences(field, closed=closed)
    field = torch.where(random(9, 9, 9, seed=1) > 1.8, math.inf, rough(9, 9, 9)).requires_grad_()
    marching_cubes(field, closed=closed, topology="trilinear")[0].sum().backward()
    assert field.grad.isfinite().all() and not field.grad[field.isinf()].any()


def test_the_mesh_is_extracts_and_the_caller_may_change_it_in_place():
    field = rough(9, 8, 7).float().requires_grad_()
    options = {"inside": "above", "closed": True, "topology": "trilinear"}
    vertices, faces = marching_cubes(field, 0.1, **options)
    mesh = mc.extract(field, 0.1, **options)
    assert (vertices.dtype, faces.dtype) == (torch.float32, torch.int64)
    assert torch.equal(vertices, torch.tensor(mesh.vertices))
    assert torch.equal(faces, torch.tensor(mesh.faces, dtype=torch.int64))
    (expected,) = torch.autograd.grad(vertices.sum(), field, retain_graph=True)
    vertices -= 3.5
    faces.zero_()
    assert torch.equal(torch.autograd.grad(vertices.sum(), field)[0], expected)


def test_bounds_are_the_places_of_the_first_and_the_last_sample():
    vertices, faces = marching_cubes(-torch.ones(2, 3, 4), bounds=((1, 2, 3), 5), closed=True)
    assert (vertices.amin(0).tolist(), vertices.amax(0).tolist()) == ([1, 2, 3], [5, 5, 5])
    assert volume(vertices, faces) == pytest.approx(4 * 3 * 2, 1e-3)


def test_a_balls_volume_grows_by_its_area_even_where_samples_lie_on_the_level():
    radius = torch.tensor(15.0, requires_grad=True)
    volume(*marching_cubes(distances(41), radius)).backward()
    assert radius.grad == pytest.approx(4 * math.pi * 15**2, 0.005)


def test_a_plane_through_samples_still_has_a_gradient():
    field = torch.arange(-2.0, 2).expand(3, 3, 4).requires_grad_()
    marching_cubes(field)[0][:, 2].sum().backward()
    assert field.grad.equal(torch.tensor([0.0, 0, -1, 0]).expand(3, 3, 4))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
@pytest.mark.parametrize("device", [lambda: torch.device("cpu"), other_device])
def test_any_float_in_any_layout_on_any_device_gets_its_gradient(dtype, device):
    exact = rough(5, 6, 7).to(dtype).double().requires_grad_()
    field = exact.detach().to(dtype).permute(2, 1, 0).contiguous().to(device()).requires_grad_()
    vertices, faces = marching_cubes(field.permute(2, 1, 0), bounds=(0, 1))
    assert vertices.device == faces.device == device() and vertices.dtype == torch.float32
    vertices.square().sum().backward()
    marching_cubes(exact, bounds=(0, 1))[0].square().sum().backward()
    assert field.grad.dtype == dtype
    found = field.grad.cpu().permute(2, 1, 0).double()
    torch.testing.assert_close(found, exact.grad, rtol=0.01, atol=1e-4)


def test_a_field_in_bricks_has_the_same_gradient(cut_above):
    def gradient():
        field = rough(40, 36, 70).requires_grad_()
        marching_cubes(field, closed=True, topology="trilinear")[0].square().sum().backward()
        return field.grad

    whole = gradient()
    cut_above(1000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mcubes_gpu.storage.store._BLOCK", 1 << 14)
        torch.testing.assert_close(gradient(), whole, rtol=1e-3, atol=0.05)


def test_a_long_axis_has_wider_margins_and_the_right_gradient():
    level = torch.tensor(0.0, requires_grad=True)
    ramp = (torch.arange(9000.0) - 8990.25)[:, None, None].expand(9000, 2, 2)
    marching_cubes(ramp, level, closed=True)[0].sum().backward()
    assert level.grad == 4


def test_a_batch_gives_two_lists_and_may_have_a_level_for_each():
    fields = torch.stack([distances(9)] * 3).requires_grad_()
    levels = torch.tensor([2.2, 99, 3.3], requires_grad=True)
    vertices, faces = marching_cubes(fields, levels)
    assert isinstance(vertices, list) and [len(one) > 0 for one in faces] == [True, False, True]
    assert_same_points(vertices[2].detach(), crossings(distances(9), 3.3))
    sum(map(volume, vertices, faces)).backward()
    assert levels.grad.tolist() == pytest.approx([4 * math.pi * r**2 for r in (2.2, 0, 3.3)], 0.15)
    assert -fields.grad.sum(dim=(1, 2, 3)) == pytest.approx(levels.grad, 1e-4)
    assert marching_cubes(fields[:0]) == ([], [])


@pytest.mark.parametrize(
    "options", [{}, {"closed": True, "topology": "trilinear", "bounds": (0, 1)}]
)
@pytest.mark.parametrize("value", [1.0, 0.0, math.nan])
def test_no_surface_gives_empty_tensors_and_zero_gradients(value, options):
    field, level = (
        torch.full((4, 4, 4), value, requires_grad=True),
        torch.zeros(1, requires_grad=True),
    )
    vertices, faces = marching_cubes(field, level, **options)
    assert vertices.shape == faces.shape == (0, 3) and faces.dtype == torch.int64
    vertices.sum().backward()
    assert not field.grad.any() and level.grad == 0


def test_it_obeys_no_grad_and_works_under_autocast_and_inference_mode():
    field = distances(9).requires_grad_()
    (expected,) = torch.autograd.grad(marching_cubes(field, 3, bounds=(0, 1))[0].norm(), field)
    with torch.autocast("cpu"):
        (found,) = torch.autograd.grad(marching_cubes(field, 3, bounds=(0, 1))[0].norm(), field)
    assert torch.equal(found, expected)
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            assert not marching_cubes(field, 3)[0].requires_grad


@pytest.mark.slow
def test_a_compiled_function_may_call_it(recwarn):
    def loss(field):
        return marching_cubes(2 * field, 6, closed=True)[0].norm()

    field = distances(9).requires_grad_()
    found = torch.autograd.grad(torch.compile(loss, backend="aot_eager")(field), field)
    torch.testing.assert_close(found, torch.autograd.grad(loss(field), field))
    assert not [one for one in recwarn if "Dynamo" in str(one.message)]


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ([np.zeros((3, 3, 3))], {}, "must be a tensor.*extract"),
        ([torch.zeros(3, 3)], {}, r"\(X, Y, Z\) or \(B, X, Y, Z\)"),
        ([torch.zeros(3, 1, 3)], {}, "at least 2 samples"),
        ([torch.zeros(3, 3, 3, device="meta")], {}, "no data"),
        ([torch.zeros(2, 3, 3, 3), torch.zeros(3)], {}, "one for each field"),
        ([torch.zeros(3, 3, 3), torch.tensor(math.nan)], {}, "level must be a finite"),
        ([torch.zeros(3, 3, 3)], {"inside": "in"}, "inside must be one of"),
        ([torch.zeros(3, 3, 3)], {"topology": "dual"}, "topology must be one of"),
        ([torch.zeros(3, 3, 3)], {"bounds": (1, 0)}, "low bound must be below"),
    ],
)
def test_bad_arguments_are_refused(arguments, keywords, message):
    with pytest.raises(mc.Error, match=message):
        marching_cubes(*arguments, **keywords)


def test_a_thousand_training_steps_take_no_more_memory():
    field = (distances(32) - 12).requires_grad_()

    def train(steps):
        for step in range(steps):  # each step has another level, and so another size of mesh
            field.grad = None
            marching_cubes(field, step % 100 / 50, closed=True)[0].square().mean().backward()
        return psutil.Process().memory_info().rss

    warm = train(200)
    gc.disable()  # a cycle would hold a card's memory until the collector came
    try:
        assert train(1000) - warm < 10e6  # the vertices of each step are 40 kB
    finally:
        gc.enable()


def test_the_example_fits_its_grid_to_the_shape(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/fit_grid.py"))["main"](30)
    lines = capsys.readouterr().out.splitlines()
    first, *_, last = (float(line.split()[-1]) for line in lines if "loss" in line)
    assert last < 0.6 * first
    assert mc.Mesh.load("fit.glb").is_watertight and Path("fit.png").exists()
