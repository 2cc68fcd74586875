"""Telling which axes of a labelled array are x, y and z, and which are time and channels."""

import json
import re
from collections.abc import Sequence

import numpy as np

from mcubes_gpu.core import dimensions, warn
from mcubes_gpu.formats.units import METRES, unit_named
from mcubes_gpu.formats.volumes.options import ReadOptions

from .record import Labelled

# The names that a role has in common programs, as `_words` gives them.
_NAMES = {
    "x": r"k?x[cfghstuvx]?|x1|i|n?lon(g|gitude)?|rlon|east(ing)?|west_east|xi|col(umn)?s?",
    "y": r"k?y[cfghstuvy]?|x2|j|n?lat(itude)?|rlat|north(ing)?|south_north|eta|rows?",
    "z": r"k?z[cfghilstuwz]?|x3|k|depth[tuvw]?|[pn]?lev(els?)?|height|alt(itude)?|elevation"
    r"|pressure|isobaric\w*|bottom_top|s_(rho|w)|sigma|layers?|slices?|planes?",
    "t": r"t|times?|timepoints?|frames?|steps?",
    "c": r"c|ch|channels?|bands?|components?|rgba?",
}
_OF_AN_IMAGE = {"width": "x", "w": "x", "height": "y", "h": "y", "d": "z"}
_BY_CF_UNITS = {"x": r"degrees?_?e(ast)?", "y": r"degrees?_?n(orth)?", "t": r"\w+ since .*"}
_LISTS_OF_NAMES = (
    "axes",
    "axistags",
    "axis_names",
    "axisLabels",
    "dimension_names",
    "_ARRAY_DIMENSIONS",
)
_PLACEHOLDER = re.compile(r"((phony_)?(dim|axis)_?\d+)?")


def with_tagged_dims(array: Labelled) -> Labelled:
    """Name the axes from ilastik's `axistags`, or a list of names, if they have none."""
    if any(array.dims):
        return array
    given = [[str(tag.get("key", "")) for tag in axis_tags(array)]]
    given += [_names_in(array, name) for name in _LISTS_OF_NAMES]
    return array._replace(
        dims=next((one for one in given if len(one) == len(array.dims)), array.dims)
    )


def _names_in(array: Labelled, attribute: str) -> list[str]:
    """Read a list of names, or a text such as "zyx" or "z:y:x"."""
    if text := array.text(attribute):
        return re.split(r"[\s,:]+", text) if re.search(r"[\s,:]", text) else [*text]
    listed = np.ravel(array.attributes.get(attribute, ())).tolist()
    texts = [name.decode(errors="replace") if isinstance(name, bytes) else name for name in listed]
    return texts if all(isinstance(name, str) for name in texts) else []


def axis_tags(array: Labelled) -> list[dict[str, object]]:
    is_json = (text := array.text("axistags")).startswith("{")
    tags: list[dict[str, object]] = json.loads(text)["axes"] if is_json else []
    return tags


def coordinate_of(array: Labelled, axis: int) -> Labelled | None:
    """Return an axis's coordinates: its own, or if those only count, any that are x, y or z."""
    dim = array.dims[axis]
    along = [one for one in array.coordinates if list(one.dims) == [dim]]
    own = next((one for one in along if one.name == dim), None)
    other = next((one for one in along if one is not own and spatial_role(one)), None)
    return other if own is None or (other is not None and only_counts(own)) else own


def spatial_role(coordinate: Labelled) -> str | None:
    return role if (role := _role(coordinate.name, coordinate)[1]) in ("x", "y", "z") else None


def only_counts(coordinate: Labelled) -> bool:
    """Say whether coordinates only number the layers, from 0 or 1, with no unit of length."""
    values = np.asarray(coordinate.array[...])
    if values.dtype.kind not in "iuf" or unit_named(coordinate.text("units")) in METRES:
        return False
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def named_roles(array: Labelled) -> list[str]:
    """Return x, y, z, t, c or nothing for each axis. Of two with one role, the surer keeps it."""
    found = [_role(dim, coordinate_of(array, axis)) for axis, dim in enumerate(array.dims)]
    names = [dim.lower() for dim in array.dims]
    if {"width", "height"} <= {*names} or {"w", "h"} <= {*names}:  # then height is not z
        found = [
            (1, _OF_AN_IMAGE[name]) if name in _OF_AN_IMAGE else one
            for name, one in zip(names, found, strict=True)
        ]
    roles = [""] * len(found)
    for axis in sorted(range(len(found)), key=lambda at: (array.array.shape[at] < 2, found[at][0])):
        roles[axis] = "" if found[axis][1] in roles else found[axis][1]
    return roles


