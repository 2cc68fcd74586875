"""A new level skips the blocks that it misses, and gives the very mesh of a fresh extraction."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcubes_gpu as mc
from mcubes_gpu.gl import Device, Slab
from mcubes_gpu.gl.passes.bound import BoundPass
from mcubes_gpu.marching_cubes import MODE_NAMES, blocks, classifier
from mcubes_gpu.meshing.levels import LevelOptions
from tests.oracle import assert_same_mesh, in_order, noise
from tests.surfaces import open_surface
from tests.viewer.conftest import Driven


@pytest.fixture(autouse=True, scope="module")
def at_any_size():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(classifier, "MIN_WORDS_TO_SKIP", 0)
        patch.setattr(blocks, "_MAX_LISTED_SHARE", 1)
        yield


@pytest.fixture
def invocations(monkeypatch):
    """Each pass that runs from here on, with its extent."""
    seen, run = [], BoundPass.run

    def recording(bound):
        extent = bound.extent.length if isinstance(bound.extent, Slab) else bound.extent.extent
        seen.append((bound.code.file.partition("/")[2].split(".")[0], extent))
        run(bound)

    monkeypatch.setattr(BoundPass, "run", recording)
    return seen


def specks(shape, dtype, seed):
    """Flat, but for a slab and for single samples, some of them at the ends of blocks."""
    rng = np.random.default_rng(seed)
    data = np.full(shape, rng.choice([10, 90]), dtype)
    data[tuple(slice(*np.sort(rng.integers(0, side + 1, 2))) for side in shape)] = 50
    odd = [np.nan, -np.nan, np.inf, -np.inf, -0.0] if data.dtype.kind == "f" else []
    for value in (0, 30, 70, 127, *odd):
        near_ends = rng.integers(0, 40, 3) * (4, 4, 31) + rng.integers(-1, 2, 3)
        data[tuple(near_ends % shape)] = data[tuple(rng.integers(0, shape))] = value
    return data


def at(surface, level):
    surface.settings = replace(surface.settings, level=level)
    return surface


def assert_follows(surface, expected):
    """In a frame, which leaves the list's length on the GPU, and then in a mesh, which reads it."""
    drawn = surface.build("histopyramid").triangles()
    np.testing.assert_array_equal(drawn, expected.vertices[expected.faces])
    assert_same_mesh(surface.mesh(), expected)


@settings(max_examples=30)
@given(
    shape=st.tuples(
        st.integers(2, 22), st.integers(2, 22), st.sampled_from([2, 30, 31, 32, 63, 70])
    ),
    dtype=st.sampled_from(["u1", "i2", "f4"]),
    closed=st.booleans(),
    inside=st.sampled_from(["above", "below"]),
    seed=st.integers(0, 999),
)
def test_each_level_gives_the_mesh_of_a_fresh_extraction(
    device, shape, dtype, closed, inside, seed
):
    data, options = specks(shape, dtype, seed), {"closed": closed, "inside": inside}
    with open_surface(device, data, level=20, **options) as surface:
        surface.mesh()
        for level in (50, 1e9, 70.5, -5, 10):
            assert_follows(at(surface, level), mc.extract(data, level, **options))
            assert surface.classifier.word_defines == {"LISTED": 1}


@pytest.mark.parametrize("length", [991, 992, 993, 2000])
def test_rows_of_more_than_32_words_with_caps(device, length):
    data = specks((12, 13, length), "u1", seed=length)
    with open_surface(device, data, level=20, closed=True) as surface:
        surface.mesh()
        for level in (5, 60):
            assert_follows(at(surface, level), mc.extract(data, level, closed=True))


def test_a_list_that_takes_several_slabs(device):
    data = specks((50, 60, 100), "f4", seed=3)
    expected, own = mc.extract(data, 60, closed=True), Device(device.ctx)
    own.sizes = replace(own.sizes, slab=512)
    with open_surface(own, data, level=20, closed=True) as surface:
        surface.mesh()
        assert_follows(at(surface, 60), expected)
        assert own.read_array(surface.classifier._listed.array, 1)[0, 0] > 2 * 512
    own.release()


def test_a_surface_that_fills_its_grid_is_meshed_without_a_list(device, monkeypatch):
    monkeypatch.setattr(blocks, "_MAX_LISTED_SHARE", 0.5)
    data = noise((30, 30, 90))
    data[5, 5, 5] = 9
    with open_surface(device, data, level=3) as surface:
        surface.mesh()
        for level, is_listed in ((4, True), (0.5, False), (5, True), (0.4, False)):
            assert_follows(at(surface, level), mc.extract(data, level))
            assert bool(surface.classifier.word_defines) == is_listed


def test_every_mode_follows_the_level_in_any_order():
    data = specks((30, 30, 90), "f4", seed=1)
    with mc.Isosurface(data, 5) as surface:
        for surface.level in (20, 60, 80):
            mesh = mc.extract(data, surface.level)
            for mode in (*MODE_NAMES, MODE_NAMES[0]):
                np.testing.assert_array_equal(
                    in_order(surface.triangles(mode)), in_order(mesh.vertices[mesh.faces])
                )


def test_the_work_follows_the_surface_and_ranges_are_found_once(invocations):
    data = np.zeros((100, 100, 124), np.uint8)
    data[50, 50, 50] = 9
    with mc.Isosurface(data, 1) as surface:
        for surface.level in (1, 2, 3):
            assert len(surface.mesh().faces) == 8
        surface.level = 99
        assert not len(surface.mesh().faces)
    assert [extent for name, extent in invocations if name == "classify"] == [40_000, 25, 25]
    assert [name for name, _ in invocations].count("block_ranges") == 1


def test_one_extraction_and_an_animated_scene_find_no_ranges(invocations):
    mc.extract(specks((30, 30, 90), "f4", seed=1), 20)
    with mc.Isosurface("cayley", resolution=40) as surface:
        for surface.time in (1, 2, 3):
            surface.level += 0.1
            surface.triangles()
    assert not {"block_ranges", "mixed_blocks"} & {name for name, _ in invocations}


def test_new_samples_get_new_ranges():
    with mc.Isosurface("x + 3 * y = t", resolution=70) as surface:
        for surface.time, surface.level in ((0, 0), (0, 0.1), (2, 0.1), (2, 0.2)):
            fresh = mc.extract("x + 3 * y = t", surface.level, time=surface.time, resolution=70)
            assert_same_mesh(surface.mesh(), fresh)


def test_the_viewers_inspector_and_octree_see_every_word(device):
    def seen(*levels):
        session = Driven(device, specks((30, 30, 90), "f4", seed=1), level=levels[0])
        for level in levels:
            session.state.arrange(levels=LevelOptions(level))
            session.settle()
        display = session.display
        display.inspector.is_open = display.octree.is_shown = True
        session.until(lambda: display.inspector.traversal and session.state.overlays.octree)
        session.state.close()
        return display.inspector.traversal, session.state.overlays.octree.vertices.tolist()

    assert seen(20, 60) == seen(60)
