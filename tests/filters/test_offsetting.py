"""Growing, shrinking, hollowing and scaling a mesh."""

import numpy as np
import pytest

import mcubes_gpu as mc
from tests.crossings import crossing_pairs
from tests.distances import distances, points_on
from tests.parts import TURN, ball, box, from_box, inside_out, joined, turned


def cavities_of(mesh):
    return [piece for piece in mesh.split() if piece.volume < 0]


@pytest.mark.parametrize("distance", [0.3, 0, -0.3])
def test_every_vertex_of_an_offset_is_at_the_distance(distance):
    mesh = turned(box()).offset(distance, resolution=50)
    assert mesh.is_watertight and len(mesh.split()) == 1
    cell = (np.ptp(turned(box()).vertices, axis=0).max() + 2 * max(distance, 0)) / 50
    assert abs(from_box(mesh.vertices @ TURN) - distance).max() < 0.015 * cell


def test_a_slot_that_an_offset_nearly_closes_is_as_exact_and_nothing_crosses():
    pair = turned(joined(box((1, 2, 2), (-0.71, 0, 0)), box((1, 2, 2), (0.71, 0, 0))))
    mesh = pair.offset(0.2, resolution=24)
    assert abs(distances(mesh.vertices, pair) - 0.2).max() < 0.015 * 4 / 24
    assert not len(crossing_pairs(mesh))


@pytest.mark.parametrize("distance", [0, -0.2])
def test_overlapping_parts_become_one_solid_with_no_inner_wall(distance):
    parts = joined(box((2, 2, 2), (-0.5, 0, 0)), box((2, 2, 2), (0.5, 0, 0)))
    (solid,) = parts.offset(distance, resolution=60).split()
    assert solid.volume == pytest.approx(np.prod(np.add((3, 2, 2), 2 * distance)), rel=0.005)


def test_an_offset_keeps_a_cavity_and_what_the_mesh_is_called():
    shell = joined(box(), inside_out(box((1, 1, 1)))).styled(name="a", color="red", opacity=0.5)
    shell.unit, shell.up = "cm", "y"
    mesh = shell.offset("1mm", resolution=60)
    assert [piece.volume for piece in cavities_of(mesh)] == [pytest.approx(-(0.8**3), rel=0.02)]
    assert (mesh.name, mesh.color, mesh.opacity) == ("a", (1, 0, 0), 0.5)
    assert (mesh.unit, mesh.up) == ("cm", "y")


def test_a_mesh_that_is_shrunk_away_or_was_empty_is_empty():
    assert not len(box().offset(-1.1, resolution=20).faces)
    empty = mc.Mesh([], [])
    assert not any(len(one.faces) for one in (empty.offset(1), empty.hollow(1), empty.scaled("1m")))


def notched():
    return mc.extract(
        "max(abs(x), abs(y), abs(z), 0.8 + min(x, y, z)) - 0.8", sharp=True, resolution=9
    )


@pytest.mark.parametrize(("wall", "resolution"), [(0.2, 50), (0.1, 50), (0.06, 60)])
def test_hollowing_keeps_the_outside_and_95_percent_of_the_wall(wall, resolution):
    part = turned(notched())
    mesh = part.hollow(wall, resolution=resolution)
    np.testing.assert_array_equal(mesh.vertices[: len(part.vertices)], part.vertices)
    np.testing.assert_array_equal(mesh.faces[: len(part.faces)], part.faces)
    (cavity,) = cavities_of(mesh)
    walls = distances(points_on(cavity)[::5], part) / wall
    assert mesh.is_watertight and walls.min() >= 0.95 and np.median(walls) < 1.25


def test_a_wall_that_is_too_thin_for_the_grid_is_thicker_with_a_warning():
    with pytest.warns(UserWarning, match="too coarse for less.*resolution of"):
        (cavity,) = cavities_of(turned(box()).hollow(0.01, resolution=30))
    assert from_box(points_on(cavity) @ TURN).max() < -0.0095


def test_hollowing_makes_no_specks_and_leaves_thin_parts_solid():
    lumps = [ball(0.2 + n / 100, (2.5, n / 2 - 1, 0)) for n in range(5)]
    mesh = joined(ball(1.5), *lumps).hollow(0.2, resolution=150)
    assert [-piece.volume for piece in cavities_of(mesh)] == [pytest.approx(9.2, rel=0.02)]
    with pytest.warns(UserWarning, match="stays solid"):
        np.testing.assert_array_equal(box().hollow(1.5, resolution=20).faces, box().faces)


def test_a_cavity_that_was_there_gets_a_wall_too():
    mesh = joined(box(), inside_out(box((0.5, 0.5, 0.5)))).hollow(0.2, resolution=70)
    grown = 0.5**3 + 6 * 0.25 * 0.2 + 3 * 0.5 * np.pi * 0.2**2 + 4 / 3 * np.pi * 0.2**3
    assert mesh.volume == pytest.approx(8 - 1.6**3 + grown - 0.5**3, rel=0.005)


@pytest.mark.parametrize("part", [inside_out(box()), mc.Mesh(box().vertices, box().faces[1:])])
def test_a_mesh_that_is_inside_out_or_has_a_hole_is_hollowed_within_its_own_faces(part):
    mesh = part.hollow(0.25, resolution=50)
    assert mesh.is_watertight and mesh.split()[0].volume == pytest.approx(8)
    assert mesh.volume == pytest.approx(8 - 1.5**3, rel=0.005)


def test_overlapping_parts_are_hollowed_as_one():
    parts = joined(box(), box((2, 1, 1), (1, 0, 0)))
    with pytest.warns(UserWarning, match="remeshes its outside"):
        outside, cavity = parts.hollow(0.2, resolution=60).split()
    assert outside.volume == pytest.approx(9, rel=0.005) and cavity.volume < -(1.6**3)


def test_hollowing_keeps_the_outsides_colours():
    part = ball().colored_by("z")
    mesh = part.hollow(0.3, resolution=30)
    np.testing.assert_array_equal(mesh.values[: len(part.values)], part.values)
    assert len(mesh.values) == len(mesh.vertices)


def test_a_factor_keeps_the_unit_and_a_length_sets_it():
    part = box((1, 4, 2), (1, 1, 1), unit="angstrom")
    twice, sized = part.scaled(2), part.scaled("80 mm")
    np.testing.assert_array_equal(twice.vertices, 2 * part.vertices)
    np.testing.assert_array_equal(sized.vertices, 20 * part.vertices)
    assert (twice.unit, sized.unit, part.unit) == ("angstrom", "mm", "angstrom")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda mesh: mesh.scaled(0), "positive"),
        (lambda mesh: mesh.scaled("-3mm"), "positive"),
        (lambda mesh: mesh.scaled("80 furlongs"), "unit must be one of"),
        (lambda mesh: mesh.scaled("big"), "length such as 2mm"),
        (lambda mesh: mesh.scaled(1e300), "cannot hold"),
        (lambda mesh: mesh.hollow(0), "must be positive"),
        (lambda mesh: mesh.offset(np.nan), "finite"),
        (lambda mesh: mesh.offset("1mm"), "unit is not stated"),
        (lambda mesh: mesh.offset(1, resolution=1), "resolution"),
    ],
)
def test_a_bad_length_is_refused(change, message):
    with pytest.raises(mc.Error, match=message):
        change(box())
