"""One web page that turns the meshes, and needs no network.

The viewer is trimesh's, which has three.js inside it and shows a GLB that is embedded in the page.
page.html is added to its end. It has the names and the colour bars as text, and sets the lights.
"""

import html
import io
import math
import re
import string
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from mcubes_gpu.core import InputError, byte_size, printable
from mcubes_gpu.geometry import (
    DEFAULT_COLOR,
    ColorScale,
    Mesh,
    extent_of,
    hex_color,
    hides_color,
    scale_of,
)
from mcubes_gpu.geometry.mesh import lengths
from mcubes_gpu.geometry.shading import told_apart
from mcubes_gpu.geometry.upright import is_anatomical

from . import glb
from .common import name_of

MAX_GLB_BYTES = 150_000_000  # Chromium opens this within a minute, and not twice as much
_FIELD_OF_VIEW, _AZIMUTH, _ELEVATION = map(math.radians, (30, 30, 25))
_FILLED = 0.9  # the share of the view that the meshes take
_BAR_STEPS = 64
# Nothing may be fetched but what is in the page.
_HEAD = """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'unsafe-inline'; style-src 'unsafe-inline'; connect-src data:; img-src data:">
<link rel="icon" href="data:,">"""


def write(file: BinaryIO, meshes: Sequence[Mesh]) -> None:
    file.write(page(meshes).encode())


def page(meshes: Sequence[Mesh]) -> str:
    import trimesh
    from trimesh.viewer.notebook import scene_to_html

    class Prepared(trimesh.Scene):
        """trimesh's own GLB would lose our materials, so it is given ours to embed."""

        def export(self, *_: Any, **__: Any) -> bytes:
            return _glb(meshes)

    meshes = told_apart(meshes) if meshes[1:] else meshes
    title = html.escape(name_of(meshes[0]) if len(meshes) == 1 else f"{len(meshes)} surfaces")
    text: str = scene_to_html(Prepared())
    text = re.sub("<title>.*?</title>", lambda _: f"{_HEAD}\n<title>{title}</title>", text, count=1)
    before, end, after = text.rpartition("</body>")
    return before + _addition(meshes) + end + after


def _glb(meshes: Sequence[Mesh]) -> bytes:
    """Return a GLB that has a camera, and the meshes within a radius of 1 of the origin."""
    document, arrays = glb.contents([replace(m, color=m.color or DEFAULT_COLOR) for m in meshes])
    if (size := sum(array.nbytes for array in arrays)) > MAX_GLB_BYTES:
        raise InputError(
            f"A page holds up to {byte_size(MAX_GLB_BYTES)} of meshes, and these have "
            f"{byte_size(size)}. Simplify them, as with --triangles 2000000."
        )
    ends = np.array(list(map(extent_of, meshes)))
    middle, to_gltf = (ends.min(axis=(0, 1)) + ends.max(axis=(0, 1))) / 2, glb.to_gltf(meshes[0])
    radius = max(lengths((mesh.vertices - middle) @ to_gltf.T).max() for mesh in meshes)
    centre, shrink = to_gltf @ middle, _FILLED / (float(radius) or 1)

    nodes = document["nodes"]
    # Translucent meshes are drawn in this order, so an inner one shows through an outer one.
    for order, at in enumerate(np.argsort(np.linalg.norm(np.ptp(ends, axis=1), axis=1)).tolist()):
        nodes[at]["extras"] = {"part": at, "order": order}
    whole = {"scale": [shrink] * 3, "translation": (-shrink * centre).tolist()}
    turn = _AZIMUTH * (-1 if is_anatomical(meshes[0].space) else 1)
    way = math.sin(turn), math.tan(_ELEVATION), math.cos(turn)
    eye = np.array(way) / np.linalg.norm(way) / math.sin(_FIELD_OF_VIEW / 2)
    nodes += [
        {**whole, "children": list(range(len(meshes)))},
        {"camera": 0, "translation": eye.tolist()},
    ]
    lens = {"yfov": _FIELD_OF_VIEW, "znear": 0.02, "zfar": 100}
    document["cameras"] = [{"type": "perspective", "perspective": lens}]
    document["scenes"] = [{"nodes": [len(nodes) - 2, len(nodes) - 1]}]
    glb.pack(packed := io.BytesIO(), document, arrays)
    return packed.getvalue()


def _addition(meshes: Sequence[Mesh]) -> str:
    names = map(_name_row, meshes) if meshes[1:] or meshes[0].name else ()
    bars = map(_color_bar, dict.fromkeys(filter(None, map(scale_of, meshes))))
    template = string.Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return template.substitute(names="\n".join(names), bars="\n".join(bars))


def _name_row(mesh: Mesh) -> str:
    color = "none" if hides_color(mesh) else hex_color(mesh.color or DEFAULT_COLOR)
    return (
        '<label><input type="checkbox" checked>'
        f'<i style="background: {color}"></i>{html.escape(name_of(mesh))}</label>'
    )


def _color_bar(scale: ColorScale) -> str:
    shares = (np.arange(_BAR_STEPS) + 0.5) / _BAR_STEPS
    values = (1 - shares) * scale.low + shares * scale.high
    pairs = zip(scale.colors(values), scale.applies_to(values), strict=True)
    stops = ", ".join(hex_color((*color / 255, applies)) for color, applies in pairs)
    ticks = (scale.low, scale.low / 2 + scale.high / 2, scale.high)
    digits = 3 + max(0, round(math.log10(max(map(abs, ticks)) / (scale.high / 2 - scale.low / 2))))
    note = f" (from a size of {scale.threshold:g})" if scale.threshold else ""
    return (
        f"<figure><figcaption>{html.escape(printable(scale.title))}{note}</figcaption>"
        f'<div style="background: linear-gradient(to right, {stops})"></div>'
        f"<p>{''.join(f'<span>{tick:.{digits}g}</span>' for tick in ticks)}</p></figure>"
    )
