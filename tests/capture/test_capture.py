import csv
import itertools
import json
from pathlib import Path
from types import SimpleNamespace

import moderngl
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.capture import folder, timing
from mcubes_gpu.gl import Capabilities
from mcubes_gpu.gl.timers import Timers
from mcubes_gpu.live.surface import Surface
from mcubes_gpu.marching_cubes.modes import GeometryShaderMode

SMALL = ["--resolution", 16, "--frames", 3, "--size", "96x64"]


def rows(name):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_capture_writes_its_files_and_prints_the_speed_up(command):
    status, out, _ = command("capture", *SMALL, "--resolution", 24, "-o", "out")
    assert status == 0
    assert "speed-up" in out
    summary = json.loads(Path("out/summary.json").read_text())
    assert (summary["format"], summary["size"], len(summary["runs"])) == (1, [96, 64], 4)
    for run in summary["runs"]:
        side = run["shape"][0]
        assert run["triangles"] == len(mc.extract("cayley", resolution=side).faces)
        assert set(run["stage_ms"]) == {"evaluate", "build", "draw"}
        shape = f"{side}x{side}x{side}"
        mine = [
            r for r in rows("out/frames.csv") if (r["mode"], r["shape"]) == (run["mode"], shape)
        ]
        times = [float(row["frame_ms"]) for row in mine]
        assert len(times) == run["frames"] == 3
        assert run["frame_ms"]["median"] == pytest.approx(np.median(times), abs=1e-3)
        assert np.asarray(Image.open(f"out/{run['mode']}-{shape}.png")).std() > 15
    assert Image.open("out/frame-times.png").width > 1000


def test_captures_repeat_and_compare_with_a_baseline(command):
    command("capture", *SMALL, "-o", "a")
    earlier = json.loads(Path("a/summary.json").read_text())
    earlier["runs"][0]["frame_ms"]["median"] = 0.5
    Path("a/summary.json").write_text(json.dumps(earlier), encoding="utf-8-sig")
    _, out, _ = command("capture", *SMALL, "-o", "b", "--baseline", "a/summary.json")
    median = json.loads(Path("b/summary.json").read_text())["runs"][0]["frame_ms"]["median"]
    assert out.splitlines()[2].endswith(f" {2 * median:.2f}x")
    a, b = ([(row["time"], row["triangles"]) for row in rows(f"{n}/frames.csv")] for n in "ab")
    assert a == b


def test_a_capture_fails_if_the_modes_disagree(command, monkeypatch):
    monkeypatch.setattr(
        GeometryShaderMode, "_points", lambda *_: [{"vertices": 225, "instances": 7}]
    )
    status, _, err = command("capture", *SMALL, "-o", "out")
    assert status == 1
    assert "The modes disagree on frame 0" in err


def test_a_formula_stays_text_in_the_csv(command):
    assert command("capture", "-x + max(y, z)", *SMALL, "-o", "out")[0] == 0
    assert {row["source"] for row in rows("out/frames.csv")} == {"'-x + max(y, z)"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-o", "file/out"], "Cannot write file/out"),
        (["-o", "out", "--baseline", "file"], "not a capture's summary"),
        (["-o", "out", "--resolution", 100_000], "beyond the limits"),
        (["-o", "out", "--size", "99999x9"], "pixels a side"),
        (["-o", "out", "--gpu", 99], "GPU"),
    ],
)
def test_what_cannot_work_is_refused_before_the_run(command, monkeypatch, words, message):
    monkeypatch.delattr(folder, "time_modes")
    Path("file").write_text("[]")
    status, _, err = command("capture", *SMALL, *words)
    assert (status, len(err.splitlines())) == (1, 1)
    assert message in err
    assert not Path("out").exists()


def test_it_records_the_level_and_the_parameters_and_says_when_a_baselines_differ(command):
    scene = "uniform vec2 c; uniform bool b; float field(vec3 p) { return p.x - c.x; }"
    command("capture", scene, *SMALL, "--level", 0.25, "--param", "c=0.5,1", "-o", "a")
    for run in json.loads(Path("a/summary.json").read_text())["runs"]:
        assert (run["level"], run["params"]) == (0.25, {"c": [0.5, 1], "b": False})
    _, out, _ = command("capture", scene, *SMALL, "--level", 0.25, "--baseline", "a", "-o", "b")
    assert [line for line in out.splitlines() if "differed" in line] == [
        'The baseline\'s params differed: {"c": [0.5, 1.0], "b": false}.'
    ]


