"""Makes the manual's pictures again: xvfb-run -s "-screen 0 1280x720x24" python docs/gallery.py"""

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
THREAD = (
    "'0.2 - exp(-400 * ((sqrt(x^2 + y^2) - 0.7)^2 + (z - 0.5 * x * y - 0.4 * x)^2))' "
    "--resolution 22 --camera -60,40,1.9"
)
PART = (
    "'max(abs(0.8*x + 0.6*y) - 0.7, abs(0.8*y - 0.6*x) - 0.5, abs(z + 0.2*x) - 0.3, "
    "0.3 - sqrt(x^2 + y^2))' --resolution 24 --camera -60,35,1.7"
)


def strip(name: str, tiles: list[str]) -> None:
    whole = Image.new("RGB", (TILE * len(tiles), TILE))
    with tempfile.TemporaryDirectory() as folder:
        tile = Path(folder, "tile.png")
        for place, words in enumerate(tiles):
            flags = ["--size", f"{TILE}x{TILE}", "-o", str(tile)]
            subprocess.run([*COMMAND, "render", *shlex.split(words), *flags], check=True)
            whole.paste(Image.open(tile), (TILE * place, 0))
    whole.save(PICTURES / name, optimize=True)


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


strip("gallery.png", TILES)
strip("topology.png", [THREAD, f"{THREAD} --topology trilinear"])
strip("sharp.png", [PART, f"{PART} --sharp"])
viewer()
