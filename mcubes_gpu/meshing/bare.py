"""An array's vertices and faces and nothing more, for the functions that give no `Mesh`."""

import contextlib

from mcubes_gpu.bricks.mesher import Mesher
from mcubes_gpu.bricks.welding import join
from mcubes_gpu.core import Array, Faces
from mcubes_gpu.geometry import Volume
from mcubes_gpu.marching_cubes.indexed import BrickOptions
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.parts import parts_of
from mcubes_gpu.meshing.pipeline import plan_for
from mcubes_gpu.meshing.request import Request


def vertices_and_faces(volume: Volume, options: Options) -> tuple[Array, Faces]:
    """Mesh one level, with no filters. Leaving out the normals saves up to a fifth of the time."""
    request, mesher = Request.read(volume, options), Mesher.local()
    plan = plan_for(request, parts_of(request)[0], mesher)
    wanted = BrickOptions(not plan.is_one_brick, normals=False, max_triangles=mesher.max_triangles)
    with contextlib.closing(mesher.run(plan, wanted)) as bricks:
        mesh = join(bricks, plan.box)
    return mesh.vertices, mesh.faces
