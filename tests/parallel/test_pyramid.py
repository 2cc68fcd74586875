import numpy as np
import pytest

from mcubes_gpu.parallel.pyramid import MAX_DRAWN_VERTICES, Commands, Pyramid


def built(device, arena, counts):
    pyramid = Pyramid(device, arena, len(counts))
    buffer = arena.buffer(4 * len(counts))
    buffer.write(np.array(counts, np.uint32))
    pyramid.build_from(buffer)
    return pyramid


def commands(device, arena, pyramid, *ranges):
    (made := Commands(device, arena, pyramid, ranges)).write()
    return np.frombuffer(made.buffer.read(20 * len(ranges)), np.uint32).reshape(-1, 5).tolist()


@pytest.mark.parametrize("size", [1, 2, 5, 6, 25, 26, 124, 3126, 70_001, 5_300_003])
def test_the_root_is_the_sum_and_the_command_draws_it(device, size):
    counts = np.random.default_rng(size).integers(0, 156, size)
    with device.arena() as arena:
        pyramid = built(device, arena, counts)
        assert pyramid.total() == counts.sum()
        found = commands(device, arena, pyramid, (0, 2**29, 3), (7, 5, 2), (2**29, 9, 3))
        assert found[0] == [3 * counts.sum(), 1, 0, 0, 0]
        assert found[1:] == [[10, 1, 14, 0, 0], [0, 1, 3 * 2**29, 0, 0]]


@pytest.mark.parametrize(
    ("counts", "total"),
    [([2**24, 1, 2], 2**24 + 3), ([2**31, 2**31, 5], 2**32 - 1), ([2**30] * 99, 2**32 - 1)],
)
def test_sums_are_exact_and_saturate_rather_than_wrap(device, counts, total):
    with device.arena() as arena:
        pyramid = built(device, arena, counts)
        assert pyramid.total() == total
        [command] = commands(device, arena, pyramid, (0, MAX_DRAWN_VERTICES // 3, 3))
        assert command[0] == 3 * min(total, 715_827_882)
