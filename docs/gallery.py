"""Remake the manual's pictures. MCUBES_VOLUMES must name a folder that holds stent.nrrd.

xvfb-run -s "-screen 0 1280x720x24" python docs/gallery.py
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import moderngl_window
from examples.reaction_diffusion import Coral
from PIL import Image, ImageGrab

PICTURES = Path(__file__).parent / "pictures"
COMMAND = [sys.executable, "-m", "mcubes_gpu"]
TILE = 400
STENT = Path(os.environ["MCUBES_VOLUMES"], "stent.nrrd").absolute()
RADIUS = "sqrt(x^2+y^2+z^2)"
TILES = [
    f"'(6 - {RADIUS}) * z * exp(-{RADIUS} / 3)' --bounds -26 26 --resolution 192 --lobes "
    "--surface 0.2::0.35 --surface 0.7 --camera -60,12,fit",
    f"{shlex.quote(str(STENT))} --surface 0.02:skyblue:0.15 --surface 0.1:wheat --blur 1 --closed "
    "--min-volume 300 --camera -90,5,fit",
    f"mandelbulb --resolution 384 --color-by '{RADIUS}' --colormap magma",
    "flange --resolution 192 --sharp --surface 0:lightsteelblue --clip -y:0.5 --camera -55,40,fit "
    "--orthographic --scale-bar --unit cm",
]
THREAD = (
    "'0.2 - exp(-400 * ((sqrt(x^2 + y^2) - 0.7)^2 + (z - 0.5 * x * y - 0.4 * x)^2))' "
    "--resolution 22 --camera -60,40,1.9"
)
PART = (
    "'max(abs(0.8*x + 0.6*y) - 0.7, abs(0.8*y - 0.6*x) - 0.5, abs(z + 0.2*x) - 0.3, "
    "0.3 - sqrt(x^2 + y^2))' --resolution 24 --camera -60,35,1.7"
)


def strip(name: str, tiles: list[str], side: int = TILE) -> None:
    whole = Image.new("RGB", (side * len(tiles), side))
    with tempfile.TemporaryDirectory() as folder:
        tile = Path(folder, "tile.png")
        for place, words in enumerate(tiles):
            flags = ["--size", f"{side}x{side}", "--background", "white", "-o", str(tile)]
            subprocess.run([*COMMAND, "render", *shlex.split(words), *flags], check=True)
            whole.paste(Image.open(tile), (side * place, 0))
    whole.save(PICTURES / name, optimize=True)


def printing() -> None:
    gyroid = "abs(sin(x)*cos(y) + sin(y)*cos(z) + sin(z)*cos(x)) - 0.4"
    with tempfile.TemporaryDirectory() as folder:
        part = shlex.quote(str(Path(folder, "part.stl")))
        words = f"export flange --sharp --scale 80mm -o {part}"
        subprocess.run([*COMMAND, *shlex.split(words)], check=True)
        tiles = [part, f"{part} --offset 2", f"{part} --hollow 2"]
        tiles.append(f"'max(part, {gyroid})' --param part={part}")
        strip("printing.png", [f"{one} --clip -y:0.5 --camera -70,25,fit" for one in tiles])


def viewer() -> None:
    words = "metaballs --surface 0.1:skyblue:0.3 --surface -0.1:gold --camera -60,25,1.15"
    with subprocess.Popen([*COMMAND, "view", *words.split()]) as window:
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


def coral(frames: tuple[int, ...] = (15, 50, 110, 300), side: int = 320) -> None:
    words = ["--window", "headless", "--backend", "egl", "--size", f"{side}x{side}"]
    example = moderngl_window.create_window_config_instance(Coral, args=words)
    whole = Image.new("RGB", (side * len(frames), side))
    for frame in range(frames[-1] + 1):
        example.wnd.use()
        example.on_render(0, 0)
        if frame in frames:
            tile = Image.frombytes("RGB", (side, side), example.wnd.fbo.read(), "raw", "RGB", 0, -1)
            whole.paste(tile, (side * frames.index(frame), 0))
    whole.save(PICTURES / "coral.png", optimize=True)


def fit() -> None:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(__file__).absolute().parent / "examples" / "fit_grid.py"
        subprocess.run([sys.executable, script], cwd=folder, check=True)
        Image.open(Path(folder, "fit.png")).reduce(2).save(PICTURES / "fit.png", optimize=True)


def figures_of(page: str, prefix: str, *making_data: str) -> None:
    """Run a page's own `render` commands, on the data that Python makes with these words."""
    text = Path(__file__).with_name(page).read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(STENT, folder)
        making_data = making_data or ("-c", re.findall(r"```python\n(.*?)```", text, re.DOTALL)[0])
        subprocess.run([sys.executable, *making_data], cwd=folder, check=True)
        for line in re.findall(r"^mcubes-gpu (render .*)", text, re.MULTILINE):
            words = shlex.split(line)
            subprocess.run([*COMMAND, *words], cwd=folder, check=True)
            shutil.copy(Path(folder, words[-1]), PICTURES / f"{prefix}-{words[-1]}")


strip("gallery.png", TILES, 500)
strip("topology.png", [THREAD, f"{THREAD} --topology trilinear"])
strip("sharp.png", [PART, f"{PART} --sharp"])
figures_of("tutorial.md", "tutorial")
figures_of("figures.md", "figure", str(Path(__file__).absolute().with_name("sample_data.py")))
printing()
coral()
fit()
viewer()
