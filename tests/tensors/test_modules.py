"""A `torch.nn.Module` that takes points is a source."""

import copy
import functools
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.oracle import assert_same_mesh, assert_same_surface
from tests.tensors.devices import other_device

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.one_driver


class Ball(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.radius, self.calls = torch.nn.Parameter(torch.tensor(0.6)), []

    def forward(self, points):
        self.calls.append((points.shape[0], points.dtype, points.device, torch.is_grad_enabled()))
        return points.square().sum(dim=1, keepdim=True).sqrt() - self.radius

    def shell(self, points):
        return self(points) - 0.2

    def of_arrays(self, points):
        return self(torch.from_numpy(points).float())


def radii(mesh):
    assert len(mesh.faces)
    return np.linalg.norm(mesh.vertices, axis=1)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, torch.float16, torch.bfloat16])
def test_it_is_called_in_batches_in_its_own_type_without_gradients(dtype):
    ball = Ball().to(dtype)
    assert radii(mc.extract(ball, resolution=40)) == pytest.approx(0.6, abs=0.01)
    sizes, dtypes, _, tracking = zip(*ball.calls, strict=True)
    assert max(sizes) <= 2**15 and 40**3 <= sum(sizes) <= 40**3 + 8
    assert {*dtypes} == {dtype} and not any(tracking)


def test_it_is_called_on_its_own_device():
    ball = Ball().to(other_device())
    assert radii(mc.extract(ball, resolution=20)) == pytest.approx(0.6, abs=0.01)
    assert {call[2] for call in ball.calls} == {other_device()}


def test_with_lipschitz_it_is_called_only_near_the_surface():
    near, everywhere = mc.extract(ball := Ball(), lipschitz=1), mc.extract(Ball())
    assert sum(call[0] for call in ball.calls) < 0.1 * 128**3
    assert_same_surface(near, everywhere, 1e-6)


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda network: network,
        lambda network: lambda points: network(points)[:, 0],
        lambda network: lambda points, own=network: own(points),
        lambda network: functools.partial(network.forward),
    ],
)
def test_a_network_in_training_is_meshed_as_in_eval_and_left_as_it_was(wrapped):
    torch.manual_seed(0)
    nn = torch.nn
    network = nn.Sequential(nn.Linear(3, 9), nn.BatchNorm1d(9), nn.Dropout(), nn.Linear(9, 1))
    network.double()[0].eval()
    before, level = copy.deepcopy(network), network[3].bias
    mesh = mc.extract(wrapped(network), level[0], resolution=9)
    assert [layer.training for layer in network.modules()] == [True, False, True, True, True]
    assert torch.equal(network[1].running_mean, before[1].running_mean)
    assert len(mesh.faces)
    assert_same_mesh(mesh, mc.extract(before.eval(), level[0], resolution=9))


@pytest.mark.parametrize(
    ("source", "radius"),
    [
        (lambda ball: ball.shell, 0.8),
        (lambda ball: ball.of_arrays, 0.6),
        (lambda ball: lambda points: ball(points)[:, 0], 0.6),
        (lambda ball: lambda points: ball(torch.from_numpy(points)), 0.6),
        (lambda ball: lambda x, y, z: torch.sqrt(x * x + y * y + z * z) - ball.radius, 0.6),
        (lambda ball: torch.export.export(ball, (torch.ones(2, 3),), **DYNAMIC).module(), 0.6),
    ],
)
def test_methods_and_functions_are_given_tensors_or_arrays_as_they_need(source, radius):
    assert radii(mc.extract(source(Ball()), resolution=20)) == pytest.approx(radius, abs=0.01)


DYNAMIC = {"dynamic_shapes": [{0: torch.export.Dim.AUTO}]}


def test_it_works_with_bricks_sharp_pictures_colours_and_updates():
    ball = Ball()
    assert radii(mc.extract(ball, resolution=9, brick=5, sharp=True)) == pytest.approx(0.6, 1e-3)
    assert np.asarray(mc.render(ball, resolution=9, size=(20, 20), transparent=True))[10, 10, 3]
    box = mc.extract("max(abs(x), abs(y), abs(z)) - 0.5", resolution=8)
    assert box.colored_by(ball).values == pytest.approx(radii(box) - 0.6, abs=1e-6)
    assert box.with_colors(torch.nn.Sigmoid()).colors == pytest.approx(
        1 / (1 + np.exp(-box.vertices)), abs=1e-6
    )
    with mc.Isosurface(ball, resolution=20) as surface:
        ball.radius.data.fill_(0.9)
        surface.update()
        assert radii(surface.mesh()) == pytest.approx(0.9, abs=0.01)


def test_threads_that_share_a_module_all_find_it_in_eval():
    modes = []

    def slowly(points):
        time.sleep(0.002)
        modes.append(module.training)
        return points[:, 0] - 0.5

    module = Gives(slowly)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: mc.extract(module, resolution=5), range(16)))
    assert len(modes) >= 16 and not any(modes) and module.training


class Gives(torch.nn.Module):
    def __init__(self, result):
        super().__init__()
        self.result = result

    def forward(self, points):
        return self.result(points.abs())


@pytest.mark.parametrize(
    ("module", "message"),
    [
        (torch.nn.Linear(3, 4), r"Linear.*shaped \(\d+, 4\).*network\(points\)\[:, 0\]"),
        (torch.nn.Linear(2, 1), r"Linear\(points\) must take an \(N, 3\) tensor.*x3 and 2x1"),
        (Gives(lambda p: (p[:, 0], p)), r"returned a tuple.*network\(points\)\[0\]"),
        (Gives(lambda p: {"sdf": p[:, 0]}), r"returned a dict.*network\(points\)\['sdf'\]"),
    ],
)
def test_a_module_that_is_no_field_is_told_why(module, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(module)
    assert module.training
