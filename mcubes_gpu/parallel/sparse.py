"""A sparse matrix that stays on the GPU."""

import weakref
from collections.abc import Sequence

import moderngl
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mcubes_gpu.core import Array, InputError, whole
from mcubes_gpu.gl import Arena, Device, Inputs, Pass, shared_device
from mcubes_gpu.parallel.checks import MAX_ELEMENTS, real_array, whole_numbers

_MAX_ROW_LENGTH = 256


class Product:
    """A CSR matrix on a device.

    Long rows would stall their neighbours, so they are split, and a matrix of ones sums the parts.
    """

    def __init__(
        self, device: Device, arena: Arena, values: Array, columns: Array, row_starts: Array
    ) -> None:
        self._device, self._adder = device, None
        lengths = np.diff(row_starts := row_starts.astype(np.int64))
        if lengths.max() > _MAX_ROW_LENGTH:
            parts = np.maximum(1, -(-lengths // _MAX_ROW_LENGTH))
            first_parts = np.concatenate([[0], np.cumsum(parts)])
            numbers = np.arange(first_parts[-1])
            self._adder = Product(device, arena, np.ones(len(numbers)), numbers, first_parts)
            starts = np.repeat(row_starts[:-1] - _MAX_ROW_LENGTH * first_parts[:-1], parts)
            row_starts = np.append(starts + _MAX_ROW_LENGTH * numbers, len(values))
        entries = np.zeros((len(values) // 2 * 2 + 4, 2), np.uint32)
        entries[: len(values), 0] = columns
        entries.view(np.float32)[: len(values), 1] = values
        self._rows = len(row_starts) - 1
        self._inputs: Inputs = {
            "row_starts": arena.array_of(row_starts.astype(np.uint32)[:, None]),
            "entries": arena.array_of(entries.reshape(-1, 4)),
        }

    def multiply(self, factors: moderngl.Texture, products: moderngl.Texture) -> None:
        """Multiply `factors` into `products`. Both arrays have one float an element, or four."""
        width = factors.components
        code = Pass(
            "parallel/product.pass.glsl", {"WIDTH": width, "MAX_ROW_LENGTH": _MAX_ROW_LENGTH}
        )
        with self._device.arena() as arena:
            parts = products if self._adder is None else arena.array(self._rows, width)
            outputs = {"product" if width == 1 else "products": parts}
            self._device.run(code, self._rows, {**self._inputs, "factors": factors}, outputs)
            if self._adder is not None:
                self._adder.multiply(parts, products)


class SparseMatrix:
    """A matrix in CSR form, as SciPy's `(data, indices, indptr)`. `matrix @ x` is in float32."""

    def __init__(
        self, values: ArrayLike, columns: ArrayLike, row_starts: ArrayLike, shape: Sequence[int]
    ) -> None:
        if np.array(shape, object).shape != (2,):
            raise InputError(f"shape must be (rows, columns), not {shape!r}.")
        height, width = (whole("A side of shape", side, MAX_ELEMENTS) for side in shape)
        self.shape = (height, width)
        values = real_array("values", values, (1,))
        columns = whole_numbers("columns", columns, (1,), width)
        starts = whole_numbers("row_starts", row_starts, (1,), len(values) + 1)
        if len(columns) != len(values):
            raise InputError(f"There are {len(values):,} values, but {len(columns):,} columns.")
        if len(starts) != height + 1:
            raise InputError(
                f"{height:,} rows need {height + 1:,} row_starts, not {len(starts):,}."
            )
        if starts[0] != 0 or starts[-1] != len(values) or (starts[1:] < starts[:-1]).any():
            raise InputError(f"row_starts must rise from 0 to {len(values):,}, and never fall.")

        self._product: Product | None = None
        if len(values):
            device = shared_device()
            arena = device.arena()
            weakref.finalize(self, device.defer, arena.release)
            self._product = device.call(lambda: Product(device, arena, values, columns, starts))

    def __matmul__(self, x: ArrayLike) -> NDArray[np.float32]:
        """Multiply by `x`, of shape (columns,) or (columns, k)."""
        vectors = real_array("x", x, (1, 2))
        if len(vectors) != self.shape[1]:
            raise InputError(f"A {self.shape} matrix cannot multiply x of shape {vectors.shape}.")
        result = np.zeros((self.shape[0], *vectors.shape[1:]), np.float32)
        if self._product is not None and result.size:
            factors, out = vectors.reshape(len(vectors), -1), result.reshape(len(result), -1)
            device, product = shared_device(), self._product
            device.call(lambda: _multiply(device, product, factors, out))
        return result


def _multiply(device: Device, product: Product, factors: Array, out: Array) -> None:
    for first in range(0, factors.shape[1], 4):
        some = factors[:, first : first + 4]
        with device.arena() as arena:
            given = arena.array_of(as_texels(some))
            products = arena.array(len(out), given.components)
            product.multiply(given, products)
            results = device.read_array(products, len(out)).view(np.float32)
            out[:, first : first + 4] = results[:, : some.shape[1]]


def as_texels(vectors: Array) -> NDArray[np.uint32]:
    """Pack one column of floats, or up to four, as the bits of uint32 texels."""
    texels = np.zeros((len(vectors), 1 if vectors.shape[1] == 1 else 4), np.float32)
    texels[:, : vectors.shape[1]] = vectors
    return texels.view(np.uint32)
