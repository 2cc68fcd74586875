"""Machined solids, turned any way: their fields, their true edges, and distances from them."""

import itertools

import numpy as np
from scipy.spatial.transform import Rotation

HALF = np.array([0.5, 0.4, 0.3])


class Box:
    """With a hole of that `bore` along its third axis, if any."""

    def __init__(self, turn, half=HALF, bore=0.0, centre=(0, 0, 0)):
        if isinstance(turn, int):
            turn = Rotation.random(random_state=turn)
        else:
            turn = Rotation.from_euler("xyz", turn, degrees=True)
        self.axes, self.half, self.bore = turn.as_matrix(), np.array(half), bore
        self.centre = np.array(centre)

    def field(self, x, y, z):
        """No distance: the greatest of its planes' heights."""
        own = (np.stack([x, y, z], axis=-1) - self.centre) @ self.axes
        box = (abs(own) - self.half).max(axis=-1)
        return np.maximum(box, self.bore - np.hypot(own[..., 0], own[..., 1])) if self.bore else box

    @property
    def formula(self):
        shifted = [f"({name}-{at:.9f})" for name, at in zip("xyz", self.centre, strict=True)]
        u, v, w = (f"({'+'.join(map('{:.9f}*{}'.format, axis, shifted))})" for axis in self.axes.T)
        terms = [f"abs{one}-{half}" for one, half in zip((u, v, w), self.half, strict=True)]
        terms += [f"{self.bore}-sqrt({u}*{u}+{v}*{v})"] * bool(self.bore)
        return f"max({', '.join(terms)})"

    def distances(self, points):
        own = (points - self.centre) @ self.axes
        beyond = abs(own) - self.half
        if self.bore:
            beyond = np.column_stack([beyond, self.bore - np.hypot(own[:, 0], own[:, 1])])
        return np.linalg.norm(beyond.clip(0), axis=1) - beyond.max(axis=1).clip(max=0)

    def edge_points(self, count=150):
        steps = np.linspace(-1, 1, count)
        lines = [
            np.roll(np.column_stack([steps, np.tile(signs, (count, 1))]), axis, axis=1) * self.half
            for axis in range(3)
            for signs in itertools.product((-1, 1), repeat=2)
        ]
        ring = self.bore * np.column_stack([np.cos(np.pi * steps), np.sin(np.pi * steps)])
        ends = [end * self.half[2] for end in (-1, 1) if self.bore]
        lines += [np.column_stack([ring, np.full(count, end)]) for end in ends]
        return np.concatenate(lines) @ self.axes.T + self.centre


def random_csg(seed):
    """Two boxes less a third, and options to mesh them with. An odd seed's lie on the samples."""
    rng = np.random.default_rng(seed)

    def box():
        half, centre = rng.uniform(0.2, 0.7, 3), rng.uniform(-0.4, 0.4, 3)
        turn, bore = int(rng.integers(999)), rng.choice([0, 0.25])
        if seed % 2:
            turn = [turn, (0, 0, 0), (0, 0, 45)][turn % 3]
            half, centre = np.round(8 * half) / 8, np.round(8 * centre) / 8
        return Box(turn, half, bore, centre)

    a, b, c = box(), box(), box()
    options = {
        "resolution": 17 if seed % 2 else 20,
        "closed": seed % 4 > 1,
        "topology": ("separate", "trilinear")[seed % 3 == 0],
    }
    return lambda *p: np.maximum(np.minimum(a.field(*p), b.field(*p)), -c.field(*p)), options


def random_blade(rng):
    """A ball less another that almost fills it, which leaves a knife edge."""
    centre, radius = rng.normal(size=3), rng.uniform(0.7, 1.15)
    centre *= (shift := rng.uniform(0.1, 0.4)) / np.linalg.norm(centre)
    hollow = radius - rng.uniform(0, 0.9) * shift

    def field(*p):
        points = np.stack(p, axis=-1)
        inner, outer = (np.linalg.norm(points - at, axis=-1) for at in (centre, 0))
        return np.maximum(outer - radius, hollow - inner)

    return field


def random_plates(rng):
    """Two thin plates that pass through each other, or two such slits in a block."""
    a, b = (
        Box(int(rng.integers(999)), (0.9, 0.7, rng.uniform(0.02, 0.1)), bore, centre)
        for bore, centre in zip((0, 0.3), rng.uniform(-0.3, 0.3, (2, 3)), strict=True)
    )
    sign = rng.choice([-1, 1])
    return lambda *p: sign * np.minimum(a.field(*p), b.field(*p))


def random_waves(rng):
    """Three wavy solids, joined and cut, whose creases are curved and have every angle."""
    waves, phases = rng.normal(0, rng.uniform(1, 4), (3, 3, 4)), rng.uniform(0, 6, (3, 4))

    def field(*p):
        points = np.stack(p, axis=-1)
        a, b, c = (np.sin(points @ waves[i] + phases[i]).sum(axis=-1) for i in range(3))
        return np.maximum(np.minimum(a, b), c)

    return field
