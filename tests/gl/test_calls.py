"""A GPU is asked seldom, so that it never waits for Python. All the jobs are at 512³."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.drivers import hardware, instant

pytestmark = pytest.mark.slow

LIMITS = {
    "animated frame": {"dispatches": 16, "barriers": 16, "draws": 2, "flushes": 1, "waits": 0},
    "still frame": {"dispatches": 0, "barriers": 0, "draws": 2, "flushes": 0, "waits": 0},
    "frame at a new level": {"draws": 2, "flushes": 1, "waits": 0},
    "new level to buffers": {"dispatches": 22, "waits": 2},
    "array to mesh": {"dispatches": 24, "waits": 6},
    "odd Fortran array to mesh": {"uploads": 32, "waits": 6},
}


@pytest.fixture(scope="module")
def counts(device):
    if "Mesa" not in device.capabilities.version:
        pytest.skip("only Mesa can pose as other drivers")

    def count(jobs, driver):
        words, root = [sys.executable, "-m", "tests.drivers.calls", jobs], Path(__file__).parents[2]
        return json.loads(subprocess.check_output(words, env=os.environ | driver(), cwd=root))

    return count("frames", instant) | count("meshes", hardware)


@pytest.mark.parametrize("job", LIMITS)
def test_a_job_takes_few_calls(counts, job):
    assert not {
        kind: counts[job][kind] for kind, most in LIMITS[job].items() if counts[job][kind] > most
    }


def test_every_kind_of_call_is_counted(counts):
    assert all(any(job[kind] for job in counts.values()) for kind in counts["still frame"])
