from dataclasses import replace

import moderngl
import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.marching_cubes.indexed import Emitter
from mcubes_gpu.rendering.target import RenderTarget
from tests.oracle import assert_same_mesh, dot, noise
from tests.surfaces import open_surface


@pytest.fixture
def allocations(monkeypatch):
    """The names of the moderngl objects made from here on."""
    made = []
    for name in ("buffer", "texture", "texture3d", "compute_shader", "program", "vertex_array"):

        def counted(*args, name=name, create=getattr(moderngl.Context, name), **kwargs):  # noqa: B008
            made.append(name)
            return create(*args, **kwargs)

        monkeypatch.setattr(moderngl.Context, name, counted)
    return made


@pytest.mark.parametrize("side", [128, 200, 256])
def test_the_pyramid_takes_at_most_two_bytes_a_cell(device, side):
    with open_surface(device, "cayley", resolution=side) as surface:
        surface.build("histopyramid")
        assert 0 < surface.memory - 4 * side**3 <= 2 * (side - 1) ** 3


def assert_meshes_within_two_bytes_a_cell(surface, side):
    with surface.device.arena() as scratch:
        assert Emitter(surface.classifier, scratch).faces
        assert surface.memory + scratch.size - 4 * side**3 <= 2 * (side - 1) ** 3


@pytest.mark.parametrize("options", [{}, {"lipschitz": 1}])
def test_skipping_and_meshing_stay_within_two_bytes_a_cell(device, options):
    with open_surface(device, "sphere", resolution=200, **options) as surface:
        for level in (0, 0.1):
            surface.settings = replace(surface.settings, level=level)
            device.call(lambda: surface.build("histopyramid"))
        assert_meshes_within_two_bytes_a_cell(surface, 200)


@pytest.mark.parametrize("options", [{}, {"lipschitz": 1}])
def test_a_mesh_after_frames_stays_within_two_bytes_a_cell(device, whole_slabs, options):
    """With few words listed, nearly half of them, and too many."""
    layers = "sin(waves * x) / waves"
    with open_surface(device, layers, resolution=240, params={"waves": 1}, **options) as surface:
        for waves in (1, 30, 100):
            for level in (0, 0.001):
                surface.settings = replace(surface.settings, level=level, params={"waves": waves})
                device.call(lambda: surface.build("histopyramid"), frame=True)
            surface.classifier.classify(surface.settings, meshing=True)
            assert_meshes_within_two_bytes_a_cell(surface, 240)


def test_bricks_of_slightly_different_sizes_share_one_texture(allocations):
    mc.extract(noise((92, 95, 62)), 0.5, brick=32)
    assert allocations.count("texture3d") <= 1


def test_a_thousand_frames_allocate_nothing(device, allocations):
    with (
        RenderTarget(device, (16, 16)) as target,
        mc.Isosurface("cayley", None, device.ctx, resolution=8) as surface,
    ):
        target.begin()
        surface.draw(np.eye(4), np.eye(4))
        allocations.clear()
        for frame in range(1000):
            surface.time, surface.level = frame / 60, frame / 5000
            surface.draw(np.eye(4), np.eye(4))
    assert not allocations


def test_reused_memory_leaves_no_trace(allocations):
    volumes = [noise((20, 21, 22)), dot(), noise((20, 21, 22), seed=1)]
    first = [mc.extract(data, 0.5) for data in volumes]
    allocations.clear()
    for _ in range(100):
        for data, expected in zip(volumes, first, strict=True):
            assert_same_mesh(mc.extract(data, 0.5), expected)
    assert not allocations


def test_new_shapes_compile_nothing(allocations):
    mc.extract(noise((4, 4, 4)), 0.5)
    allocations.clear()
    for shape in [(32, 32, 32), (20, 40, 70), (3, 90, 5)]:
        mc.extract(noise(shape), 0.5)
    assert not {"compute_shader", "program"} & set(allocations)


def test_a_grid_beyond_every_limit_is_refused_before_allocating(allocations):
    mc.extract(dot())
    allocations.clear()
    for source in ("cayley", lambda x, y, z: x):
        with pytest.raises(mc.Error, match=r"1000000x1000000x1000000 grid is beyond"):
            mc.extract(source, resolution=1_000_000)
    assert not allocations


def test_a_surface_beyond_the_device_is_refused_before_allocating_or_sampling(device, allocations):
    resolution = (device.capabilities.texture_3d_side + 1, 2, 2)
    for source in ("cayley", lambda *_: pytest.fail("it was sampled")):
        with pytest.raises(mc.Error, match="whose 3D textures reach"):
            mc.Isosurface(source, ctx=device.ctx, resolution=resolution)
    assert not allocations


@pytest.mark.parametrize("released", [True, False])
def test_an_isosurface_gives_its_memory_back_when_released_or_dropped(allocations, released):
    kept = []
    for _ in range(3):
        allocations.clear()
        kept.append(mc.Isosurface(noise((11, 12, 13)), 0.5))
        kept[-1].release() if released else kept.clear()
    assert not allocations
