"""A caller's texture as a source, and `update`."""

import moderngl
import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.gl import shared_device
from mcubes_gpu.marching_cubes.modes import MODES
from tests.drivers import NOT_IN_4_1
from tests.frames import PROJECTION, VIEW, nothing_read_back
from tests.oracle import noise

NOISE = noise((7, 12, 37))  # z, y, x
LOW, HIGH = np.array([-2, 0, 1]), np.array([4, 1, 3])


def texture_of(ctx, samples, dtype=None):
    return ctx.texture3d(samples.shape[::-1], 1, samples, dtype=dtype or samples.dtype.str[1:])


def as_volume(samples):
    return mc.Volume(samples, (HIGH - LOW) / np.subtract(samples.shape[::-1], 1), LOW, axes="zyx")


def ball(radius, centre=(0, 0, 0), side=40):
    z, y, x = np.ogrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j, -1 : 1 : side * 1j]
    a, b, c = centre
    return (radius - np.sqrt((x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2)).astype("f4")


def assert_alike(found, expected):
    assert len(expected.faces)
    np.testing.assert_array_equal(found.faces, expected.faces)
    np.testing.assert_allclose(found.vertices, expected.vertices, atol=1e-4)


def test_x_is_the_width_and_the_inside_is_above(ctx):
    with mc.Isosurface(texture_of(ctx, ball(0.4, (0.5, 0.2, -0.1))), 0, ctx) as surface:
        mesh = surface.mesh()
    away = mesh.vertices - (0.5, 0.2, -0.1)
    np.testing.assert_allclose(np.linalg.norm(away, axis=1), 0.4, atol=0.003)
    assert (mesh.normals * away / 0.4).sum(axis=1).min() > 0.99
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * 0.4**3, rel=0.02)


@pytest.mark.parametrize("dtype", ["f4", "f2", "u1", "i1", "u2", "i2", "u4", "i4"])
@pytest.mark.parametrize("options", [{}, {"closed": True, "inside": "below"}, {"blur": 0.6}])
def test_every_type_gives_the_mesh_of_its_array(ctx, dtype, options):
    level = -3.25 if dtype[0] != "u" else 96.75
    samples = (
        (200 * (NOISE - NOISE.min()) / np.ptp(NOISE) + level - 97).clip(level - 96).astype(dtype)
    )
    texture = texture_of(ctx, samples)
    found = mc.extract(texture, level, bounds=(LOW, HIGH), **options)
    assert_alike(found, mc.extract(as_volume(samples), level, **options))


@pytest.mark.parametrize(("dtype", "stored", "top"), [("f1", "u1", 255), ("ni2", "i2", 32767)])
def test_a_normalised_textures_level_is_what_a_shader_reads(ctx, dtype, stored, top):
    samples = (abs(NOISE) * 0.99 * top).astype(stored)
    found = mc.extract(texture_of(ctx, samples, dtype), 0.5, bounds=(LOW, HIGH))
    assert_alike(found, mc.extract(as_volume(samples), top / 2))


@pytest.mark.parametrize(("dtype", "base"), [("u4", 2**32 - 9), ("i4", -(2**31)), ("i4", 2**30)])
def test_wide_integers_stay_exact_at_every_level(ctx, dtype, base):
    small = (abs(NOISE) * 8).astype(int)
    texture = texture_of(ctx, (small + base).astype(dtype))
    with mc.Isosurface(texture, base + 3, ctx, bounds=(LOW, HIGH)) as surface:
        for step in (3, 4.5):
            surface.level = base + step
            assert_alike(surface.mesh(), mc.extract(as_volume(small), step))
        for surface.level in (-1e30, 1e30):
            assert not len(surface.mesh().faces)


@pytest.mark.parametrize("dtype", ["u1", "i4", "f2"])
@pytest.mark.parametrize("blur", [0, 0.5])
def test_a_label_is_picked_on_the_gpu(ctx, dtype, blur):
    samples = (abs(NOISE) * 3).astype(int).astype(dtype)
    found = mc.extract(texture_of(ctx, samples), label=1, bounds=(LOW, HIGH), blur=blur)
    assert_alike(found, mc.extract(as_volume(samples), label=1, blur=blur))


