"""The package's own requests and surfaces, for tests and benchmarks that look inside them."""

from dataclasses import fields

from mcubes_gpu.bricks.mesher import Mesher, mesh_bricks
from mcubes_gpu.filters.options import FilterOptions
from mcubes_gpu.gl import CACHE_SIZES
from mcubes_gpu.live.filtered import FilteredSurface
from mcubes_gpu.meshing.levels import LevelOptions
from mcubes_gpu.meshing.options import LabelOptions, LiveOptions, Options
from mcubes_gpu.meshing.parts import parts_of
from mcubes_gpu.meshing.pipeline import plan_for
from mcubes_gpu.meshing.request import Request
from mcubes_gpu.rendering.scene import LiveScene
from mcubes_gpu.rendering.subject import prepared
from mcubes_gpu.sources.options import SourceOptions


def options_of(all_labels=False, **arguments):
    """Sort keywords, such as `extract`'s, into their groups."""

    def group(kind):
        names = {one.name for one in fields(kind)} & arguments.keys()
        return kind(**{name: arguments.pop(name) for name in names})

    groups = map(group, (SourceOptions, LevelOptions, LiveOptions, FilterOptions))
    return Options(*groups, group(LabelOptions) if all_labels else None, **arguments)


def request_of(source, **arguments):
    return Request.read(source, options_of(**arguments))


def open_surface(device, source, **arguments):
    return FilteredSurface.open(device, request_of(source, **arguments))


def open_scene(device, source, **arguments):
    scene = LiveScene(device, prepared(request_of(source, **arguments), device.capabilities))
    scene.evaluate()
    return scene


def plan_of(source, sizes=CACHE_SIZES, **arguments):
    request = request_of(source, **arguments)
    return plan_for(request, parts_of(request)[0], Mesher(mesh_bricks, sizes))
