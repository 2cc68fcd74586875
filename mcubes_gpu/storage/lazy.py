"""Arrays that stay on disk: memory maps, and 3D views of lazy arrays."""

import mmap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Box
from mcubes_gpu.core.box import box_of, slices


def mapping_of(array: object) -> "np.memmap[Any, Any] | None":
    """Return the memory map that `array` is a view of, unless it is copy-on-write."""
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return None if array.mode == "c" else array
        array = array.base
    return None


def in_memory(view: Array) -> Array:
    """Copy a view of a memory map and release its pages, so the file never becomes resident."""
    mapping = mapping_of(view)
    if mapping is None:
        return view
    copy = np.array(view, order="K")
    if hasattr(mmap, "MADV_DONTNEED") and isinstance(mapping.base, mmap.mmap):
        mapping.base.madvise(mmap.MADV_DONTNEED)
    return copy


class Decoding(NamedTuple):
    """What turns each block of stored numbers into samples, and the type that it gives."""

    apply: Callable[[Array], Array]
    dtype: np.dtype[Any]


class LazyView:
    """A 3D view of a lazy array, cropped to `box`. `fixed` maps each other axis to an index."""

    def __init__(
        self,
        array: Any,
        fixed: Mapping[int, int],
        name: str,
        box: Box = (),
        decoding: Decoding | None = None,
    ) -> None:
        self.array, self.name, self.dtype = array, name, (decoding or array).dtype
        self._fixed, self._decoding = fixed, decoding
        kept = [axis for axis in range(len(array.shape)) if axis not in fixed]
        self._box = box or box_of(array.shape[axis] for axis in kept)
        self.shape = tuple(map(len, self._box))
        chunks = getattr(array, "chunks", None)
        self.chunks = tuple(chunks[a] for a in kept) if isinstance(chunks, tuple | list) else None

    def __getitem__(self, box: tuple[slice, ...] | slice) -> Any:
        given = box if isinstance(box, tuple) else (box,)
        own = map(_compose, self._box, (*given, *[slice(None)] * 3))
        axes = range(len(self.array.shape))
        stored = self.array[tuple(self._fixed[a] if a in self._fixed else next(own) for a in axes)]
        return self._decoding.apply(np.asarray(in_memory(stored))) if self._decoding else stored

    def within(self, box: Box) -> "LazyView":
        inner = tuple(along[cut] for along, cut in zip(self._box, slices(box), strict=True))
        return LazyView(self.array, self._fixed, self.name, inner, self._decoding)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self[:], dtype or self.dtype)


def _compose(along: range, cut: Any) -> Any:
    picked = along[cut]
    if not isinstance(picked, range):
        return picked
    return slice(picked.start, picked.stop if picked.stop >= 0 else None, picked.step)


def zarr_folder(data: Any) -> Path | None:
    array = data.array if isinstance(data, LazyView) else data
    if not type(array).__module__.startswith("zarr.") or not hasattr(array.store, "root"):
        return None
    return Path(array.store.root, array.path)
