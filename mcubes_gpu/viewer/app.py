"""The viewer's loop."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from mcubes_gpu.advice import check_picture
from mcubes_gpu.gl import Device
from mcubes_gpu.meshing.choices import choices
from mcubes_gpu.meshing.parts import parts_of
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.subject import Subject, table_of
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerOptions, ViewerState
from mcubes_gpu.viewer.window import open_window

_TICK = 1 / 60
_LIVELY = 0.6  # seconds for which the panel is redrawn after an event, to finish what it began
_TITLE_INTERVAL = 0.1
_FIGURES_INTERVAL = 0.15  # seconds between the panel's updates while nobody touches it


def show(
    subject: Subject, start: ViewerOptions, tell: Callable[[list[str]], None] | None = None
) -> None:
    """Run the window until it closes. Once it is open, `tell` what was chosen for a source."""
    with opened(subject, start) as app:
        if tell and isinstance(subject, Request):
            surfaces = [part.settings for part in app.session.state.live.parts]
            tell(choices(subject, surfaces, start.style.spheres))
        while app.session.running:
            begun = time.monotonic()
            app.frame()
            time.sleep(max(0, begun + _TICK - time.monotonic()))


@contextlib.contextmanager
def opened(subject: Subject, start: ViewerOptions) -> Iterator["App"]:
    check_picture(subject, start.style)
    if isinstance(subject, Request) and subject.options.labels:  # refuse bad ones at once
        parts_of(subject, may_lack_labels=subject.parsed.timepoints > 1)
        table_of(subject)
    with (
        open_window(start.size) as window,
        contextlib.closing(ViewerState(Device(window.ctx), subject, start)) as state,
        contextlib.closing(App(window, state)) as app,
    ):
        yield app


class App:
    def __init__(self, window: Any, state: ViewerState) -> None:
        # These link X11, which a machine with no display may lack.
        from mcubes_gpu.viewer.events import Events
        from mcubes_gpu.viewer.gui import Gui
        from mcubes_gpu.viewer.panel import Panel

        self._window, self._native = window, window._window
        self.session = Session(state, self._native.set_clipboard_text)
        self._gui = Gui(state.device)
        self._panel = Panel(self.session, self._gui)
        self._events = Events(self._native, self.session)
        self._last = self._lively_until = self._titled = self._laid_out = time.monotonic()
        self._size, self._figures_stale = (0, 0), True  # when the panel was last laid out
        self._message = state.message

    def frame(self) -> None:
        """Take in events, and draw if there is anything new."""
        session, state, screen = self.session, self.session.state, self._window.ctx.screen
        self._native.dispatch_events()
        now = time.monotonic()
        seconds, self._last = now - self._last, now
        state.advance(seconds)
        if self._events.happened or state.tasks or state.message is not self._message:
            self._events.happened, self._message = False, state.message
            self._lively_until = now + _LIVELY + seconds

        size, scale = self._native.get_framebuffer_size(), self._native.scale
        screen.viewport = screen.scissor = (0, 0, *size)
        panel_width = round(scale * self._panel.width(size[0] / scale))
        view = (max(1, size[0] - panel_width), max(1, size[1]))
        news, lively = session.display.update(view, screen), now < self._lively_until
        lively = lively or self._panel.busy or size != self._size
        self._figures_stale |= news
        if lively or (self._figures_stale and now > self._laid_out + _FIGURES_INTERVAL):
            self._gui.lay_out(self._panel.build, size, scale, now - self._laid_out)
            self._laid_out, self._size, self._figures_stale, news = now, size, False, True
        if news:
            self._present(screen, size, view[0])
        if now > self._titled + _TITLE_INTERVAL:
            self._titled, title = now, session.title
            if title != self._window.title:
                self._window.title = title

    def close(self) -> None:
        self._native.remove_handlers(self._events)
        self._gui.close()

    def _present(self, screen: Any, size: tuple[int, int], view_width: int) -> None:
        screen.use()
        self.session.state.device.errors.forget()
        panel = (view_width, 0, size[0] - view_width, size[1])
        screen.clear(*self._panel.background, 1, viewport=panel)
        self.session.display.copy_to(screen)
        self._gui.draw(screen)
        self._native.flip()
