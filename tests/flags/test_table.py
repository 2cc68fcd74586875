import shlex
from argparse import Namespace

import pytest

from mcubes_gpu.cli.parsing import _Parser
from mcubes_gpu.flags.reading import add_flags, join_numbers, read_options, read_style
from mcubes_gpu.flags.writing import spell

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
    return parser.parse_args(join_numbers(shlex.split(line)), Namespace(source="sphere"))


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
    options = read_options(flags, flags.resolution)
    arguments = options.given() | {n: getattr(flags, n) for n in ("camera", "box", "paused")}
    arguments |= vars(read_style(flags, options)) | {"brick": options.brick}
    assert list(spell(command, arguments)) == shlex.split(line)


def test_filters_go_in_the_tables_order_whatever_the_lines():
    options = read_options(parsed("export", "-o a --largest --smooth 2"), None)
    assert [type(one).__name__ for one in options.filters.steps] == ["Smooth", "Largest"]
    assert read_options(parsed("export", "-o a --smooth 0"), None).filters.steps == ()


def test_every_field_of_the_options_is_set_by_the_flag_of_its_name():
    line = "-o a --all-labels --shared-walls --labels 3 --table a.csv --fill --min-volume 2"
    line += " --triangles 30 --tolerance 0.5 --colormap jet --limits 1 2 --crop 0 1 --unit mm"
    flags = parsed("export", f"{line} --lipschitz 3 --topology trilinear --sharp --channel c")
    given = read_options(flags, None).given()
    assert given.pop("reading") and given.pop("closed") and given.pop("labels") == (3,)
    assert len(given) == 14
    assert given == {name: getattr(flags, name) for name in given}