def test_the_draw_is_told_apart_into_making_and_rasterising(command, monkeypatch):
    clock, draw, triangles = [0.0], Surface.draw, len(mc.extract("cayley", resolution=16).faces)

    def costed(surface, *arguments):
        """A second for each triangle that is made, and a millisecond for each pixel."""
        ctx = surface.device.ctx
        ctx.fbo.clear()
        draw(surface, *arguments)
        pixels = np.frombuffer(ctx.fbo.read(), np.uint8).reshape(-1, 3).any(axis=1).sum()
        clock[0] += triangles + pixels / 1000

    def by_the_clock(_, work):
        begun = clock[0]
        work()
        taken = 1000 * (clock[0] - begun)
        return lambda: taken

    monkeypatch.setattr(Surface, "draw", costed)
    monkeypatch.setattr(Timers, "time", by_the_clock)
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: clock[0]))
    assert "+ raster" in command("capture", *SMALL, "--frames", 1, "-o", "out")[1]
    runs = json.loads(Path("out/summary.json").read_text())["runs"]
    for run, row in zip(runs, rows("out/frames.csv"), strict=True):
        covered = np.asarray(Image.open(f"out/{run['mode']}-16x16x16.png"))[..., :3].any(axis=2)
        expected = {"make_triangles": 1000 * run["triangles"], "rasterise": covered.sum()}
        assert covered.sum() > 200
        assert run["draw_ms"] == pytest.approx(expected, abs=0.01)
        assert float(row["rasterise_ms"]) == pytest.approx(covered.sum(), abs=0.01)


def test_several_resolutions_make_a_line_for_each_mode(command, monkeypatch):
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: figures.append(f) or save(f, *a, **k))
    command("capture", *SMALL, "--resolution", 24, "--resolution", 8, "-o", "out")
    runs = json.loads(Path("out/summary.json").read_text())["runs"]
    lines = {line.get_label(): line.get_xydata() for line in figures[0].axes[0].lines}
    assert list(lines) == ["histopyramid", "geometry-shader"]
    for mode, points in lines.items():
        own = [(run["shape"][0], run["frame_ms"]["median"]) for run in runs if run["mode"] == mode]
        np.testing.assert_allclose(points, sorted(own))


@pytest.mark.parametrize("options", [[], ["--lipschitz", 1]])
def test_it_reports_the_share_of_cells_that_hold_surface(command, options):
    """The plane crosses one of the 15 layers of cells."""
    out = command("capture", "y - 0.01", *SMALL, *options, "-o", "out")[1]
    runs = json.loads(Path("out/summary.json").read_text())["runs"]
    assert [run["surface_cell_share"] for run in runs] == pytest.approx([1 / 15] * 2, rel=1e-5)
    assert out.count(" 6.67% ") == 2


@pytest.fixture
def as_a_gpu(monkeypatch):
    """Gives the list of what `capture` does from here on. Each stage takes the GPU 2 ms."""
    events, real = [], Timers.time

    def time(timers, work):
        events.append("stage")
        read = real(timers, work)
        return lambda: (events.append("wait"), read(), 2.0)[-1]

    monkeypatch.setattr(Capabilities, "software", False)
    monkeypatch.setattr(Timers, "time", time)
    monkeypatch.setattr(moderngl.Context, "finish", lambda _: events.append("finish"))
    return events


@pytest.mark.parametrize(("host_ms", "frame_ms", "share"), [(1.5, 6, 0.25), (10, 10, 1)])
def test_a_gpu_is_timed_by_queries_with_no_wait_between_the_stages(
    command, as_a_gpu, monkeypatch, host_ms, frame_ms, share
):
    ticks = itertools.count(step=host_ms / 1000)
    monkeypatch.setattr(timing, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    status, out, _ = command("capture", *SMALL, "--mode", "histopyramid", "-o", "out")
    frame = [*["stage"] * 3, *["wait"] * 3, "stage", "wait"]  # and then its second draw
    assert (status, as_a_gpu) == (0, [*frame * (3 + timing.WARM_UP), "finish"])
    summary = json.loads(Path("out/summary.json").read_text())
    [run] = summary["runs"]
    assert summary["timer"] == "queries"
    assert run["stage_ms"] == {"evaluate": 2, "build": 2, "draw": 2}
    found = (run["host_ms"], run["frame_ms"]["median"], run["host_share"])
    assert found == pytest.approx((host_ms, frame_ms, share))
    assert float(rows("out/frames.csv")[0]["host_ms"]) == host_ms
    assert f" {share:.0%} " in out


def test_it_says_when_a_baseline_was_timed_by_the_clock(command, as_a_gpu):
    released = Path(__file__).parents[1] / "release" / "99cef3b" / "capture"
    out = command("capture", *SMALL, "--baseline", released, "-o", "out")[1]
    assert "The baseline's timer was different" in out
