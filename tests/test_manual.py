"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import mcubes_gpu as mc

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_python_examples_run(page, tmp_path):
    script = "\n".join(blocks(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.parametrize("page", ["commands.md", "pictures.md"])
def test_the_command_examples_run(command, page):
    lines = "".join(blocks(ROOT / "docs" / page, "sh")).splitlines()
    assert lines
    for line in lines:
        status, _, errors = command(*shlex.split(line, comments=True)[1:])
        assert status == 0, errors


def test_the_example_scene_is_a_solid(tmp_path):
    (tmp_path / "ring.glsl").write_text(blocks(ROOT / "docs" / "sources.md", "glsl")[0])
    assert mc.extract(tmp_path / "ring.glsl", resolution=32).is_watertight


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
