"""Files that are written as the bricks finish."""

import errno
import functools
import signal
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import trimesh

import mcubes_gpu as mc
from mcubes_gpu.bricks.mesher import Mesher
from mcubes_gpu.export import job
from mcubes_gpu.formats.meshes import ply, stl
from tests.oracle import assert_same_surface, in_order

GYROID = ["export", "gyroid", "--resolution", 40, "--closed"]


def read_ply(name):
    loaded = trimesh.load_mesh(name, process=False)
    vertices = loaded.metadata["_ply_raw"]["vertex"]["data"]
    normals = np.column_stack([vertices[f"n{axis}"] for axis in "xyz"])
    return mc.Mesh(np.asarray(loaded.vertices), np.asarray(loaded.faces), normals)


@pytest.mark.parametrize(("flags", "most"), [(["--brick", 15], 10**6), ([], 9000)])
def test_bricks_and_dense_surfaces_give_the_same_file(command, monkeypatch, flags, most):
    whole = mc.extract("gyroid", resolution=40, closed=True)
    line = command(*GYROID, "-o", "a.ply")[1]
    assert f"area {whole.area:.6g}, volume {whole.volume:.6g}, watertight" in line
    monkeypatch.setattr(job, "Mesher", lambda run: Mesher(run, max_triangles=most))
    assert command(*GYROID, *flags, "-o", "a.ply")[1] == line
    assert_same_surface(read_ply("a.ply"), whole)
    assert not np.array_equal(read_ply("a.ply").faces, whole.faces)  # it did come in bricks

    command(*GYROID, *flags, "-o", "a.stl")
    corners = trimesh.load_mesh("a.stl", process=False).triangles
    np.testing.assert_array_equal(in_order(corners), in_order(whole.vertices[whole.faces]))
    assert "not watertight" in command(*GYROID[:-1], *flags, "-o", "a.stl")[1]
    assert (
        f"{len(whole.vertices):,} points" in command(*GYROID, *flags, "--points", "-o", "p.ply")[1]
    )


@pytest.mark.parametrize("name", ["a.ply", "a.stl"])
def test_memory_does_not_hold_the_mesh(command, name):
    command(*GYROID, "-o", name)
    tracemalloc.start()
    command("export", "gyroid", "--resolution", 200, "--brick", 40, "-o", name)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < Path(name).stat().st_size / 5


@pytest.mark.parametrize(
    ("failure", "said"),
    [(KeyboardInterrupt(), "Interrupted"), (OSError(errno.ENOSPC, "No space left"), "No space")],
)
@pytest.mark.parametrize(
    ("name", "module", "step"), [("a.ply", ply, "face_records"), ("a.stl", stl, "triangles")]
)
def test_a_failure_midway_harms_nothing(command, monkeypatch, failure, said, name, module, step):
    calls = []

    def failing(rows, real=getattr(module, step)):  # noqa: B008
        calls.append(1)
        if len(calls) == 5:
            raise failure
        return real(rows)

    monkeypatch.setattr(module, step, failing)
    Path(name).write_text("mine")
    status, _, errors = command(*GYROID, "--brick", 15, "-o", name)
    assert status != 0
    assert said in errors
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "mine"}


def test_too_many_vertices_are_refused_except_by_stl(command, monkeypatch):
    monkeypatch.setattr("mcubes_gpu.geometry.renumbering.MAX_MESH_VERTICES", 10_000)
    assert "over 10,000 vertices" in command(*GYROID, "--brick", 15, "-o", "a.ply")[2]
    assert command(*GYROID, "--brick", 15, "-o", "a.stl")[0] == 0


def test_an_option_that_needs_the_whole_mesh_says_when_it_cannot_fit(command, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    words = ["export", "gyroid", "--resolution", 300, "--brick", 100, "--largest", "-o", "a.stl"]
    status, _, errors = command(*words)
    assert status == 1
    assert "The whole mesh" in errors
    assert "--largest" in errors


@pytest.mark.parametrize(
    ("flag", "said"), [("--largest", "--largest"), ("--smooth=1", "Smoothing")]
)
def test_a_filter_says_when_the_mesh_fits_but_its_own_work_does_not(
    command, monkeypatch, flag, said
):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    errors = command("export", "gyroid", "--resolution", 160, flag, "-o", "a.stl")[2]
    assert f"{said}, which takes the whole mesh, needs" in errors


def test_no_surface_in_any_brick_gives_the_range(command):
    errors = command("export", "x + 5 + 0*y", "--resolution", 20, "--brick", 8, "-o", "a.ply")[2]
    assert "range from 4 to 6" in errors
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_leaves_no_partial_file(tmp_path, name):
    words = ["export", "gyroid", "--resolution", "600", "--brick", "16", "-o", tmp_path / "a.ply"]
    listening = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [sys.executable, "-m", "mcubes_gpu", *words], preexec_fn=listening
    ) as child:
        while child.poll() is None and not any(p.stat().st_size for p in tmp_path.glob(".*.part")):
            time.sleep(0.01)
        child.send_signal(getattr(signal, name))
    assert child.returncode == 130
    assert not list(tmp_path.iterdir())
