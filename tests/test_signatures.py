"""The public functions and the flags spell the same options, and none is dropped on the way."""

import inspect

import pytest

import mcubes_gpu as mc
from mcubes_gpu.flags.table import ROWS
from mcubes_gpu.meshing.request import Request

EXTRACT = dict(inspect.signature(mc.extract).parameters)
del EXTRACT["source"]
# What each takes that `extract` does not, and what it leaves out.
OTHERS = [
    (mc.Isosurface, {"source", "ctx"}, {"brick"}),
    (mc.view, {"source", "mode", "spheres", "slices", "window", "atoms", "legend"}, {"brick"}),
    (mc.distributed.extract, {"array", "client"}, set()),
]
PICTURES = "size camera transparent background up orthographic scale_bar box clip shading spheres"
PICTURES += " animate frames fps duration surfaces lobes color_by colormap limits"
PICTURES += " slices window atoms legend color_channel threshold bar_title"
UNUSUAL = {"resolution": 9, "bounds": (0, 1), "time": 2, "params": {"a": 1}, "inside": "above"}
UNUSUAL |= {"level": 3, "closed": True, "label": 4, "blur": 5, "smooth": 6, "brick": 7}
UNUSUAL |= {"lipschitz": 8, "topology": "trilinear", "sharp": True}


@pytest.mark.parametrize(("function", "own", "lacking"), OTHERS)
def test_shared_arguments_have_one_type_one_default_and_one_kind(function, own, lacking):
    theirs = inspect.signature(function).parameters
    shared = {name: one for name, one in theirs.items() if name not in own}
    assert shared == {name: one for name, one in EXTRACT.items() if name not in lacking}


def test_render_takes_extracts_arguments_by_name_and_its_own_are_flags():
    theirs = dict(inspect.signature(mc.render).parameters)
    flags = {flag.dest for flag in ROWS if "render" in flag.commands}
    assert set(PICTURES.split()) <= flags
    for own in ("what", "path", *PICTURES.split()):
        del theirs[own]
    by_name = {n: one.replace(kind=one.KEYWORD_ONLY) for n, one in EXTRACT.items() if n != "brick"}
    assert theirs == by_name


def test_labels_take_extracts_arguments_but_are_closed():
    theirs = dict(inspect.signature(mc.extract_labels).parameters)
    for own in ("source", "labels", "names", "shared_walls"):
        del theirs[own]
    assert theirs.pop("closed") == EXTRACT["closed"].replace(default=True)
    assert theirs == {name: EXTRACT[name] for name in theirs}


class Reached(Exception):
    pass


@pytest.mark.parametrize("function", [mc.extract, mc.render, *(one[0] for one in OTHERS)])
@pytest.mark.parametrize("name", EXTRACT)
def test_every_argument_reaches_the_options(monkeypatch, function, name):
    def stop(given, options, ctx=None):
        raise Reached(options.given() | ({"brick": options.brick} if options.brick else {}))

    monkeypatch.setattr(Request, "read", stop)
    is_taken = name in inspect.signature(function).parameters
    with pytest.raises(Reached if is_taken else TypeError) as caught:
        function("sphere", **{name: UNUSUAL[name]})
    assert not is_taken or caught.value.args[0] == {name: UNUSUAL[name]}


@pytest.mark.parametrize("name", EXTRACT)
def test_every_argument_is_a_flag_with_its_default(name):
    (flag,) = (flag for flag in ROWS if flag.dest == name and "export" in flag.commands)
    assert (flag.settings.get("default") or None) == (EXTRACT[name].default or None)


def test_every_argument_of_load_is_a_flag_of_every_command():
    for name in list(inspect.signature(mc.Volume.load).parameters)[1:]:
        (flag,) = (flag for flag in ROWS if flag.dest == name)
        assert set(flag.commands) == {"view", "capture", "render", "export", "info"}
