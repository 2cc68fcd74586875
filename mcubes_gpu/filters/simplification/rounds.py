"""Collapsing half-edges in rounds.

A collapse moves a vertex onto a neighbour, and so changes only the faces around it. Vertices that
are not neighbours can therefore be tested in parallel on the GPU, and collapse together.
"""

from collections.abc import Iterator

import numpy as np

from mcubes_gpu.core import Array, Mask
from mcubes_gpu.filters.pieces import mask_of
from mcubes_gpu.gl import Arena, Device, Inputs, uploaded

from .conflicts import duplicating, flattening, independent
from .distances import CollapseErrors, RemovedVertices
from .fans import NOWHERE, Corners, Fans
from .intersections import Intersections, collapsed
from .proposals import Proposals

_PATH_TOLERANCE = 1.25  # how far the original may be from a new edge, in tolerances
_MIN_VOLUME = 0.02  # the share of its volume that a closed piece must keep
_MIN_ACTIVE = 0.005  # under a tolerance, stop at this many active vertices per face
_OUTLIER = 1.5  # the limit on error with no tolerance, as a multiple of the 90th percentile
# These limit how far a face may turn. A speck has faces at right angles to its normals.
_STRICT = {"min_turn_cosine": 0.25, "min_normal_cosine": 0.3}
_RELAXED = {"min_turn_cosine": 0.02, "min_normal_cosine": -0.02}


class Collapser:
    """Takes a mesh that is packed as in shaders/filters/fans.glsl. Open pieces have volume 0."""

    def __init__(
        self,
        device: Device,
        arena: Arena,
        vertices: Array,
        faces: Array,
        volumes: Array,
        tolerance: float | None,
        intersections: Intersections,
    ) -> None:
        self._intersections = intersections
        self._device, self.faces, self._points = device, faces, vertices[:, :3]
        self._first_count, self._signs = len(faces), np.sign(volumes)
        self._spare = (1 - _MIN_VOLUME) * abs(volumes)
        self._keys = np.random.default_rng(0).integers(2**64, size=len(vertices), dtype=np.uint64)
        self._removed = RemovedVertices(*np.empty((2, 0), np.int32))
        self._has_tolerance, self._limit = tolerance is not None, tolerance or 0.0

        self._inputs = {**uploaded(arena, {"vertices": vertices}), "tolerance": tolerance or 1e15}
        original = Fans(device, arena, faces, len(vertices), self._inputs)
        self._proposals = Proposals(original, len(vertices))
        if tolerance is not None:
            self._inputs |= {f"original_{name}": array for name, array in original.arrays.items()}
            self._inputs |= uploaded(arena, {"kinds": self._proposals.kinds})
            self._inputs["max_distance"] = _PATH_TOLERANCE * tolerance

    def rounds(self, wanted: int) -> Iterator[float]:
        """Collapse down to `wanted` faces, or until stuck. Yield the progress after each round."""
        if self._has_tolerance:
            yield from self._until_stuck(_STRICT, wanted, _MIN_ACTIVE)
            return
        for limits in (_STRICT, _RELAXED):
            before = None
            while len(self.faces) != before:  # retry the outliers that were put off
                before = len(self.faces)
                yield from self._until_stuck(limits, wanted, 0)

    def _until_stuck(self, limits: Inputs, wanted: int, min_active: float) -> Iterator[float]:
        self._inputs |= limits
        self._proposals.reset(self.faces[:, :3])
        while (count := len(self.faces)) > wanted and self._proposals.active > min_active * count:
            with self._device.arena() as arena:
                fans = Fans(self._device, arena, self.faces, len(self._points), self._inputs)
                self._round(fans, count - wanted)
            yield 0.99 - min(count - wanted, 2 * self._proposals.active) / self._first_count

    def _chosen(self, fans: Fans, surplus: int) -> tuple[Array, Array]:
        """Return cheap vertices, no two of them neighbours, in index order, and their ranks."""
        ranked = self._proposals.cheapest(surplus, self._keys)
        ranks = np.full(len(self._points), len(ranked))
        ranks[ranked] = np.arange(len(ranked))
        listed = np.sort(ranked)
        corners, own = fans.around(listed), ranks[listed]
        chosen = independent(own[corners.owners], ranks.take(corners.next), len(ranked))[own]
        return listed[chosen], own[chosen]

    def _round(self, fans: Fans, surplus: int) -> None:
        """Remove up to `surplus` faces. The last collapse may overshoot."""
        self._proposals.update(fans)
        sources, ranks = self._chosen(fans, surplus)
        if not len(sources):
            return
        targets, corners = self._proposals.targets[sources], fans.around(sources)
        to = targets[corners.owners]
        stays = (corners.next != to) & (corners.previous != to)
        made, lost = corners.only(stays), corners.only(~stays)

        moves = np.column_stack([made.numbers.astype(np.int32), to[stays]])
        (checks,) = fans.run("check_face", {"moves": moves}, check="4i4")
        is_rejected, is_new, gains = checks[:, 0] == 0, checks[:, 1] != 0, checks[:, 2]
        errors = CollapseErrors(fans, self._removed, np.column_stack([sources, targets]), corners)
        done = ~mask_of(made.owners[is_rejected], len(sources))
        done &= errors.distances <= self._distance_allowed(errors.distances[done])
        self._proposals.reject(sources[~done])

        live = done[made.owners]
        done[duplicating(made.only(live), is_new[live], targets, ranks, self._keys)] = False
        order = np.argsort(ranks)
        taken = (np.bincount(lost.owners) * done)[order]
        done[order[np.cumsum(taken) - taken >= surplus]] = False
        # Taking a collapse back restores faces and volume that the others were not tested with.
        gains, tested = gains.view(np.float32) * self._signs[made.pieces], np.zeros_like(done)
        while (done != tested).any():
            self._keep_volumes(sources, ranks, made, gains, done)
            pairs = self._intersections.offenders(
                self.faces, corners, targets, done, done != tested
            )
            tested = done.copy()
            self._keep_apart(sources, ranks, pairs, done)

        self._spare += np.bincount(made.pieces, gains * done[made.owners], len(self._spare))
        moved = corners.only(done[corners.owners])
        self.faces, kept = collapsed(self.faces, moved, targets)
        self._removed = errors.after(done, kept)
        self._proposals.accept(sources[done], self._points)
        self._proposals.reset(np.append(moved.next, moved.previous))

    def _distance_allowed(self, distances: Array) -> float:
        """Return the limit. Even with no tolerance outliers wait, as quadrics underrate spikes."""
        if not self._has_tolerance and len(distances):
            self._limit = max(self._limit, _OUTLIER * float(np.quantile(distances, 0.9)))
        return self._limit

    def _keep_volumes(
        self, sources: Array, ranks: Array, made: Corners, gains: Array, done: Mask
    ) -> None:
        while True:
            live = done[made.owners]
            offenders, alone = flattening(made.only(live), gains[live], self._spare, ranks)
            if not len(offenders):
                break
            done[offenders] = False
            if alone:
                self._proposals.reject(sources[offenders])

    def _keep_apart(self, sources: Array, ranks: Array, pairs: Array, done: Mask) -> None:
        """Reject a collapse that makes faces cross by itself. Of two that do, the dearer waits."""
        first, second = np.sort(pairs).T
        is_alone = (first == NOWHERE) | (first == second)
        self._proposals.reject(sources[second[is_alone]])
        done[np.where(is_alone | (ranks[second] > ranks[first]), second, first)] = False
