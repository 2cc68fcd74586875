"""Every flag, once. A flag sets the field of its own name, in whichever options have one."""

import argparse
import math
from pathlib import Path
from typing import Any

from mcubes_gpu.core import built_in_scenes
from mcubes_gpu.filters import Filter
from mcubes_gpu.filters.cavities import Fill
from mcubes_gpu.filters.coloring import ColorBy, ColorSource
from mcubes_gpu.filters.pieces import Largest, WithoutSpecks
from mcubes_gpu.filters.simplification import Simplify
from mcubes_gpu.filters.smoothing import Smooth
from mcubes_gpu.flags import values
from mcubes_gpu.formats.meshes import WRITERS
from mcubes_gpu.geometry import DEFAULT_COLORMAP
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE, MODE_NAMES
from mcubes_gpu.rendering.camera import UPS
from mcubes_gpu.rendering.style import ANIMATIONS, BACKGROUND, SHADINGS
from mcubes_gpu.sources.options import DEFAULT_TOPOLOGY, SIDES, TOPOLOGIES

COMPARED_MODES = ("histopyramid", "geometry-shader")


class Flag:
    """`usage` is as --help shows it. One with no value is a switch. `settings` are argparse's."""

    def __init__(
        self,
        usage: str,
        commands: str,
        help: str,
        numbers: int = 0,  # how many may follow it as words of their own
        filter: type[Filter] | None = None,
        **settings: Any,
    ) -> None:
        self.names = [word for word in usage.split() if word.startswith("-")]
        self.commands, self.numbers, self.filter = commands.split(), numbers, filter
        self.dest = settings.get("dest", self.names[-1][2:].replace("-", "_"))
        if metavar := usage.partition(self.names[-1])[2].strip():
            settings["metavar"] = metavar
        elif "choices" not in settings:
            settings = {"action": "store_true", "default": False, **settings}
        self.settings = {"help": help, **settings}


SOURCE_HELP = (
    "a volume's file or folder, a particle file, a .glsl scene or Shadertoy shader, "
    "a formula such as "
    f"'x^2 + y^2 = z', or one of: {', '.join(built_in_scenes())}"
)
_MESHING, _DRAWING = "view capture render export", "view render"
_READING, _FINISHING = f"{_MESHING} info", f"{_DRAWING} export"
_RESOLUTION = "samples along the longest side, or NxNxN (default: 128)"
_OUTPUT: Any = {"type": Path, "required": True}
_NEGATABLE = argparse.BooleanOptionalAction

