import shlex

import pytest

from mcubes_gpu.cli.parsing import _Parser
from mcubes_gpu.flags import add_flags, join_numbers, spell, surface_options, surface_style

SURFACE = (
    "--level -0.25 --resolution 8,9,10 --bounds -1.0,-2.0,-3.0,1.0,2.0,3.0 --time 1.5 "
    "--param a=1.0 --param b=-2.5 --inside above --closed --radius 0.5 --blur 1.5 --smooth 3"
)
READING = (
    "--timepoint 2 --series 'T1 w' --spacing 1.0,2.0,3.0 --shape 2,3,4 --dtype '>u2' --axes zyx"
)
PICTURE = "--mode indexed --camera 10,20,2,0.1,0,0 --shading flat --clip -y:0.4"


def parsed(command, line):
    parser = _Parser()
    add_flags(parser, command)
    return vars(parser.parse_args(join_numbers(shlex.split(line))))


@pytest.mark.parametrize(
    ("command", "line"),
    [
        ("view", f"{SURFACE} {READING} {PICTURE} --no-box --spheres"),
        ("view", "--paused --label 7 --mode geometry-shader"),
        ("render", f"{SURFACE} {PICTURE} --box"),
        ("export", f"--brick 64 {SURFACE} --largest {READING}"),
        ("export", ""),
    ],
)
def test_what_is_read_is_written_back_word_for_word(command, line):
    flags = parsed(command, line if command == "view" else f"-o a {line}")
    options = surface_options(flags)
    arguments = options.arguments() | {n: flags.get(n) for n in ("camera", "box", "paused")}
    if command != "export":
        arguments |= vars(surface_style(flags, options))
    assert list(spell(command, arguments)) == shlex.split(line)


def test_filters_go_in_the_tables_order_whatever_the_lines():
    options = surface_options(parsed("export", "-o a --largest --smooth 2"))
    assert [type(one).__name__ for one in options.filters] == ["Smooth", "Largest"]
    assert surface_options(parsed("export", "-o a --smooth 0")).filters == ()
