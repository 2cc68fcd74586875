"""A name stays as it was written, wherever it goes."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.core import printable
from tests.oracle import dot

NAMES = ["left\u00a0kidney", "左\u3000腎", "rib\u202f1", "rib\u00a0#2", "کلیه\u200cها"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "line",
    ["1 {} 255 0 0 255", "1\t{}\t255\t0\t0", '1 255 0 0 1 1 1 "{}"', "LabelValue,Name\n1,{}"],
)
def test_a_colour_table_keeps_a_names_own_spaces(name, line):
    Path("names.txt").write_text(line.format(name), encoding="utf-8")
    mesh = mc.extract_labels(dot(), names="names.txt")[1]
    assert mesh.name == name
    assert mesh.color == (1, 0, 0) or "Name" in line


def test_other_spaces_may_still_separate_a_colour_tables_columns():
    Path("names.txt").write_text("1 liver 255 0 0 255".replace(" ", "\u00a0"), encoding="utf-8")
    assert mc.extract_labels(dot(), names="names.txt")[1].name == "liver"


@pytest.mark.parametrize("name", NAMES[:2])
def test_files_and_messages_keep_a_names_own_spaces(command, name):
    np.save("a.npy", dot())
    Path("names.txt").write_text(f"1 {name} 255 0 0 255", encoding="utf-8")
    for output in ("a.obj", "a.3mf", "a.glb"):
        words = ["--all-labels", "--names", "names.txt", "--table", "a.csv", "-o", output]
        assert command("export", "a.npy", *words)[0] == 0
    assert name.encode() in Path("a.obj").read_bytes()
    assert name.encode() in Path("a.csv").read_bytes()
    assert name.encode() in zipfile.ZipFile("a.3mf").read("3D/3dmodel.model")
    assert json.dumps(name).encode() in Path("a.glb").read_bytes()
    np.savez("b.npz", **{name: dot(), "other": dot()})
    assert name in command("export", "b.npz", "-o", "a.ply")[2]
    assert name in command("info", "b.npz", "--series", name)[1]


def test_what_could_upset_a_terminal_or_a_file_is_replaced():
    assert printable("a\x1b\n\x9b\u2028\u202e\udc80\uffffb") == "a???????b"
