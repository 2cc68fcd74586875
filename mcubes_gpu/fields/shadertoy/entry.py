"""The generated call to a Shadertoy shader's `map`, whose signature varies between shaders."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mcubes_gpu.core import InputError, some_of, warn
from mcubes_gpu.fields.conditions import expand_macros
from mcubes_gpu.gl import Line

from .outline import VALUE_TYPE, Outline, text_of

_DEFINITION = re.compile(r"\b(\w+)\s+(\w+)\s*\(([^()]*)\)\s*\{")
_QUALIFIER = re.compile(r"\b(?:const|in|out|inout|highp|mediump|lowp)\b")
_NUMBERS = re.compile(r"float|vec[234]")
_DISTANCE_NAMES = (r"d|de|sdf?|dst|dist(ance)?", r"\w*dist(ance)?", r"t")  # likeliest first
_LIKE_A_DISTANCE = re.compile(r"(?i:^de$|^sd|sdf|dist(?!or)|scene|world|^map)|[a-z_](?:DE|Map)$")
_HELPER = re.compile(r"(?i)n?dot|len|v?max|v?min|lum|\w*(?:hash|rand|noise|fbm|voro)")
_COMPONENT_READ = re.compile(r"\bmap\s*\((?:[^()]|\([^()]*\))*\)\s*\.\s*(\w+)")
_TIME_NAME = re.compile(r"t|\w*time", re.IGNORECASE)


class _Argument(NamedTuple):
    kind: str
    name: str
    is_out: bool


class _Function(NamedTuple):
    kind: str
    name: str
    arguments: list[_Argument]
    line: Line


def entry_call(shader: Outline, file: str) -> Line:
    """Generate statements that return the distance at `mc_p`, numbered as the callee's line."""
    text = shader.code.text
    functions = sorted(_point_functions(text, shader), key=lambda one: len(one.arguments))
    named = {one.name: one for one in reversed(functions)}
    by_macros = [item for item in shader.items if item.kind in ("macro", "unknown")]
    mention = next((t for item in by_macros for t in item.tokens if t.text == "map"), None)
    has_map = "map" in named or mention is not None
    if "field" in named and (not has_map or len(re.findall(r"\bfield\s*\(", text)) == 1):
        return _call(named["field"], text)  # the user added it as the entry point
    if "map" in named:
        return _call(named["map"], text)
    if mention is not None:
        return shader.lines[mention.row].line._replace(text="return float(map(mc_p));")
    raise InputError(
        f"{file} does not define float field(vec3 p), or Shadertoy's map(vec3). "
        + _advice(functions, shader)
    )


def _advice(functions: list[_Function], shader: Outline) -> str:
    """Name the function that is most likely the distance, or say that there is none."""
    text = shader.code.text
    if re.search(r"\bmap\s*\(", text) and not any("map" in item.names for item in shader.items):
        return "It calls map, so if that is in a Common tab, paste the tab above the shader."
    lone = [
        one.name
        for one in functions
        if sum(not argument.is_out for argument in one.arguments) == 1
        and one.kind in ("float", "vec2", "vec4")
        and not _HELPER.match(one.name)
    ]
    bodies = [text_of(item.tokens) for item in shader.items if item.kind == "function"]
    marched = [name for name in lone if any(_marches(body, name) for body in bodies)]
    if likely := marched or [name for name in lone if _LIKE_A_DISTANCE.search(name)]:
        return f"If {likely[-1]} is its distance, add a line: #define map {likely[-1]}"
    return (
        "It seems to have no distance function, as in a shader that is 2D or that traces rays "
        "exactly. If it works out a distance to a 3D point, move that into float map(vec3 p)."
    )


def _marches(body: str, name: str) -> bool:
    """Return whether a loop adds a function's result to something, as it does to step a ray."""
    loop, call = "".join(re.split(r"\b(?:for|while)\b", body)[1:]), rf"\b{name}\s*\("
    results = [rf"\b{one}\b" for one in re.findall(rf"(\w+)\s*=[^;=]*{call}", loop)]
    return bool(re.search(rf"\+=[^;]*(?:{'|'.join([call, *results])})", loop))


