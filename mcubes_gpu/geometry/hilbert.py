"""Ordering points along a Hilbert curve, so that any run of them lies close together."""

import numpy as np

from mcubes_gpu.core import Array, Indices

_BITS = 16


def hilbert_order(points: Array) -> Indices:
    """Sort (n, 3) points, by the method of Skilling, "Programming the Hilbert curve" (2004)."""
    offsets = [along - along.min() for along in points.T]
    side = max(along.max() for along in offsets) or 1
    x, y, z = ((along / side * (2**_BITS - 1)).astype(np.uint16) for along in offsets)
    keys, parity = np.zeros(len(points), np.uint64), np.zeros_like(x)
    for bit in reversed(range(_BITS)):
        digit, lower = np.zeros_like(x), np.uint16(2**bit - 1)
        for along in (x, y, z):
            # The curve visits a cube's octants in the order of a Gray code.
            is_high = along >> bit & 1
            parity ^= is_high
            digit = digit << 1 | parity
            # Within each octant it is mirrored, or has two axes swapped.
            mirrored = is_high * lower
            swapped = (x ^ along) & (lower ^ mirrored)
            x ^= mirrored | swapped
            along ^= swapped
        keys <<= np.uint64(3)
        keys |= digit
    return np.argsort(keys)
