"""The object that the keys and the panel act on. It needs no window."""

import statistics
from collections.abc import Callable

from mcubes_gpu.core import Error, printable
from mcubes_gpu.sources.splatting import ParticleSource
from mcubes_gpu.sources.subsampling import subsampling_notice
from mcubes_gpu.viewer import export, pointing
from mcubes_gpu.viewer.display import Display
from mcubes_gpu.viewer.state import Message, ViewerState


class Session:
    def __init__(self, state: ViewerState, copy: Callable[[str], None]) -> None:
        self.state, self.display, self._copy = state, Display(state), copy
        self.panel_shown, self.help_shown, self.running = True, False, True
        self.verb = "view"  # the command that is copied
        self.pointer: pointing.Pixel | None = None  # None if it is outside, or is turning the view

    @property
    def title(self) -> str:
        state, frames = self.state, list(self.display.stopwatch.frames)[-5:]
        parts = [state.scene.world.name[:80], state.style.mode]
        parts += [f"{statistics.median(frames):.1f} ms"] if frames else []
        if state.has_level:
            parts += [str(state.source.grid), f"level {state.settings.level:.4g}"]
            parts += [f"{count} surfaces"] if (count := len(state.live.parts)) > 1 else []
            if isinstance(state.source, ParticleSource):
                parts.append(f"radius {state.source.radii}")
            if state.has_timepoints:
                parts.append(f"timepoint {state.live.request.timepoint}")
            parts += ["subsampled"] if subsampling_notice(state.source) else []
        parts += [] if state.playing else ["paused"]
        parts += [state.message.text.splitlines()[0][:200]] if state.message else []
        return printable(f"{' | '.join(parts)} - mcubes-gpu")

    def value_under_pointer(self) -> str | None:
        state, target = self.state, self.display.shown
        if self.pointer is None or target is None or not state.scene.has_slices(state.style):
            return None
        with state.reporting():
            hit = pointing.hit_at(state.picture, target, self.pointer)
            return hit and pointing.described(state, hit)
        return None

    def copy_command(self) -> None:
        command = export.command_line(self.state, self.verb)
        if command is None:
            raise Error("This source came from Python, so no command can open it.")
        self._copy(command)
        print(printable(command), flush=True)
        self.state.message = Message("The command is on the clipboard, and in the terminal.")
