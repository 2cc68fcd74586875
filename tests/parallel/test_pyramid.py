import numpy as np
import pytest

from mcubes_gpu.parallel.pyramid import Pyramid


def built(device, arena, counts):
    pyramid = Pyramid(device, arena, len(counts), vertices_per_output=3)
    buffer = arena.buffer(4 * len(counts))
    buffer.write(np.array(counts, np.uint32))
    pyramid.build_from(buffer)
    return pyramid


@pytest.mark.parametrize("size", [1, 2, 5, 6, 25, 26, 124, 3126, 70_001, 5_300_003])
def test_the_root_is_the_sum_and_the_command_draws_it(device, size):
    counts = np.random.default_rng(size).integers(0, 156, size)
    with device.arena() as arena:
        pyramid = built(device, arena, counts)
        assert pyramid.total() == counts.sum()
        command = np.frombuffer(pyramid.command.read(16), np.uint32)
        assert command.tolist() == [3 * counts.sum(), 1, 0, 0]


@pytest.mark.parametrize(
    ("counts", "total"),
    [([2**24, 1, 2], 2**24 + 3), ([2**31, 2**31, 5], 2**32 - 1), ([2**30] * 99, 2**32 - 1)],
)
def test_sums_are_exact_and_saturate_rather_than_wrap(device, counts, total):
    with device.arena() as arena:
        pyramid = built(device, arena, counts)
        assert pyramid.total() == total
        assert np.frombuffer(pyramid.command.read(4), np.uint32)[0] == 3 * min(total, 715_827_882)
