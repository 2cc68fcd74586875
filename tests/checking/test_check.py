"""`info --check`"""

import numpy as np
import pytest

from mcubes_gpu.checking import cases, reference
from mcubes_gpu.gl import glsl
from tests.oracle import assert_same_points, crossings, noise


def test_the_reference_has_the_oracles_vertices():
    data = noise((6, 7, 8))
    expected = reference.expected_surface(data, 0.5)
    corners = np.unique(expected.positions.reshape(-1, 3), axis=0)
    assert_same_points(corners, crossings(data, 0.5))
    assert expected.vertex_count == len(corners)


def test_the_noise_holds_every_kind_of_cell():
    case = next(cases.cases())
    cubes = np.lib.stride_tricks.sliding_window_view(
        case.source >= case.options.levels.level, (2, 2, 2)
    )
    assert len(np.unique(np.packbits(cubes.reshape(-1, 8), axis=1))) == 256


def test_this_driver_passes_and_the_report_names_it(command, device, whole_slabs):
    status, out, _ = command("info", "--check")
    assert status == 0, out
    assert device.capabilities.renderer in out and "moderngl 5." in out
    assert out.count(" ok") == 37 and len(out.splitlines()) < 25


@pytest.fixture
def only(monkeypatch):
    monkeypatch.setattr(cases, "_TYPES", ("int16",))
    monkeypatch.setattr(cases, "_skipping_cases", list)


def plant(monkeypatch, right, planted):
    read = glsl.read_text
    monkeypatch.setattr(glsl, "read_text", lambda path: read(path).replace(right, planted))


def wrong(out):
    """(row, column) of each mismatch."""
    rows = [line.split() for line in out.splitlines() if "WRONG" in line]
    return {
        (name, trial)
        for name, *row in rows
        for trial, cell in zip(cases.TRIALS, row, strict=name != "trilinear")
        if cell != "ok"
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "planted", "rows", "columns", "words"),
    [
        (
            "float(int(stored))",
            "float(int(stored & ~255u))",
            ["int16"],
            cases.TRIALS,
            "corners are off",
        ),
        ("mc_start.zyx +", "mc_start.zyx + 1 +", ["formula"], cases.TRIALS, "triangles, not"),
        ("1.5 - 0.5 *", "1.0 - 0.25 *", ["int16", "formula"], ["mesh"], "normals are off"),
        ("rank < count", "rank < min(count, 4u)", ["int16"], ["geometry-shader"], "triangles, not"),
        ("count * range.z,", "count,", ["int16", "formula"], ["histopyramid"], "drew"),
        (
            "EndPrimitive()",
            "Unheard()",
            ["int16", "formula"],
            ["geometry-shader"],
            "cells.geom.glsl:",
        ),
    ],
)
def test_a_planted_fault_is_reported_where_it_is(
    command, monkeypatch, only, right, planted, rows, columns, words
):
    plant(monkeypatch, right, planted)
    status, out, err = command("info", "--check")
    assert status == 1
    assert wrong(out) == {(row, column) for row in rows for column in columns}
    assert words in out and "differ from NumPy's" in err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("right", "planted", "rows", "columns"),
    [
        (
            "range.y >= first_inside &&",
            "range.x >= first_inside &&",
            ["new-level", "lipschitz"],
            ["mesh", "histopyramid", "indexed"],
        ),
        ("near_values.yyyy", "near_values.xxxx", ["lipschitz"], cases.TRIALS),
    ],
)
def test_a_fault_in_skipping_is_reported(
    command, monkeypatch, whole_slabs, right, planted, rows, columns
):
    monkeypatch.setattr(cases, "_noise_cases", list)
    plant(monkeypatch, right, planted)
    status, out, _ = command("info", "--check")
    assert (status, wrong(out)) == (1, {(row, column) for row in rows for column in columns})


def test_a_driver_whose_doubles_are_floats_is_reported(command, monkeypatch, only):
    plant(monkeypatch, "return difference;", "return double(float(difference));")
    status, out, _ = command("info", "--check")
    assert (status, wrong(out)) == (1, {("trilinear", "mesh")})


def test_a_source_is_complained_of(command):
    status, _, err = command("info", "cayley", "--check")
    assert (status, "Leave out the source" in err) == (1, True)
