"""The hardware benchmark keeps its figures whatever its jobs do."""

import json
import os

import pytest

from tests.benchmarks import hardware
from tests.benchmarks.measure import SAYS

JOBS = f"""
import os, sys, time
print({SAYS!r} + '["before", 1.5]', flush=True)
{{"raises": lambda: 1 / 0, "crashes": lambda: os._exit(9), "hangs": lambda: time.sleep(99)}}.get(
    sys.argv[1], print
)()
"""


def test_it_goes_on_past_a_job_that_raises_crashes_or_hangs(device, tmp_path, monkeypatch, capsys):
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    seconds = {"hangs": 2, "raises": 60, "crashes": 60, "works": 60}
    with pytest.raises(SystemExit, match="failed: hangs, raises, crashes"):
        hardware.run(seconds, "jobs")
    [path] = tmp_path.glob("hardware-*.json")
    report, found = json.loads(path.read_text()), device.capabilities
    assert (report["card"], report["driver"]) == (found.renderer, found.version)
    assert report["figures"] == {job: {"before": 1.5} for job in seconds}
    assert "ZeroDivisionError" in report["failures"]["raises"]
    assert "| before | 1.5 |" in capsys.readouterr().out


def test_its_jobs_are_stopped_within_five_minutes():
    assert sum(hardware.JOBS.values()) < 290
