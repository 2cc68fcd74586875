"""Writing a picture or a movie, from frames that come one at a time."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from mcubes_gpu.core.errors import InputError, missing_extra
from mcubes_gpu.core.files import check_writable, replacing


def check_destination(path: Path) -> None:
    """Fail now, not after long work, if `path` could not be written."""
    if path.suffix.lower() not in (".png", ".gif", ".mp4"):
        raise InputError(f"Cannot write {path}: a picture's name ends in .png, .gif or .mp4.")
    if path.suffix.lower() == ".mp4" and importlib.util.find_spec("av") is None:
        raise missing_extra("PyAV, to write MP4", "movies")
    check_writable(path)


def write_frames(path: Path, frames: Iterator[Image.Image], rate: int = 25) -> None:
    with replacing(path) as file:
        match path.suffix.lower():
            case ".gif":
                _gif(file, frames, rate)
            case ".mp4":
                _mp4(file, frames, rate)
            case _:
                next(frames).save(file, "PNG")


def _gif(file: BinaryIO, frames: Iterator[Image.Image], rate: int) -> None:
    reduced = (frame.quantize(method=Image.Quantize.MAXCOVERAGE) for frame in frames)
    next(reduced).save(
        file, "GIF", save_all=True, append_images=reduced, duration=1000 / rate, loop=0
    )


def _mp4(file: BinaryIO, frames: Iterator[Image.Image], rate: int) -> None:
    import av

    with av.open(file, "w", format="mp4") as movie:
        stream = movie.add_stream("libx264", rate, {"crf": "18"})
        for number, frame in enumerate(frames):
            if number == 0:
                stream.width, stream.height, stream.pix_fmt = *frame.size, "yuv420p"
            movie.mux(stream.encode(av.VideoFrame.from_image(frame)))  # type: ignore[no-untyped-call]
        movie.mux(stream.encode())