# Under the headings of --help. Filters are applied in the order of their rows.
# fmt: off
FLAGS = {
    "the command": [
        Flag("-o --output DIR", "capture", "the folder to write", **_OUTPUT),
        Flag("-o --output FILE", "render", ".png .gif .mp4", **_OUTPUT),
        Flag("-o --output FILE", "export", " ".join(WRITERS), **_OUTPUT),
        Flag("--paused", "view", "start with time standing still"),
        Flag("--points", "export", "write only the vertices and normals, as a .ply"),
        Flag("--brick N", "export", "work in bricks of N samples a side", type=values.whole),
        Flag("--scheduler ADDRESS", "export", "mesh the bricks on this Dask cluster"),
        Flag("--mode", "capture", f"may be repeated (default: {' and '.join(COMPARED_MODES)})",
             choices=MODE_NAMES, action="append"),
        Flag("--frames N", "capture", "a run (default: 60)", type=values.positive, default=60),
        Flag("--baseline SUMMARY", "capture", "an earlier summary.json to compare with", type=Path),
        Flag("--check", "info", "test whether the driver gives right answers, in some seconds"),
        Flag("--gpu N", "capture render export info",
             "the GPU to use, numbered from 0 (Linux only)", type=values.whole),
    ],
    "the surface": [
        Flag("--level LEVEL", _MESHING, "a number, or for a volume such as 3sigma (default: 0, or "
             "one chosen from a volume's values)", type=values.level),
        Flag("--surface LEVEL[:COLOR[:OPACITY]]", _FINISHING, "in place of --level, and may be "
             "repeated, as in -300:pink:0.3", type=values.surface, action="append",
             dest="surfaces"),
        Flag("--lobes", _FINISHING, "the surfaces at +level and -level, in two colours"),
        Flag("--resolution N", "view render export", _RESOLUTION, 3, type=values.resolution),
        Flag("--resolution N", "capture", f"{_RESOLUTION}; may be repeated", 3,
             type=values.resolution, action="append"),
        Flag("--bounds LOW HIGH", _MESHING, "two numbers, or two corners' six", 6,
             type=values.bounds),
        Flag("--crop X Y Z X Y Z", _MESHING, "keep only the samples around the box between "
             "these corners in the world", 6, type=values.bounds),
        Flag("--unit UNIT", _FINISHING, "what the numbers are in, such as mm, where the source "
             "does not say"),
        Flag("--time TIME", _MESHING, "a scene's time, a formula's t (default: 0)",
             type=float, default=0.0),
        Flag("--param NAME=VALUE", _MESHING,
             "set a scene's or a formula's parameter, as a=2, on=true or c=0,1,0; may be repeated",
             type=values.parameter, action="append", default=[], dest="params"),
        Flag("--inside", _MESHING, "default: below the level, or for a volume above it",
             choices=SIDES),
        Flag("--closed", _MESHING, "cap the surface where it meets the border"),
        Flag("--label N", _MESHING, "mesh the samples that equal N", type=values.number),
        Flag("--radius R", _MESHING, "of particles (default: the file's, or a guess)", type=float),
        Flag("--blur SIGMA", _MESHING, "of the volume, in samples", type=float, default=0.0),
        Flag("--lipschitz SLOPE", _MESHING, "skip samples far from the surface, given that the "
             "field is no steeper than this: 1 for a distance", type=values.number),
        Flag("--topology", _MESHING, "trilinear joins what the interpolant joins, such as thin "
             f"vessels (default: {DEFAULT_TOPOLOGY})",
             choices=TOPOLOGIES, default=DEFAULT_TOPOLOGY),
        Flag("--sharp", _MESHING, "rebuild the edges and corners of a scene or a formula"),
    ],
    "filters, in this order": [
        Flag("--smooth N", _MESHING, "Taubin iterations on the mesh",
             filter=Smooth, type=values.whole, default=0),
        Flag("--fill", _FINISHING, "fill sealed cavities", filter=Fill),
        Flag("--min-volume VOLUME", _FINISHING, "drop closed pieces that enclose less",
             filter=WithoutSpecks, type=values.number),
        Flag("--largest", _FINISHING, "keep only the piece of largest area that is no cavity",
             filter=Largest),
        Flag("--triangles N", _FINISHING, "simplify to this many in all, with the same topology",
             filter=Simplify, type=values.positive),
        Flag("--tolerance DISTANCE", _FINISHING, "simplify, and keep within this of every vertex",
             filter=Simplify, type=values.number),
        Flag("--color-by SOURCE", _FINISHING, "colour by the values of a volume or a field",
             filter=ColorBy, type=ColorSource),
        Flag("--colormap NAME", _FINISHING, f"one of matplotlib's (default: {DEFAULT_COLORMAP})",
             filter=ColorBy, default=DEFAULT_COLORMAP),
        Flag("--limits LOW HIGH", _FINISHING, "the values at its ends (default: those on the "
             "surface)", 2, filter=ColorBy, type=values.limits),
    ],
    "labels": [
        Flag("--all-labels", _FINISHING, "each value but 0 as a closed, named, coloured object"),
        Flag("--labels N,N", _FINISHING, "only these", 9999, type=values.labels),
        Flag("--names FILE", _FINISHING, "a colour table of Slicer's, FreeSurfer's or ITK-SNAP's"),
        Flag("--shared-walls", _FINISHING, "smooth them together, so that neighbours still touch"),
        Flag("--table FILE", _FINISHING, "write their volumes, areas and centroids, as a .csv",
             type=Path),
    ],
    "volume files": [
        Flag("--timepoint N", _READING, "which volume of a 4D file, from 0", type=values.whole),
        Flag("--series NAME", _READING, "which DICOM series, image or array; info lists them"),
        Flag("--channel NAME", _READING, "which channel, echo or component, by name or from 0"),
        Flag("--spacing X Y Z", _READING, "in place of the file's", 3, type=values.spacing),
        Flag("--shape NxNxN", _READING, "of a raw file, x first", 3, type=values.shape),
        Flag("--dtype TYPE", _READING, "of a raw file, such as uint16, or '>u2' for big-endian"),
        Flag("--axes ORDER", _READING, "of a bare array, such as zyx (default: xyz)"),
    ],
    "the picture": [
        Flag("--mode", _DRAWING, f"default: {DEFAULT_MODE}, or {INDEXED_MODE} where needed",
             choices=MODE_NAMES),
        Flag("--size WxH", "view render capture", "default: 1280x720", 2,
             type=values.size, default="1280x720"),
        Flag("--camera AZIMUTH,ELEVATION[,ZOOM[,X,Y,Z]]", _DRAWING,
             "in degrees; a ZOOM of 1 shows the whole grid, and 'fit' fills the picture; X,Y,Z "
             "moves the target, in radii of the grid (default: -60,25, or for a patient 120,25, "
             "which render fits)", 6,
             type=values.camera),
        Flag("--up", _DRAWING, "the axis that points up (default: z, or y for a Shadertoy shader)",
             choices=UPS),
        Flag("--orthographic", _DRAWING, "with no perspective"),
        Flag("--scale-bar", _DRAWING, "in the source's unit, and true at the camera's target"),
        Flag("--background COLOR", _DRAWING, "such as white (default: a dark grey)",
             type=values.color, default=BACKGROUND),
        Flag("--shading", _DRAWING, "default: smooth", choices=SHADINGS, default="smooth"),
        Flag("--clip AXIS:PART", _DRAWING,
             "z:0.4 shows the lowest 40%% along z, and -z:0.4 the rest", type=values.clip),
        Flag("--box", "view", "the box and the axes", action=_NEGATABLE, default=True),
        Flag("--box", "render", "the box and the axes", action=_NEGATABLE),
        Flag("--spheres", _DRAWING, "draw particles one by one, not their surface"),
        Flag("--transparent", "render", "leave a PNG's background clear"),
    ],
    "movies": [
        Flag("--animate", "render", "default: turntable",
             choices=ANIMATIONS, default="turntable"),
        Flag("--frames N", "render", "default: 100, or one for each timepoint of a 4D file",
             type=values.positive),
        Flag("--fps N", "render", "default: 25", type=values.positive, default=25),
        Flag("--duration DURATION", "render", "of the source's time (default: 2 pi)",
             type=float, default=math.tau),
    ],
}
# fmt: on
ROWS = [flag for rows in FLAGS.values() for flag in rows]
FILTERS = list(dict.fromkeys(flag.filter for flag in ROWS if flag.filter))
