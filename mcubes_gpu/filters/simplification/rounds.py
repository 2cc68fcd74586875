"""Collapsing half-edges in rounds.

A collapse moves a vertex onto a neighbour, and so changes only the faces around it. Vertices that
are not neighbours can therefore be tested side by side on the GPU, and go together.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcubes_gpu.core import Array, Mask
from mcubes_gpu.filters.simplification.conflicts import clashing, crushing, independent, marked
from mcubes_gpu.filters.simplification.fans import Corners, Fans, gather
from mcubes_gpu.filters.simplification.proposals import Proposals
from mcubes_gpu.filters.simplification.witnesses import Hearing, Witnesses
from mcubes_gpu.gl import Arena, Device, Inputs, uploaded

_STRAY = 1.25  # of the tolerance: how far the original may be from a new edge
_LEAST_VOLUME = 0.02  # of a closed piece's own, so that none is pressed flat
_STRAGGLERS = 0.005  # vertices to a face. Under a tolerance, fewer are not worth a round.
_OUTLIER = 1.5  # times the distance that nine in ten of a round's collapses keep within


class Guards(NamedTuple):
    """The least cosines between a new face's normal and others."""

    least_turn: float  # that of the face that it was
    least_agreement: float  # the original's, at its corners


_CAREFUL = Guards(0.25, 0.3)
_BOLD = Guards(0.02, -0.02)  # a speck has faces at right angles to its normals


class Collapser:
    """`vertices` and `faces` are as in shaders/filters/fans.glsl. An open piece's volume is 0."""

    def __init__(
        self,
        device: Device,
        arena: Arena,
        vertices: Array,
        faces: Array,
        volumes: Array,
        tolerance: float | None,
    ) -> None:
        self._device, self.faces, self._points = device, faces, vertices[:, :3]
        self._first_count, self._signs = len(faces), np.sign(volumes)
        self._room = (1 - _LEAST_VOLUME) * abs(volumes)
        self._keys = np.random.default_rng(0).integers(2**64, size=len(vertices), dtype=np.uint64)
        self._witnesses = Witnesses(*np.empty((2, 0), np.int32))
        self._is_promised, self._limit = tolerance is not None, tolerance or 0.0

        original = Fans(arena, faces, len(vertices)).inputs
        self._inputs = {**uploaded(arena, {"vertices": vertices}), "tolerance": tolerance or 1e15}
        self._proposals = Proposals(device, {**self._inputs, **original}, len(vertices))
        if tolerance is not None:
            self._inputs |= {f"original_{name}": array for name, array in original.items()}
            self._inputs |= uploaded(arena, {"kinds": self._proposals.kinds})
            self._inputs["greatest_stray"] = _STRAY * tolerance

    def rounds(self, wanted: int) -> Iterator[float]:
        """Down to `wanted` faces, or as far as it goes. After each, about how much is done."""
        if self._is_promised:
            yield from self._until_stuck(_CAREFUL, wanted, _STRAGGLERS)
            return
        for guards in (_CAREFUL, _BOLD):
            before = None
            while len(self.faces) != before:  # the outliers that waited get their turn
                before = len(self.faces)
                yield from self._until_stuck(guards, wanted, 0)

    def _until_stuck(self, guards: Guards, wanted: int, stragglers: float) -> Iterator[float]:
        self._inputs |= guards._asdict()
        self._proposals.disturb(self.faces[:, :3])
        while (count := len(self.faces)) > wanted and self._proposals.hopeful > stragglers * count:
            self._round(count - wanted)
            yield 0.99 - min(count - wanted, 2 * self._proposals.hopeful) / self._first_count

    def _round(self, surplus: int) -> None:
        """Take away up to `surplus` faces, or what the last collapse takes beyond that."""
        with self._device.arena() as arena:
            fans = Fans(arena, self.faces, len(self._points))
            inputs = {**self._inputs, **fans.inputs}
            self._proposals.renew(inputs)
            sources, ranks = self._chosen(fans, surplus)
            if len(sources):
                self._attempt(inputs, sources, ranks, fans.around(sources), surplus)

    def _chosen(self, fans: Fans, surplus: int) -> tuple[Array, Array]:
        """Cheap vertices, no two of them neighbours, in the order of memory; and their ranks."""
        ranked = self._proposals.cheapest(surplus, self._keys)
        ranks = np.full(len(self._points), len(ranked))
        ranks[ranked] = np.arange(len(ranked))
        listed = np.sort(ranked)
        corners, own = fans.around(listed), ranks[listed]
        chosen = independent(own[corners.owners], ranks.take(corners.next), len(ranked))[own]
        return listed[chosen], own[chosen]

    def _attempt(
        self, inputs: Inputs, sources: Array, ranks: Array, corners: Corners, surplus: int
    ) -> None:
        targets = self._proposals.targets[sources]
        to = targets[corners.owners]
        stays = (corners.next != to) & (corners.previous != to)
        made, lost = corners.only(stays), corners.only(~stays)

        moves = np.column_stack([made.numbers.astype(np.int32), to[stays]])
        (verdicts,) = gather(self._device, "check_face", inputs, {"moves": moves}, verdict="4i4")
        is_refused, is_new, gains = verdicts[:, 0] == 0, verdicts[:, 1] != 0, verdicts[:, 2]
        collapses = np.column_stack([sources, targets])
        hearing = Hearing(self._device, inputs, self._witnesses, self.faces, collapses, corners)
        done = ~marked(made.owners[is_refused], len(sources))
        done &= hearing.distances <= self._distance_allowed(hearing.distances[done])
        self._proposals.refuse(sources[~done])

        live = done[made.owners]
        done[clashing(made.only(live), is_new[live], targets, ranks, self._keys)] = False
        order = np.argsort(ranks)
        taken = (np.bincount(lost.owners) * done)[order]
        done[order[np.cumsum(taken) - taken >= surplus]] = False
        self._keep_volumes(sources, ranks, made, gains.view(np.float32), done)

        moved = corners.only(done[corners.owners])
        self.faces.reshape(-1)[moved.numbers] = targets[moved.owners]
        kept = ~marked(lost.numbers[done[lost.owners]] >> 2, len(self.faces))
        self.faces = self.faces.compress(kept, axis=0)
        self._witnesses = hearing.outcome(done, kept)
        self._proposals.accept(sources[done], self._points)
        self._proposals.disturb(np.append(moved.next, moved.previous))

    def _distance_allowed(self, distances: Array) -> float:
        """With no tolerance, outliers still wait: a quadric makes light of spikes and threads."""
        if not self._is_promised and len(distances):
            self._limit = max(self._limit, _OUTLIER * float(np.quantile(distances, 0.9)))
        return self._limit

    def _keep_volumes(
        self, sources: Array, ranks: Array, made: Corners, gains: Array, done: Mask
    ) -> None:
        """Take out of `done` what would crush a piece."""
        gains = gains * self._signs[made.pieces]
        while True:
            live = done[made.owners]
            culprits, alone = crushing(made.only(live), gains[live], self._room, ranks)
            if not len(culprits):
                break
            done[culprits] = False
            if alone:
                self._proposals.refuse(sources[culprits])
        self._room += np.bincount(made.pieces[live], gains[live], len(self._room))
