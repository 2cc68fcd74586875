"""A mesh, prepared so that shaders can find any point's signed distance from it."""

import functools

import numpy as np

from mcubes_gpu.core import Array, Floats, InputError, check_memory, warn
from mcubes_gpu.geometry import Mesh, extent_of
from mcubes_gpu.geometry.mesh import check_mesh
from mcubes_gpu.gl import Device, Inputs, Pass, run_over_rows, shared_device
from mcubes_gpu.parallel.sparse import as_texels

from .blending import NearestColors
from .closing import areas_of, closed
from .exposure import Exposure
from .tree import tree_of

MAX_FACES = 1 << 24
_BYTES_PER_FACE = 1200
_GUIDES = 32  # along the longest side


class MeshDistance:
    """The trees of one mesh. Their coordinates are measured from `centre`, in units of `scale`.

    `texels` hold a tree of the closed surfaces, which decide the inside. If any are buried,
    a second tree has only what is exposed. Last come the *guides*: a coarse grid of finished
    queries, from which most points can take their sign and a first guess of the nearest triangle.
    """

    def __init__(self, mesh: Mesh, name: str, device: Device) -> None:
        if len(mesh.faces) > MAX_FACES:
            raise InputError(
                f"Distances are measured from up to {MAX_FACES:,} faces, and {name} has "
                f"{len(mesh.faces):,}. Simplify it first."
            )
        check_memory(_BYTES_PER_FACE * len(mesh.faces), f"Measuring distances from {name}")
        low, high = extent_of(mesh)
        self.centre, self.scale = (low + high) / 2, 2.0 ** np.frexp((high - low).max() / 2)[1]
        points = ((mesh.vertices - self.centre) / self.scale).astype(np.float32)
        surfaces = closed(points.astype(np.float64), mesh.faces)
        if not areas_of(surfaces.vertices[surfaces.faces]).any():
            raise InputError(f"{name} has no face with any area, so it has no distances.")
        whole = tree_of(surfaces.vertices[np.concatenate([surfaces.faces, surfaces.caps])])
        pieces = Exposure(surfaces, whole, device)
        self.texels = whole.texels
        self._headers = {"whole": whole.header(), "exposed": whole.header()}
        if not pieces.are_all_exposed:
            exposed = tree_of(pieces.exposed)
            self._headers["exposed"] = exposed.header(len(self.texels))
            self.texels = np.concatenate([self.texels, exposed.texels])
        self._add_guides(np.ptp(points, axis=0), device)
        self.buried = pieces.buried * self.scale + self.centre  # a point of each buried piece
        self.facing = pieces.facing
        if doubts := pieces.doubts():
            warn(f"{name} has no clear inside. Of its surface, {doubts}.")
        if not pieces.is_exact:
            warn(
                f"{name} crosses itself too often to be cut along every seam, so near its seams "
                f"its distances may be off by up to the size of a face."
            )

    def uniforms(self, start: int) -> Inputs:
        """Describe the trees as distance.glsl's `Trees`, if `texels` are uploaded from `start`."""
        headers = {name: (start + first, *rest) for name, (first, *rest) in self._headers.items()}
        guides = start + len(self.texels) - self._guide_counts.prod()
        grid = {"guide_counts": self._guide_counts, "guide_step": self._guide_step}
        return {**headers, **grid, "guides": guides}

    def _add_guides(self, sides: Floats, device: Device) -> None:
        step = self._guide_step = float(sides.max()) / _GUIDES
        counts = self._guide_counts = np.ceil(sides / step).astype(int) + 3
        points = (np.reshape(np.indices(counts), (3, -1)).T - (counts - 1) / 2) * step
        code, rows = Pass("proximity/guide.pass.glsl"), {"points": as_texels(points)}

        def measure() -> Array:
            with device.arena() as arena:
                inputs = {"mc_trees": arena.array_of(self.texels), **self._headers}
                return run_over_rows(device, code, inputs, rows, {"guide": "4u4"})[0]

        self.texels = np.concatenate([self.texels, device.call(measure)])


class MeshField:
    """A mesh that stands for its signed distances. It is prepared when they are first wanted."""

    def __init__(self, mesh: Mesh, name: str) -> None:
        check_mesh(mesh)
        if not len(mesh.faces):
            raise InputError(f"{name} is empty, so it has no distances.")
        self.mesh, self.name = mesh, name
        self._distance: MeshDistance | None = None

    @property
    def distance(self) -> MeshDistance:
        return self.prepare()

    @functools.cached_property
    def colors(self) -> NearestColors:
        return NearestColors(self.mesh)

    def prepare(self) -> MeshDistance:
        self._distance = self._distance or MeshDistance(self.mesh, self.name, shared_device())
        return self._distance
