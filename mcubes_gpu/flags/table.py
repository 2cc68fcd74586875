"""Every flag, once, under the headings of --help."""

import argparse
import math
from pathlib import Path
from typing import Any

from mcubes_gpu.core import built_in_scenes
from mcubes_gpu.flags import values
from mcubes_gpu.formats.meshes import WRITERS
from mcubes_gpu.formats.structures import AtomFile
from mcubes_gpu.geometry import DEFAULT_COLORMAP, color_of
from mcubes_gpu.geometry.upright import UPS
from mcubes_gpu.marching_cubes import DEFAULT_MODE, INDEXED_MODE, MODE_NAMES
from mcubes_gpu.rendering.style import ANIMATIONS, BACKGROUND, SHADINGS, Clip, Plane
from mcubes_gpu.samples.settings import DEFAULT_TOPOLOGY, SIDES, TOPOLOGIES

COMPARED_MODES = ("histopyramid", "geometry-shader")


class Flag:
    """A flag, by its `usage` in --help. It is a switch if that has no value and no choices."""

    def __init__(
        self,
        usage: str,
        commands: str,
        help: str,
        numbers: int = 0,  # how many numbers may follow it as separate words
        **settings: Any,  # for argparse
    ) -> None:
        self.names = [word for word in usage.split() if word.startswith("-")]
        self.commands, self.numbers = commands.split(), numbers
        self.dest = settings.get("dest", self.names[-1][2:].replace("-", "_"))
        if metavar := usage.partition(self.names[-1])[2].strip():
            settings["metavar"] = metavar
        elif "choices" not in settings:
            settings = {"action": "store_true", "default": False, **settings}
        if "type" in settings:
            settings["type"] = values.for_argparse(settings["type"])
        self.default = settings.setdefault("default", None)
        self.settings = {"help": help, **settings}


SOURCE_HELP = (
    "a volume's file or folder, a mesh file, a particle file, a .glsl scene or Shadertoy shader, "
    f"a formula such as 'x^2 + y^2 = z', or one of: {', '.join(built_in_scenes())}"
)
_MESHING, _DRAWING = "view capture render export", "view render"
_READING, _FINISHING = f"{_MESHING} info", f"{_DRAWING} export"
_RESOLUTION = (
    "the samples along the longest side, or NxNxN (default: 128, or more for small particles, "
    "or 256 for a mesh, --offset and --hollow)"
)
_FIELDS = "With {label}, {name} or {timepoint} in its name, there is a file for each"
_OUTPUT: Any = {"type": Path, "required": True}
_NEGATABLE = argparse.BooleanOptionalAction