@pytest.mark.parametrize("filters", [moderngl.LINEAR, moderngl.LINEAR_MIPMAP_LINEAR])
def test_its_filter_and_swizzle_have_no_effect_and_are_kept(ctx, filters):
    samples = (abs(NOISE) * 200).astype("u1")
    texture = texture_of(ctx, samples)
    texture.filter, texture.swizzle = (filters, moderngl.LINEAR), "111R"
    found = mc.extract(texture, 99.5, bounds=(LOW, HIGH))
    assert_alike(found, mc.extract(as_volume(samples), 99.5))
    assert (texture.filter[0], texture.swizzle) == (filters, "111R")


@pytest.mark.parametrize("mode", MODES)
def test_the_surface_changes_at_update_and_not_before(ctx, drawn, mode):
    def radius():
        return np.sqrt(drawn(surface, VIEW, PROJECTION, mode)[..., 3].mean() * 4 / np.pi)

    texture = texture_of(ctx, ball(0.5))
    with mc.Isosurface(texture, 0, ctx) as surface:
        texture.write(ball(0.8))
        surface.level = 0.1
        assert radius() == pytest.approx(0.4, abs=0.01)
        surface.update()
        texture.write(ball(0.2))
        assert radius() == pytest.approx(0.7, abs=0.01)


def test_integers_are_kept_too_and_another_texture_can_take_over(ctx):
    first, second = (texture_of(ctx, (1000 * ball(radius)).astype("i4")) for radius in (0.5, 0.8))
    with mc.Isosurface(first, 0, ctx) as surface:
        first.release()
        surface.level = 100
        assert surface.mesh().vertices.max() == pytest.approx(0.4, abs=0.01)
        surface.update(second)
        assert surface.mesh().vertices.max() == pytest.approx(0.7, abs=0.01)
        with pytest.raises(mc.Error, match=r"of size \(40, 40, 40\), not \(37, 12, 7\)"):
            surface.update(texture_of(ctx, NOISE))


def test_a_compute_shaders_stores_need_no_barrier(ctx):
    if ctx.version_code < 430:
        pytest.skip(NOT_IN_4_1)
    texture = texture_of(ctx, np.zeros((16, 16, 16), "f4"))
    writer = ctx.compute_shader(
        """#version 430
        layout(local_size_x = 16) in;
        layout(binding = 0, r32f) writeonly uniform image3D field;
        void main() { imageStore(field, ivec3(gl_GlobalInvocationID), vec4(gl_WorkGroupID.y)); }"""
    )
    with mc.Isosurface(texture, 4.5, ctx, bounds=(0, 15)) as surface:
        texture.bind_to_image(0)
        writer.run(1, 16, 16)
        surface.update()
        assert set(surface.mesh().vertices[:, 1]) == {4.5}


def test_a_texture_is_never_read_back(ctx, drawn):
    texture = texture_of(ctx, ball(0.5))
    with mc.Isosurface(texture, 0, ctx) as surface:
        before = drawn(surface, VIEW, PROJECTION)
        texture.write(ball(0.9))
        with nothing_read_back(ctx, ["sampler"]):
            surface.update()
            surface.draw(VIEW, PROJECTION)
        after = drawn(surface, VIEW, PROJECTION)
    assert after[..., 3].sum() / before[..., 3].sum() == pytest.approx(1.8**2, rel=0.03)


