"""Reading a GLSL scene, from a file or a string."""

import re
from dataclasses import replace
from pathlib import Path

from mcubes_gpu.core import SCENES, SHADERS, InputError, warn
from mcubes_gpu.fields import shadertoy
from mcubes_gpu.fields.annotations import LIKE_AN_ANNOTATION, annotation_numbers
from mcubes_gpu.fields.conditions import Live, walk
from mcubes_gpu.fields.constants import PRECISION
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.fields.parameters import SOURCE, Parameter
from mcubes_gpu.fields.prototypes import bodiless_functions, is_needed
from mcubes_gpu.fields.uniforms import annotation_evaluator, read_parameters
from mcubes_gpu.geometry import Bounds, bounding_corners
from mcubes_gpu.geometry.grid import DEFAULT_BOUNDS
from mcubes_gpu.gl import Code

_SUPPLIED = re.compile(rf"^\s*#\s*version\b.*|\buniform\s+{PRECISION}float\s+time\s*(=[^;,]*)?;")
_FIELD = re.compile(r"\bfloat\s+field\s*\(\s*(?:\w+\s+)*vec3\s+\w+\s*\)\s*[^\s;]")
_COLOR = re.compile(rf"\bvec3\s+color\s*\(\s*(?:(?:const|in)\s+)*{PRECISION}vec3\s+\w+\s*\)\s*\{{")
_TIME = re.compile(r"\btime\b")
_LIKE_GLSL = [re.compile(r"[;{]|#\s*define\b"), re.compile(r"\b(?:vec3|field|map|mainImage)\b")]
_INCLUDED = [SHADERS / "include"]
_MAX_BYTES = 1 << 20
_UNNAMED = "scene"


def is_glsl(text: str) -> bool:
    return all(sign.search(text) for sign in _LIKE_GLSL)


def read_scene(path: Path) -> GlslField:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is larger than 1 MB, the most that a scene may be.")
    name = path.stem if path.parent == SCENES else path.name
    return _field_of(Code.read(path, _INCLUDED), str(path), name)


def parse_scene(text: str) -> GlslField:
    if len(text) > _MAX_BYTES:
        raise InputError("This GLSL is larger than 1 MB, the most that a scene may be.")
    return _field_of(Code.including(text, _UNNAMED, _INCLUDED), _UNNAMED, _UNNAMED)


def _field_of(written: Code, file: str, name: str) -> GlslField:
    code = Code(tuple(line._replace(text=_SUPPLIED.sub("", line.text)) for line in written.lines))
    if "\0" in code.text:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.")
    lines = list(walk(code))
    if _FIELD.search(code.text) and not shadertoy.needs_its_inputs(code):
        parameters = read_parameters(name, lines)
        uniforms, animated = {one: one for one in parameters}, bool(_TIME.search(code.text))
        field = GlslField(name, code, parameters, uniforms, animated, has_colors=_has_colors(lines))
    else:
        field = shadertoy.adapt(code, file, name)
    files = dict.fromkeys(line.file for line in code.lines if line.file != _UNNAMED)
    functions = bodiless_functions(field.code)
    needed = (function for function in functions if is_needed(function, field.code))
    field.parameters.update(dict.fromkeys(needed, Parameter(kind=SOURCE)))
    bounds = _bounds(file, lines)
    return replace(field, bounds=bounds, files=tuple(map(Path, files)), functions=functions)


def _has_colors(lines: list[Live]) -> bool:
    """A Shadertoy shader that has been given a `field` may still use the name for its own ends."""
    text = "\n".join(one.line.text for one in lines if one.truth)
    return bool(_COLOR.search(text)) and not re.search(r"\bmainImage\b", text)


def _bounds(own_file: str, lines: list[Live]) -> Bounds:
    found = list[Bounds]()
    for here in (one for one in lines if one.truth is not False):
        _, file, number, written = here.line
        if "bounds" not in (comment := written.lstrip()).lower():
            continue
        is_own, value_of = file == own_file, annotation_evaluator(lines, here)
        if is_own and (ends := annotation_numbers(comment, "bounds", value_of)) is not None:
            found.append((ends[:3], ends[3:]) if len(ends) == 6 else ends)
            if found[-1] != found[0]:
                warn(f"{file}:{number}: these bounds are ignored, as others come before them.")
            elif not _are_bounds(found[0]):
                raise InputError(
                    f"{file}:{number}: write bounds as // bounds LOW HIGH, or as the low corner's "
                    f"three numbers and then the high corner's, each within 1e37 of 0."
                )
        elif LIKE_AN_ANNOTATION["bounds"].search(comment) and (is_own or not found):
            advice = f"Write // bounds LOW HIGH on a line of its own in {Path(own_file).name}."
            warn(f"{file}:{number}: these bounds are ignored. {advice}")
    return found[0] if found else DEFAULT_BOUNDS


def _are_bounds(bounds: Bounds) -> bool:
    try:
        bounding_corners(bounds)
    except InputError:
        return False
    return True
