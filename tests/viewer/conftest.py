"""Two ways to drive the viewer: with no window, and in a real one on a virtual screen."""

import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
import watchfiles
from PIL import ImageGrab

from mcubes_gpu.rendering.subject import open_subject
from mcubes_gpu.viewer.session import Session
from mcubes_gpu.viewer.state import ViewerOptions, ViewerState
from tests.surfaces import options_of

SIZE = (160, 120)


class Driven(Session):
    def __init__(self, device, source, **options):
        super().__init__(
            ViewerState(device, open_subject(source, options_of(**options)), ViewerOptions()), print
        )
        self.screen = device.ctx.simple_framebuffer(SIZE)

    def frame(self, seconds=0.0):
        self.state.advance(seconds)
        return self.display.update(SIZE, self.screen)

    def drawn(self):
        """The corners of the triangles of the one live surface, or of all the finished meshes."""
        drawables = self.state.picture.drawables
        return drawables[0].triangles(drawables).triangles()

    def until(self, condition):
        deadline = time.monotonic() + 30
        while (
            self.frame() or self.state.tasks or self.state.opener.playback.task or not condition()
        ):
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def settle(self):
        self.until(lambda: True)


@pytest.fixture
def start(device, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sessions = []
    yield (
        lambda *source, **options: (
            sessions.append(Driven(device, *source, **options)) or sessions[-1]
        )
    )
    for session in sessions:
        session.state.close()


@pytest.fixture
def watching(monkeypatch):
    """An event that is set once a watcher's thread is listening. An earlier save is missed."""
    started, listen = threading.Event(), watchfiles.main.RustNotify
    monkeypatch.setattr(watchfiles.main, "RustNotify", lambda *a: (listen(*a), started.set())[0])
    return started


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the window never got there"
        time.sleep(0.05)
    return result


class Viewer:
    eventually = staticmethod(eventually)

    def __init__(self, display, words, folder):
        self._layouts = folder.with_suffix(".layouts")
        self._layouts.touch()
        self._environment = os.environ | {"DISPLAY": display, "LAYOUTS": str(self._layouts)}
        self.process = subprocess.Popen(
            [sys.executable, *map(str, words)], env=self._environment, cwd=folder
        )

    def find(self):
        self.id = eventually(lambda: self.xdotool("search", "--name", " ms .*mcubes-gpu"))
        self.xdotool("windowmove", self.id, 0, 0, "windowfocus", self.id)

    def xdotool(self, *words):
        assert self.process.poll() is None, "the viewer has ended"
        words = ["xdotool", *map(str, words)]
        done = subprocess.run(words, env=self._environment, capture_output=True, text=True)
        return done.stdout.strip()

    def press(self, *keys):
        self.xdotool("key", *keys)

    def drag(self, start, end, button=1):
        self.send("mousemove", *start)
        self.send("mousedown", button)
        self.send("mousemove", *end)
        self.send("mouseup", button)

    def click(self, x, y):
        self.send("mousemove", x, y, "click", 1)

    def type(self, text):
        self.send("type", text)
        self.send("key", "Return")

    def send(self, *words):
        """Send events to counted_viewer.py, and wait until its panel has acted on them.

        The first layout may predate the events, the second takes them, and the third follows up.
        """
        self.xdotool(*words)
        wanted = self._layouts.stat().st_size + 3

        def has_caught_up():
            self.press("Pause")  # a key with no binding, as the panel rests unless events arrive
            return self._layouts.stat().st_size >= wanted

        eventually(has_caught_up)

    def title(self):
        return self.xdotool("getwindowname", self.id)

    def shows(self, words):
        return eventually(lambda: words in self.title())

    def picture(self):
        geometry = self.xdotool("getwindowgeometry", self.id).split()[-1]
        box = (0, 0, *map(int, geometry.split("x")))
        return np.asarray(ImageGrab.grab(box, xdisplay=self._environment["DISPLAY"])).astype(int)

    def surface_box(self, width=None):
        """(left, top, right, bottom) of the pixels in the surface's colour."""
        red, _, blue = self.picture()[:, :width].transpose(2, 0, 1)
        rows, columns = np.nonzero(red > blue)
        return np.array(
            [columns.min(), rows.min(), columns.max(), rows.max()] if len(rows) else [0] * 4
        )


@pytest.fixture
def launch(program, tmp_path):
    """Start Python with these words on a screen of its own, and wait for its window."""
    program("xdotool")
    started = []

    def start(*words, dpi=96):
        screen = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1000x24", "-noreset"]
        # Xvfb loads the system's Mesa, which would truncate a newer Mesa's cache under it.
        no_cache = os.environ | {"MESA_SHADER_CACHE_DISABLE": "true"}
        started.append(subprocess.Popen(screen, stdout=subprocess.PIPE, text=True, env=no_cache))
        display = f":{started[-1].stdout.readline().strip()}"
        if dpi != 96:
            merge = [program("xrdb"), "-display", display, "-nocpp", "-merge"]
            subprocess.run(merge, input=f"Xft.dpi: {dpi}\n", text=True, check=True)
        viewer = Viewer(display, words, tmp_path)
        started.append(viewer.process)
        viewer.find()
        return viewer

    yield start
    for process in reversed(started):
        process.terminate()
        process.communicate()
