"""docs/examples/reaction_diffusion.py, in a process of its own, as it makes a context."""

import runpy
import subprocess
import sys
from pathlib import Path

import moderngl_window
import numpy as np

from tests.frames import nothing_read_back

ROOT = Path(__file__).parents[2]


def run_example(path):
    coral = runpy.run_path(str(ROOT / "docs" / "examples" / "reaction_diffusion.py"))["Coral"]
    words = ["--window", "headless", "--backend", "egl", "--size", "160x120"]
    example, pictures = moderngl_window.create_window_config_instance(coral, args=words), []
    example.wnd.use()
    example.on_render(0, 0)
    for frames in (1, 12):
        with nothing_read_back(example.ctx, ["sampler"]):
            for _ in range(frames):
                example.on_render(0, 0)
        pictures.append(np.frombuffer(example.wnd.fbo.read(), np.uint8).reshape(120, 160, 3))
    np.save(path, pictures)
    example.on_mouse_drag_event(0, 0, 5, 5)
    example.on_close()
    example.ctx.finish()


def test_the_coral_grows_in_its_own_colours_with_nothing_read_back(tmp_path):
    script = "import sys, tests.live.test_example as test; test.run_example(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script, tmp_path / "seen.npy"], cwd=ROOT, check=True)
    red, green, blue = np.moveaxis(np.load(tmp_path / "seen.npy").astype(int), -1, 0)
    young, grown = (red > blue).sum(axis=(1, 2))
    assert 100 < young < grown / 1.2
    assert ((red > 40) & (blue > green)).any()  # its heart, which our own shading never is
