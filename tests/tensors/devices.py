"""Stand-ins for a graphics card's arrays."""

import functools


@functools.cache
def other_device():
    """A device whose tensors NumPy cannot read, and that cannot be mixed with the CPU's."""
    import torch._lazy.ts_backend

    torch._lazy.ts_backend.init()
    return torch.device("lazy:0")


class Exporter:
    """An array that has DLPack's two methods and nothing else."""

    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


class OldExporter(Exporter):
    def __dlpack__(self, stream=None):
        return self._array.__dlpack__()


class OnACard:
    """An array like CuPy's: it has NumPy's dtype and slicing, and leaves its card only if asked."""

    def __init__(self, array):
        self._array, self.shape, self.dtype = array, array.shape, array.dtype

    def __getitem__(self, part):
        return OnACard(self._array[part])

    def __array__(self, *_, **__):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __dlpack__(self, dl_device=None, **_):
        assert dl_device == (1, 0)
        return self._array.copy().__dlpack__()

    def __dlpack_device__(self):
        return 2, 0
