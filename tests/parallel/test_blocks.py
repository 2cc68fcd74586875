"""Each block against NumPy or SciPy."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import signal, sparse

import mcubes_gpu as mc
from mcubes_gpu import parallel
from mcubes_gpu.gl import shared_device

seeds = st.integers(0, 999).map(np.random.default_rng)
densities = st.sampled_from([0, 0.01, 0.5, 0.97, 1])
SUM = "float advance(float value, inout vec4 state) { return state.x += value; }"
DECAY = """uniform float keep = 0.5;
vec4 begin(float first) { return vec4(first); }
float advance(float value, inout vec4 state) { return state.y = mix(value, state.y, keep); }"""


def shapes(least, most, side=40):
    return st.lists(st.integers(0, side), min_size=least, max_size=most).map(tuple)


@given(shapes(1, 3), densities, seeds)
def test_compact_is_argwhere(shape, density, rng):
    mask = rng.random(shape) < density
    for array in (
        mask,
        mask.T,
        mask * 256,
        np.where(mask, np.nan, -0.0),
        np.ma.array(mask | True, mask=mask),
    ):
        found = parallel.compact(array)
        assert_array_equal(found, np.argwhere(array), strict=True)


def test_compact_is_exact_beyond_24_bits():
    mask = np.zeros((4100, 4101), bool)
    mask[-1, -9:] = mask[0, 0] = True
    mask[1000:1100] = True
    assert_array_equal(parallel.compact(mask), np.argwhere(mask))
    assert_array_equal(parallel.compact(mask.ravel())[:, 0], np.flatnonzero(mask))


@given(st.integers(0, 4000), densities, st.sampled_from([2, 256, 700]), seeds)
def test_expand_is_repeat(size, density, most, rng):
    counts = rng.integers(0, most, size) * (rng.random(size) < density)
    source, rank = parallel.expand(counts)
    assert_array_equal(source, np.repeat(np.arange(size), counts))
    assert_array_equal(rank, np.arange(len(source)) - (np.cumsum(counts) - counts)[source])


@given(shapes(1, 3, 20), st.sampled_from([1, 5, 16, 17, 300]), seeds)
def test_bins_are_each_labels_indices(shape, count, rng):
    labels = rng.integers(0, count, shape).T
    lists = parallel.bins(labels, count)
    assert len(lists) == count
    for label, found in enumerate(lists):
        assert_array_equal(found, np.argwhere(labels == label))


def maximal_regions(mask, origin, size):
    block = mask[tuple(slice(at, at + size) for at in origin)]
    if block.size == size**mask.ndim and block.all():
        yield (*origin, size)
    elif size > 1 and block.any():
        for offset in itertools.product((0, size // 2), repeat=mask.ndim):
            yield from maximal_regions(mask, np.add(origin, offset), size // 2)


@given(st.one_of(shapes(2, 3, 20), st.just((16, 16))), densities, seeds)
def test_regions_are_the_maximal_aligned_blocks(shape, density, rng):
    mask = rng.random(shape) < density
    origins, sizes = parallel.regions(mask)
    expected = sorted(maximal_regions(mask, (0,) * len(shape), 32))
    assert origins.shape == (len(expected), len(shape))
    assert sorted(map(tuple, np.column_stack([origins, sizes]))) == expected


@given(shapes(1, 4, 11), st.integers(0, 3), st.booleans(), seeds)
def test_a_scan_is_a_cumulative_sum_along_any_axis(shape, axis, reverse, rng):
    array, axis = rng.integers(0, 9, shape), axis % len(shape)
    flip = (lambda a: np.flip(a, axis)) if reverse else (lambda a: a)
    found = parallel.scan_rows(array, SUM, axis, reverse=reverse)
    assert_array_equal(found, flip(np.cumsum(flip(array), axis)))


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    ("shape", "axis"), [((2, 70_001), 1), ((70_001, 3), 0), ((4100, 7), 1), ((2, 9, 4101), 1)]
)
def test_a_scan_keeps_its_state_along_rows_of_any_length(shape, axis, reverse):
    array = np.random.default_rng(0).random(shape)
    rows = np.flip(array, axis) if reverse else array
    start = 0.9 * rows.take([0], axis)
    expected = signal.lfilter([0.1], [1, -0.9], rows, axis, zi=start)[0]
    found = parallel.scan_rows(array, DECAY, axis, reverse=reverse, params={"keep": 0.9})
    assert_allclose(np.flip(found, axis) if reverse else found, expected, atol=1e-5)


def test_a_step_may_loop_and_use_any_name():
    step = """#version 430\r
    uniform int rounds;
    float fetch(float run) { return run; }
    float advance(float value, inout vec4 state) {
        for (int i = 0; i < rounds; i++) state.x += fetch(value);
        return state.x;
    }"""
    found = parallel.scan_rows(np.ones(3000), step, params={"rounds": 100})
    assert_array_equal(found, 100 * np.arange(1, 3001))
    found = parallel.scan_rows(np.ones((70, 9)), step, 0, params={"rounds": 1000})
    assert_array_equal(found, 1000 * np.cumsum(np.ones((70, 9)), 0))
    if "llvmpipe" in shared_device().capabilities.renderer:
        with pytest.raises(mc.Error, match="more rounds"):
            parallel.scan_rows([1], step, params={"rounds": 70_000})


def test_a_uniform_left_out_has_its_default_and_not_its_last_value():
    parallel.scan_rows([0, 1], DECAY, params={"keep": 0})
    assert parallel.scan_rows([0, 1], DECAY).tolist() == [0, 0.5]


def ours(matrix):
    return parallel.SparseMatrix(matrix.data, matrix.indices, matrix.indptr, matrix.shape)


@given(shapes(2, 2, 600), densities, st.sampled_from([(), (0,), (1,), (3,), (9,)]), seeds)
def test_a_sparse_product_is_scipys(shape, density, vectors, rng):
    matrix = sparse.csr_array(rng.normal(size=shape) * (rng.random(shape) < density))
    x = rng.normal(size=(shape[1], *vectors))
    assert_allclose(ours(matrix) @ x, (matrix @ x).astype(np.float32), atol=1e-3, strict=True)


def test_rows_may_be_empty_or_very_long_and_keep_a_nan_to_themselves():
    dense = np.zeros((5, 300_000))
    dense[1, 1:], dense[3, 0], dense[4, 7] = 1, 1, 2
    x = np.ones(300_000)
    x[0] = np.nan
    assert_array_equal(ours(sparse.csr_array(dense)) @ x, [0, 299_999, 0, np.nan, 2])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: parallel.compact(np.ones((2,) * 4)), "1D or 2D or 3D"),
        (lambda: parallel.compact(["a"]), "real numbers"),
        (lambda: parallel.expand([1, -2]), "negative"),
        (lambda: parallel.expand([1.5]), "whole"),
        (lambda: parallel.expand([2**31, 2**31, 3]), "32 bits"),
        (lambda: parallel.expand([2**40]), "32 bits"),
        (lambda: parallel.bins([0, 4], 4), "range 0 to 3"),
        (lambda: parallel.bins([0, -1], 4), "negative"),
        (lambda: parallel.regions([1, 1]), "2D or 3D"),
        (lambda: parallel.scan_rows([1], "\n" + SUM.replace("value;", "valeu;")), "step:2:.*valeu"),
        (lambda: parallel.scan_rows([1], "\n" + SUM[:-1]), "step:2:"),
        (lambda: parallel.scan_rows([1], "void main() {}"), "must define float advance"),
        (lambda: parallel.scan_rows([1], SUM, 1), "axis"),
        (lambda: parallel.scan_rows([1], DECAY, params={"kep": 1}), "Did you mean keep"),
        (lambda: parallel.scan_rows([1], DECAY, params={"keep": (1, 2)}), "types"),
        (lambda: parallel.SparseMatrix([1], [2], [0, 1], (1, 2)), "columns must be in the range"),
        (lambda: parallel.SparseMatrix([1], [0], [0, 1], (2, 2)), "need 3 row_starts"),
        (lambda: parallel.SparseMatrix([1, 1], [0, 1], [0, 2, 1, 2], (3, 2)), "never fall"),
        (lambda: parallel.SparseMatrix([1, 1], [0], [0, 2], (1, 2)), "2 values, but 1 columns"),
        (lambda: parallel.SparseMatrix([1], [0], [0, 1], (1, 2)) @ [1], "cannot multiply"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(mc.Error, match=cause) as caught:
        call()
    assert isinstance(caught.value, ValueError)
