"""Command lines that were written for 99cef3b keep working. Add to this table; never edit a row."""

import argparse
import math
import shlex

import numpy as np
import pytest

from mcubes_gpu.cli import main

# Each flag's default, and words that it takes.
READING = {
    "--timepoint": (None, "0"),
    "--series": (None, "1"),
    "--spacing": (None, "1 2 3", "0.5", "1,2,3"),
    "--shape": (None, "2x3x4", "2 3 4"),
    "--dtype": (None, "'>u2'"),
    "--axes": (None, "zyx"),
}
SURFACE = {
    "--level": (None, "-1e-3", "300"),
    "--resolution": (None, "8", "8x9x10", "8 9 10"),
    "--bounds": (None, "-1 1", "-1 -2 -3 1 2 3", "-1,1"),
    "--time": (0.0, "-1.5"),
    "--param": ([], "twist=3"),
    "--inside": (None, "above", "below"),
    "--closed": (False, ""),
    "--label": (None, "7"),
    "--blur": (0.0, "0.5"),
    "--smooth": (0, "20"),
    "--radius": (None, "0.5"),
    **READING,
}
DRAWING = {
    "--mode": (None, "histopyramid", "geometry-shader", "indexed"),
    "--size": ("1280x720", "64x48", "64 48"),
}
PICTURE = {
    "--camera": (None, "-60,25", "-60 25 2", "0,0,1,0.1,0.2,0.3"),
    "--shading": ("smooth", "smooth", "flat", "wireframe"),
    "--clip": (None, "z", "x:0.4", "-y:1"),
    "--spheres": (False, ""),
    **DRAWING,
}
HEADLESS = {"-o": (None, "name"), "--output": (None, "name"), "--gpu": (None, "0")}
COMMANDS = {
    "view": {"--paused": (False, ""), "--box": (True, ""), "--no-box": (True, "")}
    | PICTURE
    | SURFACE,
    "render": {
        "--transparent": (False, ""),
        "--box": (False, ""),
        "--no-box": (False, ""),
        "--animate": ("turntable", "turntable", "time", "both"),
        "--frames": (None, "5"),
        "--fps": (25, "50"),
        "--duration": (math.tau, "1.5"),
    }
    | (HEADLESS | PICTURE | SURFACE),
    "capture": {"--frames": (60, "5"), "--baseline": (None, "summary.json")}
    | (HEADLESS | DRAWING | SURFACE),
    "export": {
        "--largest": (False, ""),
        "--points": (False, ""),
        "--all-labels": (False, ""),
        "--brick": (None, "64"),
        "--scheduler": (None, "tcp://127.0.0.1:8786"),
    }
    | (HEADLESS | SURFACE),
    "info": {"--gpu": (None, "0")} | READING,
}


class ParsedError(Exception):
    pass


@pytest.fixture
def parse(monkeypatch):
    """Gives the command's own parser and what it made of some words, and runs nothing."""
    real = argparse.ArgumentParser.parse_known_args

    def stop(parser, *given):
        found, unknown = real(parser, *given)
        assert not unknown
        raise ParsedError(parser, found)

    def run(line):
        with pytest.raises(ParsedError) as stopped:
            main(shlex.split(line))
        return stopped.value.args

    monkeypatch.setattr(argparse.ArgumentParser, "parse_known_args", stop)
    return run


@pytest.mark.parametrize("name", COMMANDS)
def test_every_released_flag_keeps_its_default_and_takes_its_words(parse, name):
    start = f"{name} -o first" if "-o" in COMMANDS[name] else name
    for flag, (default, *spellings) in COMMANDS[name].items():
        for words in spellings:
            parser, found = parse(f"{start} {flag} {words} gyroid")
            assert parser._option_string_actions[flag].default == default, flag
            assert found.source == "gyroid"


def test_the_viewer_and_cayley_are_what_nothing_means(parse):
    for line, name in [("", "view"), ("--paused", "view"), ("capture -o out", "capture")]:
        parser, found = parse(line)
        assert (parser.prog, found.source) == (f"mcubes-gpu {name}", "cayley")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (
            "export gyroid --level 0.1 --resolution 20x21x22 --bounds -1 0.5 --time 1 --closed "
            "--param thickness=0.3 --inside above --blur 0.5 --smooth 3 --largest --brick 12 "
            "-o a.obj",
            "8,320 triangles; area 14.67; volume 3.369",
        ),
        (
            "export a.bin --shape 4x5x6 --dtype '>u2' --spacing 1 2 3 --label 2 --points -o a.ply",
            "108 points; 3 x 8 x 15",
        ),
        (
            "export a.npz --series b --axes zyx --timepoint 0 --all-labels -o a.3mf",
            "680 triangles; 3 labels; 5 x 4 x 3; volume 21.10",
        ),
        (
            "export a.xyz --radius 0.6 --resolution 16 -o a.stl",
            "1,572 triangles; area 13.24; volume 2.588",
        ),
    ],
)
def test_released_flags_still_make_the_mesh_that_they_made(command, line, said):
    data = (np.arange(120) % 7 // 2).astype(">u2")
    data.tofile("a.bin")
    np.savez("a.npz", a=np.zeros((2, 2, 2)), b=data.reshape(4, 5, 6))
    np.savetxt("a.xyz", np.eye(3))
    status, out, errors = command(*shlex.split(line))
    assert status == 0, errors
    count, *others = said.split("; ")
    assert all(fact in out for fact in (f" {count}, ", *others)), out
