"""What smoothing leaves of thin vessels, and the areas in the label table"""

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import elliprg

import mcubes_gpu as mc
from tests.benchmarks.measure import table
from tests.export.test_label_table import area_of
from tests.scans import VOLUMES
from tests.sections import smoothed_sections

SPACINGS = [(1, 1, 1), (0.5, 0.5, 1), (0.25, 0.25, 1)]
SHAPES = {
    "a ball of radius 3": (3, 3, 3),
    "a ball of radius 5": (5, 5, 5),
    "a ball of radius 10": (10, 10, 10),
    "an ellipsoid of radii 4, 7 and 11": (4, 7, 11),
    "a box of 6 x 6 x 6": (3, 3, 3),
    "a box of 6 x 10 x 14": (3, 5, 7),
}


def vessels(level, rounds):
    data = mc.Volume.load(VOLUMES / "aneurism.vti").data
    ratios = np.fromiter(smoothed_sections(data, level, rounds), float)
    share = (abs(ratios - 1) <= 0.15).mean()
    return {"level": level, "smooth": rounds, "sections": len(ratios), "within 15%": f"{share:.1%}"}


def area_error(name, spacing, rng):
    radii = np.array(SHAPES[name], float)
    reach = np.linalg.norm(radii) + 2
    along = [np.arange(-reach - rng.random(), reach, step) for step in spacing]
    points = np.stack(np.meshgrid(*along, indexing="ij"), axis=-1)
    points = points @ Rotation.random(random_state=rng).as_matrix() / radii
    if "box" in name:
        mask, exact = abs(points).max(axis=-1) < 1, 8 * radii @ np.roll(radii, 1)
    else:
        mask = np.linalg.norm(points, axis=-1) < 1
        exact = 4 * np.pi * radii.prod() * elliprg(*radii**-2)
    return area_of(mc.Volume(mask, spacing)) / exact - 1


def areas(name):
    row, rng = {"shape": name}, np.random.default_rng(0)
    for spacing in SPACINGS:
        errors = [area_error(name, spacing, rng) for _ in range(20)]
        row[" x ".join(map(str, spacing))] = f"{min(errors):+.1%} to {max(errors):+.1%}"
    return row


def run():
    if (VOLUMES / "aneurism.vti").exists():
        table([vessels(40.5, 20), vessels(80.5, 20), vessels(40.5, 100)])
    table([areas(name) for name in SHAPES])
