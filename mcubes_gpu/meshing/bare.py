"""An array's vertices and faces and nothing more, for the functions that give no `Mesh`."""

from mcubes_gpu.bricks.mesher import Mesher, welded_mesh
from mcubes_gpu.core import Array, Faces
from mcubes_gpu.geometry import Volume
from mcubes_gpu.meshing.options import Options
from mcubes_gpu.meshing.parts import parts_of
from mcubes_gpu.meshing.pipeline import plan_for
from mcubes_gpu.meshing.request import Request


def vertices_and_faces(volume: Volume, options: Options) -> tuple[Array, Faces]:
    """Mesh one level, with no filters. Leaving out the normals saves up to a fifth of the time."""
    request, mesher = Request.read(volume, options), Mesher.local()
    mesh = welded_mesh(plan_for(request, parts_of(request)[0], mesher), mesher, normals=False)
    return mesh.vertices, mesh.faces