# fmt: off
FLAGS = {
    "the command": [
        Flag("-o --output DIR", "capture", "the folder to write", **_OUTPUT),
        Flag("-o --output FILE", "render", f"the .png, .gif or .mp4 file to write. {_FIELDS}",
             **_OUTPUT),
        Flag("-o --output FILE", "export", f"the file to write: {' '.join(WRITERS)}. {_FIELDS}",
             type=Path),
        Flag("--table FILE", "export", "write the volume, the area and the centroid of each "
             "surface or label, at each timepoint, as a .csv; this needs no -o", type=Path),
        Flag("--paused", "view", "start with time standing still"),
        Flag("--points", "export", "write only the vertices and normals, as a .ply"),
        Flag("--brick N", "export", "work in bricks of N samples a side", type=values.whole),
        Flag("--scheduler ADDRESS", "export", "mesh the bricks on this Dask cluster"),
        Flag("--mode", "capture", "a mode to time; may be repeated (default: "
             f"{' and '.join(COMPARED_MODES)})", choices=MODE_NAMES, action="append"),
        Flag("--frames N", "capture", "frames to time in each mode (default: 60)",
             type=values.positive, default=60),
        Flag("--baseline SUMMARY", "capture", "an earlier summary.json to compare with", type=Path),
        Flag("--check", "info", "test whether the driver gives right answers"),
        Flag("--gpu N", "capture render export info",
             "the GPU to use, numbered from 0 (Linux only)", type=values.whole),
    ],
    "the surface": [
        Flag("--level LEVEL", _MESHING, "the isovalue: a number, or for a volume such as 3sigma "
             "(default: 0, or one chosen from a volume's values)", type=values.level),
        Flag("--surface LEVEL[:COLOR[:OPACITY]]", _FINISHING, "a level with its colour, such as "
             "-300:pink:0.3; may be repeated", type=values.surface, action="append",
             default=[], dest="surfaces"),
        Flag("--lobes", _FINISHING, "take the surfaces at +level and -level, in two colours"),
        Flag("--resolution N", "view render export", _RESOLUTION, 3, type=values.resolution),
        Flag("--resolution N", "capture", f"{_RESOLUTION}; may be repeated", 3,
             type=values.resolution, action="append"),
        Flag("--bounds LOW HIGH", _MESHING, "the box to sample: two numbers, or two corners' six",
             6, type=values.bounds),
        Flag("--crop X Y Z X Y Z", _READING, "keep only the box between these corners in the "
             "world, or the samples around it if it runs along the grid", 6, type=values.bounds),
        Flag("--resample SPACING", _READING, "resample a volume to one spacing or three, by a "
             "cubic that does not ring; labels stay labels", 3, type=values.lengths),
        Flag("--unit UNIT", _FINISHING, "the unit of length, such as mm, if the source has none"),
        Flag("--time TIME", _MESHING, "the value of a scene's time or a formula's t (default: 0)",
             type=float, default=0.0),
        Flag("--param NAME=VALUE", _MESHING,
             "set a scene's or a formula's parameter, as a=2, on=true or c=0,1,0, or to a mesh or "
             "a volume, as part=part.stl; may be repeated",
             type=values.parameter, action="append", default=[], dest="params"),
        Flag("--inside", _MESHING, "the side of the level that is solid (default: below, or for "
             "a volume above, unless it holds signed distances)", choices=SIDES),
        Flag("--closed", _MESHING, "cap the surface where it meets the border"),
        Flag("--label N", _MESHING, "mesh the samples that equal N", type=values.number),
        Flag("--radius R", _READING, "the particles' radius (default: the file's, or a guess)",
             type=float),
        Flag("--blur SIGMA", _MESHING, "blur the volume by a Gaussian of SIGMA samples, or of a "
             "length such as 2mm", type=values.length, default=0.0),
        Flag("--lipschitz SLOPE", _MESHING, "sample only a narrow band, given that the field is "
             "no steeper than SLOPE, which is 1 for a distance", type=values.number),
        Flag("--topology", _MESHING, "trilinear joins what the interpolant joins, such as thin "
             f"vessels (default: {DEFAULT_TOPOLOGY})",
             choices=TOPOLOGIES, default=DEFAULT_TOPOLOGY),
        Flag("--sharp", _MESHING, "rebuild the edges and corners of a scene or a formula"),
    ],
    "filters, in this order": [
        Flag("--smooth N", _MESHING, "smooth the mesh by N Taubin iterations",
             type=values.whole, default=0),
        Flag("--fill", _FINISHING, "fill sealed cavities"),
        Flag("--min-volume VOLUME", _FINISHING, "drop closed pieces that enclose less than VOLUME",
             type=values.number),
        Flag("--largest", _FINISHING, "keep only the piece of largest area that is not a cavity"),
        Flag("--offset DISTANCE", _FINISHING, "grow the mesh by DISTANCE, or shrink it if that is "
             "negative; 0 remeshes it as one solid", type=values.length),
        Flag("--hollow WALL", _FINISHING, "keep the outside, and add cavities that leave a wall "
             "this thick", type=values.length),
        Flag("--triangles N", _FINISHING, "decimate to N triangles in all, with the same topology",
             type=values.positive),
        Flag("--tolerance DISTANCE", _FINISHING, "decimate, and stay within DISTANCE of every "
             "vertex", type=values.number),
        Flag("--color-by SOURCE", _FINISHING, "colour by the values of a volume or a field, or by "
             "the distance from a mesh"),
        Flag("--color-channel NAME", _FINISHING, "the array or the channel to colour by, in the "
             "--color-by file or else in the source's own"),
        Flag("--colormap NAME", _FINISHING, "a colour map of matplotlib's (default: "
             f"{DEFAULT_COLORMAP})", default=DEFAULT_COLORMAP),
        Flag("--limits LOW HIGH", _FINISHING, "the values at the colour map's ends (default: the "
             "range on the surface)", 2, type=values.limits),
        Flag("--threshold SIZE", _FINISHING, "keep the surface's own colour where a value's size "
             "is under SIZE", type=values.number),
        Flag("--bar-title TEXT", _FINISHING, "the colour bar's title (default: the field's name)"),
        Flag("--scale SIZE", _FINISHING, "scale by a factor, or until the longest side is a length "
             "such as 80mm", type=values.length),
    ],
    "labels": [
        Flag("--all-labels", _FINISHING, "mesh each value but 0 as a closed, named object"),
        Flag("--labels N,N", _FINISHING, "mesh only these labels", 9999, type=values.labels),
        Flag("--names FILE", _FINISHING, "take names and colours from a colour table of Slicer's, "
             "FreeSurfer's or ITK-SNAP's"),
        Flag("--shared-walls", _FINISHING, "smooth the labels together, so that they still touch"),
        Flag("--table FILE", _DRAWING, "write the labels' volumes, areas and centroids as a .csv",
             type=Path),
    ],
    "volume files": [
        Flag("--timepoint N", _READING, "the volume of a 4D file, from 0", type=values.whole),
        Flag("--series NAME", _READING, "the DICOM series, image or array; info lists them"),
        Flag("--channel NAME", _READING, "the channel, echo or component, by name or from 0"),
        Flag("--spacing X Y Z", _READING, "the distance between samples, in place of the file's",
             3, type=values.spacing),
        Flag("--shape NxNxN", _READING, "a raw file's shape, x first", 3, type=values.shape),
        Flag("--dtype TYPE", _READING, "a raw file's type, such as uint16, or '>u2' if big-endian"),
        Flag("--axes ORDER", _READING, "a bare array's axes, such as zyx (default: xyz)"),
    ],
    "the picture": [
        Flag("--mode", _DRAWING, f"how triangles are made (default: {DEFAULT_MODE}, or "
             f"{INDEXED_MODE} where needed)", choices=MODE_NAMES),
        Flag("--size WxH", "view render capture", "the size in pixels (default: 1280x720)", 2,
             type=values.size, default="1280x720"),
        Flag("--camera AZIMUTH,ELEVATION[,ZOOM[,X,Y,Z]]", _DRAWING,
             "the view's angles in degrees (default: -60,25, or for a patient 120,25). A ZOOM of 1 "
             "shows the whole grid, and 'fit' fills the picture, as render does by default. X,Y,Z "
             "moves the target, in radii of the grid", 6, type=values.camera),
        Flag("--up", _FINISHING, "the axis that points up in a picture, a page, a .glb or a .3mf "
             "(default: the source's, which is usually z)", choices=UPS),
        Flag("--orthographic", _DRAWING, "draw with no perspective"),
        Flag("--scale-bar", _DRAWING, "add a scale bar, which is true at the camera's target"),
        Flag("--background COLOR", _DRAWING, "the background, such as white (default: dark grey)",
             type=color_of, default=BACKGROUND),
        Flag("--shading", _DRAWING, "how faces are shaded (default: smooth)", choices=SHADINGS,
             default="smooth"),
        Flag("--clip AXIS:PART", _DRAWING,
             "z:0.4 shows the lowest 40%% along z, and -z:0.4 the rest", type=Clip.of),
        Flag("--box", "view", "draw the box and the axes", action=_NEGATABLE, default=True),
        Flag("--box", "render", "draw the box and the axes", action=_NEGATABLE),
        Flag("--spheres", _DRAWING, "draw particles one by one, not their surface"),
        Flag("--transparent", "render", "leave a PNG's background clear"),
    ],
    "beside the surface": [
        Flag("--slice AXIS[:POSITION]", _DRAWING, "show the source's values on this plane of the "
             "world, such as z:12 (default: the middle); may be repeated", type=Plane.of,
             action="append", default=[], dest="planes"),
        Flag("--slices", _DRAWING, "show three flat slices beside the 3D view, which --slice "
             "moves"),
        Flag("--window LOW HIGH", _DRAWING, "the values that slices show as black and white "
             "(default: the range of most values)", 2, type=values.limits),
        Flag("--atoms FILE", _DRAWING, "draw balls and sticks from an XYZ, PDB or mmCIF file, or "
             "'none' (default: a cube file's or a CHGCAR's own)", type=AtomFile.of),
        Flag("--legend", _DRAWING, "list the surfaces' names and colours"),
    ],
    "movies": [
        Flag("--animate", "render", "what moves: the camera, the time or both (default: turntable)",
             choices=ANIMATIONS, default="turntable"),
        Flag("--frames N", "render", "the movie's length (default: 100, or one frame for each "
             "timepoint of a 4D file)", type=values.positive),
        Flag("--fps N", "render", "frames a second (default: 25)",
             type=values.positive, default=25),
        Flag("--duration DURATION", "render", "the span of the source's time (default: 2 pi)",
             type=float, default=math.tau),
    ],
}
# fmt: on
ROWS = [flag for rows in FLAGS.values() for flag in rows]
