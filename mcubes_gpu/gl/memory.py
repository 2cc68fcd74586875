"""Checked allocation of textures and buffers, and their reuse.

Fresh memory costs more than a pass over it, so an `Arena` releases into its device's `Pool`.
Nothing is cleared: a pass must write all that a later one reads.
"""

import math
import operator
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Self, TypeVar

import moderngl
import numpy as np

from mcubes_gpu.core import Array, TooLargeError, byte_size
from mcubes_gpu.gl.context import ARRAY_WIDTH
from mcubes_gpu.gl.errors import Errors
from mcubes_gpu.gl.slabs import Submitter, Triple
from mcubes_gpu.storage.store import MAX_TEXTURE_SIDE

_SPARE_OBJECTS = 128
_SMALL_VOLUME_BYTES = 2 << 20
_MAX_EXCESS = 4  # the most that a reused volume may hold, as a multiple of the request

T = TypeVar("T", moderngl.Texture, moderngl.Texture3D, moderngl.Buffer)
Texture = TypeVar("Texture", moderngl.Texture, moderngl.Texture3D)


class _Allocation(NamedTuple):
    kind: Hashable
    size: int
    resource: Any
    failures: int  # `Errors.failures` when it was made; a later failure invalidates it


class Pool:
    """The textures and buffers of one context that are not in use, oldest first."""

    def __init__(self, ctx: moderngl.Context, errors: Errors, capacity: int) -> None:
        self.ctx, self._errors, self._capacity = ctx, errors, capacity
        self._spare: list[_Allocation] = []
        self._bytes = 0

    def take(self, kind: Hashable, size: int, create: Callable[[], Any]) -> _Allocation:
        failures = self._errors.failures
        if self._spare and self._spare[0].failures != failures:
            self.release()
        for index, spare in enumerate(self._spare):
            if spare.kind == kind:
                return self._pop(index)
        self._errors.check()
        resource = create()
        if self._errors.flags():  # the only sign that an allocation failed
            resource.release()
            if not self._spare:
                raise _too_large(size)
            self.release()  # this may make room
            return self.take(kind, size, create)
        return _Allocation(kind, size, resource, failures)

    def volumes(self) -> list[Triple]:
        """List the sizes of the spare volumes of four uints a texel."""
        spares = (spare.resource for spare in self._spare)
        volumes = (one for one in spares if isinstance(one, moderngl.Texture3D))
        return [one.size for one in volumes if (one.components, one.dtype) == (4, "u4")]

    def give(self, allocation: _Allocation) -> None:
        if allocation.size > self._capacity or allocation.failures != self._errors.failures:
            allocation.resource.release()
            return
        self._spare.append(allocation)
        self._bytes += allocation.size
        while len(self._spare) > _SPARE_OBJECTS or self._bytes > self._capacity:
            self._pop(0).resource.release()

    def release(self) -> None:
        while self._spare:
            self._pop(-1).resource.release()

    def _pop(self, index: int) -> _Allocation:
        self._bytes -= self._spare[index].size
        return self._spare.pop(index)


class Releasable:
    """An object that holds GPU memory until `release`, or the end of a `with` block."""

    __slots__ = ()

    def release(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Arena(Releasable):
    """Allocations that are released together."""

    def __init__(self, pool: Pool, submitter: Submitter) -> None:
        self._pool, self._submitter = pool, submitter
        self._held: list[_Allocation] = []
        self._children: list[Arena] = []

    @property
    def size(self) -> int:
        """The size in bytes."""
        return sum(one.size for one in self._held) + sum(child.size for child in self._children)

    def part(self) -> "Arena":
        """Return a child arena, which is released with this one at the latest."""
        self._children.append(Arena(self._pool, self._submitter))
        return self._children[-1]

    def volume(self, texels: Triple, components: int = 4, dtype: str = "u4") -> moderngl.Texture3D:
        return self._take(
            (texels, components, dtype),
            4 * components * math.prod(texels),
            lambda: _nearest(self._pool.ctx.texture3d(texels, components, dtype=dtype)),
        )

    def volume_with_room(self, texels: Triple, slack: int) -> moderngl.Texture3D:
        """Reuse a volume of at least `texels`, or allocate one with `slack` more on each side."""
        x, y, z = (side + slack if side + slack <= MAX_TEXTURE_SIDE else side for side in texels)
        most = _MAX_EXCESS * x * y * z
        fitting = (size for size in self._pool.volumes() if all(map(operator.ge, size, texels)))
        if 16 * x * y * z > _SMALL_VOLUME_BYTES:  # llvmpipe is slow to read rows with wide gaps
            fitting = (size for size in fitting if 4 * size[0] <= 5 * x)
        best = min(fitting, key=math.prod, default=(x, y, z))
        return self.volume(best if math.prod(best) <= most else (x, y, z))

    def array(self, length: int, components: int = 1, dtype: str = "u4") -> moderngl.Texture:
        """Allocate an array: 1D data that is wrapped into the rows of a 2D texture.

        Unlike a storage buffer, a texture can be read by any vertex shader, and has room for more.
        """
        size = (min(_power_of_two(length), ARRAY_WIDTH), max(1, -(-length // ARRAY_WIDTH)))
        return self.image(size, components, dtype)

    def image(self, size: tuple[int, int], components: int, dtype: str) -> moderngl.Texture:
        return self._take(
            (size, components, dtype),
            4 * components * math.prod(size),
            lambda: _nearest(self._pool.ctx.texture(size, components, dtype=dtype)),
        )

    def array_of(self, rows: Array) -> moderngl.Texture:
        """Upload uint32 or float32 `rows` as an array. Their last axis is the components."""
        *lengths, components = rows.shape
        return self.array_of_bytes(
            rows, math.prod(lengths), components, dtype=f"{rows.dtype.kind}4"
        )

    def array_of_bytes(
        self, data: Array, length: int, components: int = 1, fill: int = 0, dtype: str = "u4"
    ) -> moderngl.Texture:
        """Upload the bytes of `data` as an array, padding its last row with the byte `fill`."""
        texture = self.array(length, components, dtype)
        width, flat = texture.width, np.ascontiguousarray(data).reshape(-1).view(np.uint8)
        whole_rows, rest = divmod(len(flat), 4 * components * width)
        if whole_rows:
            texture.write(flat[: len(flat) - rest], viewport=(width, whole_rows))
        if whole_rows < texture.height:
            last = np.full(4 * components * width, fill, np.uint8)
            last[:rest] = flat[len(flat) - rest :]
            texture.write(last, viewport=(0, whole_rows, width, 1))
        self._submitter.uploaded()
        return texture

    def buffer(self, size: int) -> moderngl.Buffer:
        """Allocate a buffer of at least `size` bytes."""
        step = max(64, _power_of_two(size) // 8)
        size = max(1, -(-size // step)) * step
        if size >= 2**31:  # moderngl keeps some sizes in an int
            raise _too_large(size)
        return self._take(size, size, lambda: self._pool.ctx.buffer(reserve=size, dynamic=True))

    def release(self) -> None:
        for child in self._children:
            child.release()
        while self._held:
            self._pool.give(self._held.pop())

    def _take(self, kind: Hashable, size: int, create: Callable[[], T]) -> T:
        self._held.append(self._pool.take(kind, size, create))
        resource: T = self._held[-1].resource
        return resource


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


def _too_large(size: int) -> TooLargeError:
    return TooLargeError(f"The device cannot hold {byte_size(size)} at once. Use a smaller grid.")


def _nearest(texture: Texture) -> Texture:
    texture.filter = (moderngl.NEAREST, moderngl.NEAREST)
    return texture