def test_a_wrong_texture_gets_one_clear_message(ctx):
    good, released = (texture_of(ctx, NOISE) for _ in range(2))
    released.release()
    device = shared_device()
    foreign = device.call(lambda: texture_of(device.ctx, NOISE[:5, :5, :5].copy()))
    for given, options, words in [
        (ctx.texture3d((4, 4, 4), 3), {}, "has 3 channels"),
        (ctx.texture3d((4, 1, 4), 1), {}, "is 4x1x4"),
        (ctx.texture((4, 4), 1), {}, "Texture is not a source"),
        (released, {}, "has been released"),
        (foreign, {}, "another context"),
        (good, {"level": None}, "needs a level"),
        (good, {"level": "3sigma"}, "Give the texture a number"),
        (good, {"resolution": 9}, "size is its resolution"),
        (good, {"lipschitz": 1}, "lipschitz is for"),
        (good, {"sharp": True}, "--sharp evaluates"),
    ]:
        with pytest.raises(mc.Error, match=words):
            mc.Isosurface(given, **{"level": 0.5, "ctx": ctx, **options})
    device.call(foreign.release)
    for elsewhere in (mc.render, mc.extract_labels):
        with pytest.raises(mc.Error, match="only in its own context"):
            elsewhere(good)
    with pytest.raises(mc.Error, match="Leave out brick"):
        mc.extract(good, 0.5, brick=8)


def test_a_texture_that_is_released_later_fails_at_update(ctx):
    with mc.Isosurface(texture := texture_of(ctx, NOISE), 0.5, ctx) as surface:
        texture.release()
        assert len(surface.mesh().faces)
        with pytest.raises(mc.Error, match="has been released"):
            surface.update()


@pytest.mark.parametrize("dtype", ["u1", "f4", "f8", "i8"])
@pytest.mark.parametrize("options", [{"level": 2.5}, {"level": 2.5, "blur": 0.5}, {"label": 2}])
def test_update_replaces_an_arrays_samples_and_allocates_nothing(ctx, monkeypatch, dtype, options):
    first, second = ((abs(one) * 6).astype(dtype) for one in (NOISE, NOISE[::-1, :, ::-1]))
    kept = first.copy()
    with mc.Isosurface(as_volume(first), ctx=ctx, **options) as surface:
        surface.mesh()
        with monkeypatch.context() as patch:
            for name in ("texture3d", "texture", "buffer", "program", "compute_shader"):
                patch.delattr(moderngl.Context, name)
            surface.update(second)
        assert_alike(surface.mesh(), mc.extract(as_volume(second), **options))
    np.testing.assert_array_equal(first, kept)


def test_update_takes_another_type_and_rounds_nothing():
    with mc.Isosurface((NOISE * 0).astype("u1"), 0.5) as surface:
        for samples in (NOISE, NOISE.astype("f8")[::-1], NOISE > 0.5):
            surface.update(samples)
            assert_alike(surface.mesh(), mc.extract(samples, 0.5))


def test_update_with_nothing_takes_an_array_or_a_function_as_it_now_is():
    array, radius = np.ma.masked_less(NOISE.copy(), 0.1), [0.3]
    with mc.Isosurface(array, 0.5) as surface:
        array[:3] = 0
        surface.update()
        assert_alike(surface.mesh(), mc.extract(array, 0.5))
    for lipschitz in (None, 1):

        def distance(points):
            return np.linalg.norm(points, axis=1) - radius[0]

        with mc.Isosurface(distance, resolution=33, lipschitz=lipschitz) as surface:
            radius[0] += 0.3
            surface.update()
            assert surface.mesh().vertices.max() == pytest.approx(radius[0], abs=1e-3)


def test_a_wrong_update_is_refused_and_changes_nothing(ctx):
    texture = texture_of(ctx, NOISE)
    for source, given, words in [
        (NOISE, NOISE.T, r"same shape, \(7, 12, 37\), not \(37, 12, 7\)"),
        (NOISE, NOISE[0], "must be 3D"),
        (NOISE, NOISE + 1j, "real numbers"),
        (NOISE, texture, "takes an array, not a Texture3D"),
        (texture, NOISE, r"Call update\(\) with nothing"),
        ("x + y", None, "A scene or a formula changes with"),
    ]:
        with mc.Isosurface(source, 0.5, ctx) as surface:
            before = surface.mesh()
            with pytest.raises(mc.Error, match=words):
                surface.update(given)
            surface.level = 0.5 + 1e-9
            assert_alike(surface.mesh(), before)
