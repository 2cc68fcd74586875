import csv
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mcubes_gpu as mc
from mcubes_gpu.capture import folder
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