def _point_functions(text: str, shader: Outline) -> Iterator[_Function]:
    for found in _DEFINITION.finditer(text):
        here = shader.lines[text.count("\n", 0, found.start(2))]
        kind, listed = (expand_macros(part, here.macros).strip() for part in (found[1], found[3]))
        arguments = [
            _Argument(words[0], "".join(words[1:]), bool(re.search(r"\bout\b", one)))
            for one in listed.split(",")
            if (words := _QUALIFIER.sub(" ", one).split())
        ]
        if any(one.kind == "vec3" and not one.is_out for one in arguments):
            yield _Function(kind, found[2], arguments, here.line)


def _call(function: _Function, text: str) -> Line:
    kind, name, arguments, line = function
    point = next(one for one in arguments if one.kind == "vec3" and not one.is_out)
    declarations, guessed = "", []
    for number, one in enumerate(arguments):
        has_zero = VALUE_TYPE.fullmatch(one.kind) and "[" not in one.name
        value = f" = {one.kind}(0)" if has_zero else ""
        if one is point:
            value = " = mc_p"
        elif one.kind == "float" and _TIME_NAME.fullmatch(one.name) and not one.is_out:
            value = " = iTime"
        elif not one.is_out:
            value = " = 1.0" if one.kind == "float" else value  # a float may be a scale
            guessed.append(f"{one.name} = {int(one.kind == 'float')}")
        declarations += f"{one.kind} mc_{number}{''.join(one.name.partition('[')[1:])}{value}; "
    if guessed:
        warn(
            f"{line.file}:{line.number}: {name} is given {some_of(guessed)}. "
            f"For other values, add a {name}(vec3 p) that calls it."
        )
    result = f"{name}({', '.join(f'mc_{number}' for number in range(len(arguments)))})"
    results = [at for at, one in enumerate(arguments) if one.is_out]
    if kind == "void" and results:
        declarations += f"{result}; "
        result, kind = f"mc_{results[0]}", arguments[results[0]].kind
    if name == "map" and "vec" in kind:
        result += "." + _distance_component(text, line)
    elif not VALUE_TYPE.fullmatch(kind):
        result += "." + _distance_member(kind, text, function)
    return line._replace(text=f"{declarations}return float({result});")


def _distance_component(text: str, line: Line) -> str:
    """Choose the one that the shader keeps taking from map, as for a normal, or else the first."""
    read = _COMPONENT_READ.findall(text)
    if not read or not {*read} <= {*"yzwgba"}:
        return "x"
    if read[1:] and len({*read}) == 1:
        return str(read[0])
    warn(  # a single read may be that of a material
        f"{line.file}:{line.number}: map's first component is meshed, but the shader reads "
        f".{read[0]}. For that, add: float field(vec3 p) {{ return map(p).{read[0]}; }}"
    )
    return "x"


def _distance_member(struct: str, text: str, function: _Function) -> str:
    """Choose the member named like a distance, else the first float, else the first vector."""
    body = re.search(rf"\bstruct\s+{re.escape(struct)}\s*\{{([^}}]*)", text)
    members: list[tuple[str, str]] = [
        (words[0], name)
        for member in (body[1].split(";") if body else [])
        if (words := re.findall(r"\w+", _QUALIFIER.sub(" ", member))) and "[" not in member
        for name in words[1:]
        if _NUMBERS.fullmatch(words[0])
    ]
    if not members:
        raise InputError(
            f"{function.line.file}:{function.line.number}: {function.name} returns {struct}, which "
            f"holds no distance. It must give a float, a vector, or a struct with one of those."
        )

    def rank(member: tuple[str, str]) -> list[bool]:
        unlike = [not re.fullmatch(form, member[1], re.IGNORECASE) for form in _DISTANCE_NAMES]
        return [*unlike, member[0] != "float"]

    return min(members, key=rank)[1]