def spatial_axes(array: Labelled, roles: Sequence[str], options: ReadOptions) -> list[int]:
    """Return the three axes of space. Of four with no names, the first is usually time."""
    shape = array.array.shape
    named = [axis for axis, role in enumerate(roles) if role in ("x", "y", "z")]
    free, wanted = [axis for axis, role in enumerate(roles) if not role], 3 - len(named)
    for single in [axis for axis in free if shape[axis] == 1][: max(len(free) - wanted, 0)]:
        free.remove(single)
    if wanted and len(free) == wanted + 1:
        free.pop(-1 if shape[free[-1]] <= 4 < shape[free[0]] else 0)
    if wanted == 0 or len(free) == wanted:
        return sorted(named + free[:wanted])
    long = [axis for axis, count in enumerate(shape) if count > 1]
    if options.axes is not None and len(long) == 3:
        return long
    if not any(roles) or len(free) > wanted:
        raise ValueError(
            f"its shape is {dimensions(shape)}, and it does not say which three axes are space"
        )
    advice = ". To take them for x, y and z all the same, give --axes" if len(long) == 3 else ""
    raise ValueError(
        f"its axes are {', '.join(dim or 'unnamed' for dim in array.dims)}, so it is "
        f"{len(named) + len(free)}D in space, and a volume has x, y and z{advice}"
    )


def axis_order(array: Labelled, spatial: Sequence[int], roles: Sequence[str]) -> str:
    """Return which of x, y and z each spatial axis is. Unknown ones follow the others' order."""
    known = [roles[axis] for axis in spatial]
    is_reversed = known[0] == "z" or known[2] == "x"
    is_reversed |= not any(known) and "element_size_um" in array.attributes
    missing = [name for name in ("zyx" if is_reversed else "xyz") if name not in known]
    names = [array.dims[axis] for axis in spatial if not roles[axis]]
    rest = iter(missing)
    order = "".join(role or next(rest) for role in known)
    if len(missing) > 1 and not all(map(_PLACEHOLDER.fullmatch, names)):
        warn(
            f"The axes {', '.join(name or 'unnamed' for name in names)} of {array.name} are taken "
            f"for {', '.join(missing)}, as their names do not say. If that is wrong, give --axes."
        )
    return order


def _role(dim: str, coordinate: Labelled | None) -> tuple[int, str]:
    """Return an axis's role, after a number that is lower the surer that role is."""
    if coordinate is None:
        coordinate = Labelled(dim, None, [dim], {})
    if (stated := coordinate.text("axis").lower()) in ("x", "y", "z", "t"):
        return 0, stated
    for name in (coordinate.name, dim):
        if name.lower() in _NAMES:
            return 1, name.lower()
    for role, pattern in _BY_CF_UNITS.items():
        if re.fullmatch(pattern, coordinate.text("units"), re.IGNORECASE):
            return 2, role
    if coordinate.text("positive").lower() in ("up", "down"):
        return 2, "z"
    if coordinate.array is not None and np.dtype(coordinate.array.dtype).kind in "Mm":
        return 2, "t"
    words = [*_words(coordinate.name), *_words(dim), *_words(coordinate.text("standard_name"))]
    matches = (role for word in words for role in _NAMES if re.fullmatch(_NAMES[role], word))
    return 3, next(matches, "")


def _words(name: str) -> list[str]:
    """List a name and its parts, so that `x_rho`, `dim_x`, `nx` and `xPos` all give x."""
    trimmings = r"^n(?=[xyzt]$)|dim(ension)?|axis|coord\w*|pos(ition)?s?$|index|grid|_stag$|\d+$"
    whole = re.sub(trimmings, "", name.lower()).strip("_ ")
    return [name.lower(), whole, *re.split(r"[\W_]+", whole)]
