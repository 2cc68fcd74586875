"""The manual's examples run, and the pages, files and flags that it names exist."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import mcubes_gpu as mc

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
TUTORIAL = DOCS / "tutorial.md"
MANUAL = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
USER_PAGES = [page for page in MANUAL if page.name != "design.md"]
ALL_PAGES = sorted({*MANUAL, *ROOT.glob("*.md")})
FENCED = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
NUMBER = re.compile(r"(?<![\w.])-?\d[\d,]*(?:\.\d+)?")


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return [code for found, code in FENCED.findall(text_of(page)) if found == language]


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.mark.slow
@for_each([page for page in MANUAL if page != TUTORIAL and blocks(page, "python")])
def test_the_python_examples_run(page, tmp_path):
    if "import torch" in (script := "\n".join(blocks(page, "python"))):
        pytest.importorskip("torch")
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.slow
@for_each([DOCS / "commands.md", DOCS / "pictures.md"])
def test_the_command_examples_run(command, page):
    lines = "".join(blocks(page, "sh")).splitlines()
    assert lines
    for line in lines:
        status, _, errors = command(*shlex.split(line, comments=True)[1:])
        assert status == 0, errors


@pytest.mark.slow
@pytest.mark.one_driver
def test_the_five_figures_are_what_their_commands_give(command, volumes, tmp_path):
    subprocess.run([sys.executable, DOCS / "sample_data.py"], check=True)
    (tmp_path / "stent.nrrd").symlink_to(volumes / "stent.nrrd")
    lines = "".join(blocks(DOCS / "figures.md", "sh")).splitlines()
    assert len(lines) == 5
    for line in lines:
        run_line(command, line)
        made = np.asarray(Image.open(name := line.split()[-1]), float)
        shown = np.asarray(Image.open(DOCS / "pictures" / f"figure-{name}"), float)
        assert np.abs(made - shown).mean() < 2, name


def test_the_example_scene_is_a_solid(tmp_path):
    (tmp_path / "ring.glsl").write_text(blocks(DOCS / "sources.md", "glsl")[0])
    assert mc.extract(tmp_path / "ring.glsl", resolution=32).is_watertight


def test_the_tutorial_leads_to_a_watertight_mesh_and_the_figures_that_it_shows(command, capsys):
    printed = ""
    for language, code in FENCED.findall(text_of(TUTORIAL)):
        if language == "python":
            exec(code, {})
            printed = capsys.readouterr().out
        elif language == "sh":
            printed = "".join(run_line(command, line) for line in code.splitlines())
        else:
            assert_lines_appear(code, printed)

    runs = json.loads(Path("timings/summary.json").read_text())["runs"]
    assert [run["mode"] for run in runs] == ["histopyramid", "geometry-shader"]
    assert Path("timings/frame-times.png").exists()

    assert not trimesh.load_mesh("open.stl").is_watertight
    closed, bone = trimesh.load_mesh("closed.stl"), trimesh.load_mesh("bone.3mf")
    assert closed.is_watertight and closed.body_count > 1
    assert bone.is_watertight and bone.body_count == 1
    assert bone.volume == pytest.approx(closed.volume, rel=0.01)

    for name in ("rough.png", "figure.png"):
        made = np.asarray(Image.open(name), float)
        shown = np.asarray(Image.open(DOCS / "pictures" / f"tutorial-{name}"), float)
        assert np.abs(made - shown).mean() < 2, name


def run_line(command, line):
    """Return what a command prints. With no display, `view` gets as far as opening its window."""
    program, *words = shlex.split(line)
    if program == "pip":
        return ""
    assert program == "mcubes-gpu"
    status, printed, errors = command(*words)
    if words[0] == "view":
        assert status == 1 and "display" in errors, errors
    else:
        assert (status, errors) == (0, ""), line
    return printed


def assert_lines_appear(expected, printed):
    """Compare the words exactly and the numbers to 1%, because drivers round differently."""

    def words(line):
        return tuple(NUMBER.sub("#", line).split())

    def numbers(line):
        return [float(number.replace(",", "")) for number in NUMBER.findall(line)]

    found = {words(line): numbers(line) for line in printed.splitlines()}
    for line in expected.splitlines():
        assert found.get(words(line)) == pytest.approx(numbers(line), rel=0.01), printed


@for_each(ALL_PAGES)
def test_links_lead_to_files_and_headings_that_exist(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def prose_of(page):
    return FENCED.sub("", text_of(page))


def anchors_of(page):
    """Return the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@for_each(USER_PAGES)
def test_the_modules_and_scripts_that_a_page_names_exist(page):
    modules = re.findall(r"\b(?:mcubes_gpu|tests)(?:\.\w+)+", text_of(page))
    files = re.findall(r"\b(?:mcubes_gpu|tests|docs)/[\w/]+(?=\.py\b)", text_of(page))
    paths = [ROOT / name.replace(".", "/") for name in modules + files]
    assert [path for path in paths if not (path.is_dir() or path.with_suffix(".py").exists())] == []


def test_the_flags_that_the_manual_names_exist(command):
    flag = re.compile(r"(?<![\w-])--[a-z][a-z-]*")
    names = ("view", "export", "render", "capture", "info")
    offered = {one for name in names for one in flag.findall(command(name, "--help")[1])}
    for page in USER_PAGES:
        ours = re.sub(r"(?m)^(dask|pip|pytest) .*", "", text_of(page))
        assert set(flag.findall(ours)) - offered == set(), page.name
