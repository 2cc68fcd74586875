"""Telling which axes of a labelled array are x, y and z, and which are time and channels."""

import json
import re
from collections.abc import Sequence

import numpy as np

from mcubes_gpu.core import dimensions, warn
from mcubes_gpu.formats.volumes.options import ReadOptions

from .record import Labelled

# The names that a role has in common programs, as `_words` gives them.
_NAMES = {
    "x": r"x[cfghtuv]?|i|n?lon(g|gitude)?|rlon|east(ing)?|west_east|xi|col(umn)?s?",
    "y": r"y[cfghtuv]?|j|n?lat(itude)?|rlat|north(ing)?|south_north|eta|rows?",
    "z": r"z[cfghiltuw]?|k|depth[tuvw]?|[pn]?lev(els?)?|height|alt(itude)?|elevation|pressure"
    r"|isobaric\w*|bottom_top|s_(rho|w)|sigma|layers?|slices?|planes?",
    "t": r"t|times?|timepoints?|frames?|steps?",
    "c": r"c|ch|channels?|bands?|components?|rgba?",
}
_BY_CF_UNITS = {"x": r"degrees?_?e(ast)?", "y": r"degrees?_?n(orth)?", "t": r"\w+ since .*"}
_PLACEHOLDER = re.compile(r"((phony_)?(dim|axis)_?\d+)?")


def with_tagged_dims(array: Labelled) -> Labelled:
    """Name the axes from ilastik's `axistags`, or an `axes` attribute, if they have no names."""
    given = array.attributes.get("axes", ())
    names = [*array.text("axes")] if isinstance(given, str | bytes) else list(given)
    names = [str(tag["key"]) for tag in axis_tags(array)] or names
    if any(array.dims) or len(names) != len(array.dims):
        return array
    texts = [name.decode() if isinstance(name, bytes) else name for name in names]
    return array._replace(dims=texts) if all(isinstance(one, str) for one in texts) else array


def axis_tags(array: Labelled) -> list[dict[str, object]]:
    tags: list[dict[str, object]] = json.loads(array.text("axistags") or '{"axes": []}')["axes"]
    return tags


def coordinate_of(array: Labelled, axis: int) -> Labelled | None:
    """Return an axis's coordinates: those with its name, or else any that are x, y or z."""
    dim = array.dims[axis]
    along = [one for one in array.coordinates if list(one.dims) == [dim]]
    spatial = [one for one in along if _role(one.name, one)[1] in ("x", "y", "z")]
    own = [one for one in along if one.name == dim]
    return next(iter(own or spatial), None)


def named_roles(array: Labelled) -> list[str]:
    """Return x, y, z, t, c or nothing for each axis. Of two with one role, the surer keeps it."""
    found = [_role(dim, coordinate_of(array, axis)) for axis, dim in enumerate(array.dims)]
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
    """List a name and its parts, so that `x_rho`, `dim_x`, `nx` and `XDim` all give x."""
    whole = re.sub(r"^n(?=[xyzt]$)|dim(?!ension)|_stag$|\d+$", "", name.lower()).strip("_ ")
    return [whole, *re.split(r"[\W_]+", whole)]
