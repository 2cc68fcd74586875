"""The viewer at its defaults, in a real window (run it under xvfb-run where there is no display)"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measure import NO_SHADER_CACHE, in_turn, table
from tests.surfaces import request_of

FIRST_PICTURE = """
import os, sys
from mcubes_gpu import cli
from mcubes_gpu.viewer.app import App
frame = App.frame
App.frame = lambda app: (frame(app), os._exit(0))
cli.main([])
"""


def run():
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        print("\nSkipped: there is no display.")
        return
    from mcubes_gpu.viewer.app import opened
    from mcubes_gpu.viewer.state import ViewerOptions

    def launch(**environment):
        subprocess.run(
            [sys.executable, "-c", FIRST_PICTURE], env=os.environ | environment, check=True
        )

    first = in_turn(
        {
            "First picture, ms": lambda _: launch(),
            "with no shader cache": lambda _: launch(**NO_SHADER_CACHE),
        },
        repeats=3,
    )
    with opened(request_of("cayley"), ViewerOptions()) as app:
        rate = 1000 / in_turn({"frame": lambda _: app.frame()}, repeats=100)["frame"]
        app.session.state.playing = False
        ms = in_turn(_presenters(app), repeats=200)
        for _ in range(60):
            app.frame()
            time.sleep(1 / 60)
        begun = time.process_time()
        for _ in range(120):
            app.frame()
            time.sleep(1 / 60)
        resting = 100 * (time.process_time() - begun) / 2
        reloading = _reloading(app)
    table(
        [
            {
                **first,
                "Frames a second": rate,
                "Panel, ms": ms["left alone"] - ms["no panel"],
                "while it is used": ms["used"] - ms["no panel"],
                "% of a core at rest": resting,
                "Save to picture, ms": reloading,
            }
        ]
    )


def _reloading(app):
    state = app.session.state

    def until_replaced(change):
        before = state.surface
        change()
        while state.surface is before:
            app.frame()
            time.sleep(1 / 60)

    def save(_):  # never the same twice, so that no shader cache helps
        scene.write_text(
            f"float field(vec3 p) {{ return length(p) - {random.uniform(0.5, 0.9)}; }}"
        )

    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "ball.glsl")
        save(0)
        until_replaced(lambda: state.opener.open(scene))
        time.sleep(1)
        return in_turn({"save": lambda n: until_replaced(lambda: save(n))})["save"]


def _presenters(app):
    """The part of a frame that follows the surface's picture."""
    session, size = app.session, (1280, 720)

    def present(shown, lay_out):
        session.panel_shown = shown
        if lay_out:
            app._gui.lay_out(app._panel.build, size, 1, 1 / 60)
        app._present(session.state.device.ctx.screen, size, session.display.size[0])

    return {
        "no panel": lambda _: present(False, True),
        "used": lambda _: present(True, True),
        "left alone": lambda _: present(True, False),
    }
