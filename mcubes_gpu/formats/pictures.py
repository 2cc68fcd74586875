"""Writing a picture or a movie, from frames that come one at a time."""

import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import GifImagePlugin, Image, ImageChops

from mcubes_gpu.core import missing_extra, replacing
from mcubes_gpu.formats.file_names import check_output

_BT709, _LIMITED_RANGE = 1, 1  # as FFmpeg numbers them


def check_picture_path(path: Path) -> None:
    check_output(path, "a picture", (".png", ".gif", ".mp4"))
    if path.suffix.lower() == ".mp4" and importlib.util.find_spec("av") is None:
        raise missing_extra("PyAV, to write MP4", "movies")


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
    """Stream a GIF with a palette for each frame. Pillow's `save` would hold all the frames."""
    previous = None
    for number, frame in enumerate(frames):
        box = (0, 0, *frame.size)
        if previous is not None:
            box = ImageChops.difference(frame, previous).getbbox() or (0, 0, 1, 1)
        previous, reduced = frame, frame.quantize(method=Image.Quantize.MAXCOVERAGE)
        # The background, in a corner, must not flicker from one palette to the next.
        palette, at = reduced.getpalette() or [], 3 * int(np.asarray(reduced)[0, 0])
        reduced.putpalette([*palette[:at], *frame.crop((0, 0, 1, 1)).tobytes(), *palette[at + 3 :]])
        if number == 0:
            file.writelines(GifImagePlugin.getheader(reduced.copy(), info={"loop": 0})[0])
        # GIF times are in hundredths of a second. Rounding start and end keeps the mean rate.
        start, end = (round(100 * moment / rate) for moment in (number, number + 1))
        settings = {"duration": 10 * (end - start), "include_color_table": True}
        file.writelines(GifImagePlugin.getdata(reduced.crop(box), box[:2], **settings))
    file.write(b";")


def _mp4(file: BinaryIO, frames: Iterator[Image.Image], rate: int) -> None:
    """Let FFmpeg reopen the file by name: PyAV prints a traceback if a Python file fails."""
    import av

    try:
        with av.open(f"file:{file.name}", "w", format="mp4") as movie:
            stream = movie.add_stream("libx264", rate, {"crf": "18"})
            for number, frame in enumerate(frames):
                if number == 0:
                    stream.width, stream.height, stream.pix_fmt = *frame.size, "yuv420p"
                    # Without these tags a player guesses the colours from the movie's size.
                    tags = stream.codec_context
                    tags.colorspace = tags.color_primaries = tags.color_trc = _BT709
                    tags.color_range = _LIMITED_RANGE
                rgb = av.VideoFrame.from_image(frame)  # type: ignore[no-untyped-call]
                yuv = rgb.reformat(
                    format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
                )
                movie.mux(stream.encode(yuv))
            movie.mux(stream.encode())
    except av.FFmpegError as error:
        raise OSError(error.errno, error.strerror) from error
