"""Makes the README's pictures again: xvfb-run -s "-screen 0 1280x720x24" python docs/gallery.py"""

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageGrab

PICTURES = Path(__file__).parent / "pictures"
COMMAND = [sys.executable, "-m", "mcubes_gpu"]
TILE = 400
TILES = [
    "gyroid --closed --resolution 192 --camera -60,25,0.98",
    "flange --resolution 256 --camera -60,35,1.45",
    "terrain --closed --resolution 256 --camera -60,25,1.05",
    "mandelbulb --resolution 384 --camera -60,25,1.75",
]


def gallery() -> None:
    strip = Image.new("RGB", (TILE * len(TILES), TILE))
    with tempfile.TemporaryDirectory() as folder:
        tile = Path(folder, "tile.png")
        for place, words in enumerate(TILES):
            flags = ["--size", f"{TILE}x{TILE}", "-o", str(tile)]
            subprocess.run([*COMMAND, "render", *shlex.split(words), *flags], check=True)
            strip.paste(Image.open(tile), (TILE * place, 0))
    strip.save(PICTURES / "gallery.png", optimize=True)


def viewer() -> None:
    with subprocess.Popen([*COMMAND, "view", "metaballs", "--camera", "-60,25,1.15"]) as window:
        time.sleep(4)
        for _ in range(3):  # so that every mode has been timed
            subprocess.run(
                ["xdotool", "mousemove", "5", "700", "key", "m", "sleep", "3"], check=True
            )
        time.sleep(4)
        subprocess.run(
            ["xdotool", "mousemove", "5", "700", "key", "space", "sleep", "2"], check=True
        )
        ImageGrab.grab().save(PICTURES / "viewer.png", optimize=True)
        window.terminate()


gallery()
viewer()
