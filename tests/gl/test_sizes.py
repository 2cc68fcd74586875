"""Sizes follow a device's limits and its memory, and change no result."""

import math
from dataclasses import replace
from types import SimpleNamespace

import moderngl
import psutil
import pytest

import mcubes_gpu as mc
from mcubes_gpu.core.box import size_of
from mcubes_gpu.gl import CACHE_SIZES, Capabilities, shared_device
from mcubes_gpu.gl.memory import Pool
from mcubes_gpu.gl.sizes import gpu_sizes, sizes_for
from tests.oracle import assert_same_surface
from tests.surfaces import plan_of

GB = 1 << 30
CARD = Capabilities("A card", "4.6", 16384, 2048, has_compute=True)


def driver(kilobytes=0, groups=2**31 - 1, block_bytes=2**32):
    return SimpleNamespace(
        integers=lambda _: [kilobytes],
        indexed=lambda *_: groups,
        long_integer=lambda _: block_bytes,
    )


def with_halos(plan):
    return list(map(plan.source.with_halo, plan.bricks))


@pytest.mark.parametrize("extension", ["GL_NVX_gpu_memory_info", "GL_ATI_meminfo"])
def test_a_driver_that_names_its_free_memory_is_believed(extension):
    card = replace(CARD, extensions=frozenset([extension]))
    assert sizes_for(card, driver(kilobytes=300 << 10)).whole_bytes == 100 << 20


def test_any_other_gpu_gets_a_share_of_the_hosts_memory(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=6 * GB))
    assert sizes_for(CARD, driver()).whole_bytes == GB // 2


def test_a_dispatch_stays_within_the_least_limits_that_opengl_allows():
    sizes = sizes_for(CARD, driver(groups=65535, block_bytes=1 << 24))
    assert (sizes.slab, sizes.slab_bytes) == (65535 * 256, 1 << 24)


def test_a_software_renderer_keeps_to_the_cache():
    assert sizes_for(replace(CARD, renderer="softpipe"), driver()) == CACHE_SIZES


@pytest.mark.parametrize("memory", [GB // 8, GB, 8 * GB, 80 * GB])
@pytest.mark.parametrize("side", [512, 1500])
def test_bricks_are_as_large_as_a_gpus_memory_allows(memory, side):
    bricks = with_halos(plan_of("sphere", gpu_sizes(memory), resolution=side))
    largest, budget = 4 * max(map(size_of, bricks)), min(memory / 3, GB)
    assert (len(bricks) == 1) == (4 * side**3 <= budget)
    assert min(budget / 2.1, 4 * side**3) <= largest <= 1.1 * budget


def test_a_source_that_the_host_must_read_keeps_small_bricks_on_any_gpu():
    bricks = with_halos(plan_of(lambda x, y, z: x, gpu_sizes(80 * GB), resolution=512))
    assert max(map(size_of, bricks)) < 1.1 * 256**3


def test_a_small_gpu_gives_the_mesh_of_a_large_one(monkeypatch):
    arguments = {"resolution": (90, 250, 260), "closed": True}
    meshes = []
    for memory in (0, 80 * GB):
        sizes = replace(shared_device().sizes, whole_bytes=gpu_sizes(memory).whole_bytes)
        sizes = replace(sizes, brick_bytes=sizes.whole_bytes, range=gpu_sizes(memory).range)
        monkeypatch.setattr(shared_device(), "sizes", sizes)
        assert plan_of("cayley", sizes, **arguments).is_one_brick == bool(memory)
        meshes.append(mc.extract("cayley", **arguments))
    assert_same_surface(*meshes)


def test_spare_memory_is_given_up_before_an_allocation_is_refused(device, monkeypatch):
    pool, alive, flags = Pool(device.ctx, device.errors, math.inf), [], []

    def create():
        """The device has room for one buffer."""
        alive.append(SimpleNamespace(release=lambda: alive.pop()))
        flags.extend(["GL_OUT_OF_MEMORY"] * (len(alive) > 1))
        return alive[-1]

    flag = property(lambda _: flags.pop() if flags else "GL_NO_ERROR")
    monkeypatch.setattr(moderngl.Context, "error", flag)
    pool.give(pool.take("one kind", 8, create))
    pool.take("another", 8, create)
    with pytest.raises(mc.Error, match="cannot hold"):
        pool.take("a third", 8, create)
    assert len(alive) == 1
