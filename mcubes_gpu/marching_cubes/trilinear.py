"""The topology of the trilinear interpolant, which differs from the case table's in few cells.

These ambiguous cells' samples pick their triangles. The vertices on edges do not change.
"""

from mcubes_gpu.gl import Arena, Defines, Inputs, Outputs, Pass, Scatter
from mcubes_gpu.marching_cubes.classifier import Classifier
from mcubes_gpu.marching_cubes.trilinear_table import pattern_rows, patterns
from mcubes_gpu.parallel.outputs import EntryPoints, exact, run_range
from mcubes_gpu.parallel.pyramid import Pyramid


class AmbiguousCells:
    """Writes the ambiguous cells' inner vertices and faces, which follow an `Emitter`'s."""

    def __init__(
        self, classifier: Classifier, arena: Arena, inputs: Inputs, edge_vertices: int
    ) -> None:
        self._classifier, self._device = classifier, classifier.device
        device, cells = self._device, Pyramid(self._device, arena, classifier.room_for_leaves)
        classifier.sum_cells(cells, {"AMBIGUOUS": 1})
        self.faces = self.vertices = 0
        if not (count := exact(cells.total())):
            return
        inputs = {
            **inputs,
            "patterns": device.constant(patterns),
            "pattern_rows": device.constant(pattern_rows),
            "decided_cells": arena.array(count, components=4),
            "first_inner_vertices": arena.array(count),
            "edge_vertices": edge_vertices,
        }
        listing = {**inputs, **EntryPoints(device, arena, cells, count).build()}
        decided = {"decided": inputs["decided_cells"]}
        device.run(_pass("decide", classifier.defines), count, listing, decided)

        triangles = Pyramid(device, arena, count)
        vertices = triangles.twin(arena)
        triangles.build(_pass("count_outputs", {}), inputs, twin=vertices)
        self.faces, self.vertices = map(exact, triangles.totals())
        self._vertex_inputs, self._face_inputs = (
            {**inputs, **EntryPoints(device, arena, summed, total).build()}
            for summed, total in ((vertices, self.vertices), (triangles, self.faces))
        )

    def emit_vertices(self, first: int, count: int, targets: Outputs) -> None:
        code, inputs = _pass("emit_vertices", self._classifier.defines), self._vertex_inputs
        outputs = {**targets, "firsts": Scatter(inputs["first_inner_vertices"])}
        run_range(self._device, code, first, count, inputs, outputs)

    def emit_faces(self, first: int, count: int, targets: Outputs) -> None:
        code = _pass("emit_faces", self._classifier.cell_defines)
        run_range(self._device, code, first, count, self._face_inputs, targets)


def _pass(name: str, defines: Defines) -> Pass:
    return Pass(f"marching_cubes/trilinear/{name}.pass.glsl", defines)
