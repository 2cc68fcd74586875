"""Smoothing leaves thin parts their girth, and still takes the steps out of a mask."""

import itertools

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.sections import section, smoothed_sections

pytestmark = pytest.mark.one_driver
CENTRE = np.array([24.3, 24.1, 24.4])


@pytest.mark.parametrize("ball", [20, 0])
@pytest.mark.parametrize(
    ("radius", "direction"), [(0.8, (1, 0, 0)), (0.8, (3, 1, 2)), (1.2, (3, 1, 2)), (2, (1, 0, 0))]
)
def test_a_tube_keeps_its_section_whether_or_not_it_is_attached(ball, radius, direction):
    along = np.divide(direction, np.linalg.norm(direction))
    points = np.moveaxis(np.indices((72, 50, 56)), 0, -1) - CENTRE
    to_axis = np.linalg.norm(points - (points @ along).clip(0, 44)[..., None] * along, axis=-1)
    distances = np.minimum(to_axis - radius, np.linalg.norm(points, axis=-1) - ball)
    rough, smooth = (mc.extract(distances, 0, inside="below", smooth=n) for n in (0, 20))
    for place in CENTRE + np.outer(range(25, 40, 2), along):
        assert section(smooth, place, along) == pytest.approx(
            section(rough, place, along), rel=0.15
        )


@pytest.mark.parametrize("radius", [8, 20])
def test_a_ball_from_a_mask_comes_out_with_a_balls_area(radius):
    mask = np.linalg.norm(np.moveaxis(np.indices((50, 50, 50)), 0, -1) - CENTRE, axis=-1) < radius
    assert mc.extract(mask).area > 1.07 * 4 * np.pi * radius**2
    assert mc.extract(mask, smooth=20).area == pytest.approx(4 * np.pi * radius**2, rel=0.02)


@pytest.mark.slow
def test_the_thin_vessels_of_a_scan_keep_their_sections(volumes):
    data = mc.Volume.load(volumes / "aneurism.vti").data
    ratios = list(itertools.islice(smoothed_sections(data, 40.5, 20), 300))
    assert len(ratios) == 300
    assert (abs(np.subtract(ratios, 1)) <= 0.15).mean() >= 0.98
