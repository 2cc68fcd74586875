import dataclasses
import gc
import os
import shutil

import hypothesis
import pytest

from mcubes_gpu.bricks import plan
from mcubes_gpu.cli import main
from mcubes_gpu.gl import headless, shared_device
from mcubes_gpu.gl.slabs import Pace
from tests.drivers import NOT_IN_4_1, WORKER_DEFAULTS
from tests.scans import VOLUMES

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
hypothesis.settings.load_profile("seeded")

_NO_VOLUMES = "the public volumes and their expected.json are absent"


def pytest_xdist_setupnodes():
    """Prepare the environment that the workers inherit. The user's own settings win."""
    os.environ.update(WORKER_DEFAULTS | os.environ)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every subprocess compiles the package


def pytest_collection_finish():
    """Spare every later garbage collection a walk through all the imported libraries."""
    gc.freeze()


def pytest_unconfigure():
    gc.unfreeze()  # or Triton's bindings list their objects as leaks


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call):
    """With NO_SKIPS set, as in CI, only the lack of the public volumes or of 4.3 excuses a test."""
    report = yield
    excuses = (_NO_VOLUMES, NOT_IN_4_1)
    if report.skipped and os.environ.get("NO_SKIPS") and str(call.excinfo.value) not in excuses:
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    """All but the window must work without one, and no test may open on a real desktop."""
    monkeypatch.delenv("DISPLAY", raising=False)


@pytest.fixture(scope="module")
def device():
    """A context that is current on the test's thread, as a caller's own would be."""
    with headless() as opened:
        yield opened


@pytest.fixture
def whole_slabs(monkeypatch):
    """However slowly a scene runs. docs/drivers.md says why a frame's test may want that."""
    monkeypatch.setattr(Pace, "slab_length", lambda _, limit, calls_each: limit)


@pytest.fixture
def cut_above(monkeypatch):
    """Have sources of more than so many bytes cut into the blocks in which they are read."""

    def cut(limit):
        for owner, name in ((plan, "CACHE_SIZES"), (shared_device(), "sizes")):
            sizes = dataclasses.replace(getattr(owner, name), whole_bytes=limit, brick_bytes=None)
            monkeypatch.setattr(owner, name, sizes)

    return cut


@pytest.fixture(scope="session")
def program():
    """Find a system program, or skip."""
    return lambda name: shutil.which(name) or pytest.skip(f"{name} is not installed")


@pytest.fixture
def volumes():
    return VOLUMES if (VOLUMES / "expected.json").exists() else pytest.skip(_NO_VOLUMES)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run the command line in an empty folder. Gives (exit status, stdout, stderr)."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as leaving:
            status = leaving.code
        return status, *capsys.readouterr()

    return run
