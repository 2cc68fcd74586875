"""Replaying a stage's passes, since binding them again takes longer than a GPU's run."""

from collections.abc import Callable

from mcubes_gpu.gl.binding import Inputs
from mcubes_gpu.gl.device import Device

from .bound import BoundPass


class Replay:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._passes: list[BoundPass] = []
        self._recorded_for: object = None

    def run(self, key: object, work: Callable[[], object], changing: Inputs = {}) -> None:
        """Call `work`, or replay its passes if `key` has not changed.

        `work` must do nothing but run passes. `key` must cover all that their extents, inputs and
        outputs depend on, except the inputs whose present values are in `changing`.
        """
        device = self._device
        if self._recorded_for == (key, device.programs.released):
            for bound in self._passes:
                if changing:
                    bound.binding.update(changing)
                bound.run()
            return
        self._recorded_for, self._passes = None, []
        recorded_for = (key, device.programs.released)
        device.recording = self._passes
        try:
            work()
        finally:
            device.recording = None
        self._recorded_for = recorded_for
