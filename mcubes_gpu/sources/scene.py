"""Reading a GLSL scene file."""

import re
from collections.abc import Callable
from pathlib import Path

from mcubes_gpu.core import SCENES, SHADERS, InputError, bounding_corners, warn
from mcubes_gpu.gl import Code, read_text
from mcubes_gpu.sources.base import Parameter
from mcubes_gpu.sources.conditions import Live, expanded, walk
from mcubes_gpu.sources.formula import constant
from mcubes_gpu.sources.glsl import Definition
from mcubes_gpu.sources.notes import note_numbers
from mcubes_gpu.sources.options import DEFAULT_BOUNDS, Bounds

_PRECISION = r"(?:(?:highp|mediump|lowp)\s+)?"
_UNIFORM = re.compile(rf"\buniform\s+{_PRECISION}float\s+([^;]*);")
_DECLARATOR = re.compile(r"(?:^|,)\s*(\w+)\s*(?:=((?:[^,()]|\((?:[^()]|\([^()]*\))*\))+))?(?=,|$)")
_SUPPLIED = re.compile(rf"^\s*#\s*version\b.*|\buniform\s+{_PRECISION}float\s+time\s*(=[^;,]*)?;")
_FIELD = re.compile(r"\bfloat\s+field\s*\(\s*(?:\w+\s+)*vec3\s+\w+\s*\)\s*[^\s;]")
_RANGE = re.compile(r"//\s*range.*", re.IGNORECASE)
_LIKE_A_NOTE = {  # the word in a comment, and soon after it two numbers
    word: re.compile(rf"/[/*].*\b{word}\b\D{{0,8}}\d[\d.]*[^\d.]{{1,8}}\d", re.IGNORECASE)
    for word in ("bounds", "range")
}
_MAX_FILE_BYTES = 1 << 20


def read_scene(path: Path) -> Definition:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than 1 MB, the most that a scene may be.")
    written = Code.read(path, search=[SHADERS / "include"])
    code = Code(tuple(line._replace(text=_SUPPLIED.sub("", line.text)) for line in written.lines))
    if "\0" in code.text:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    if not _FIELD.search(code.text):
        raise InputError(f"{path} does not define float field(vec3 p).")
    lines = list(walk(code))
    parameters, idle = _parameters(lines)
    return Definition(
        name=path.stem if path.parent == SCENES else path.name,
        code=code,
        parameters=parameters,
        uniforms={name: name for name in parameters},
        animated=bool(re.search(r"\btime\b", code.text)),
        bounds=_bounds(path, lines),
        files=tuple(dict.fromkeys(Path(line.file) for line in code.lines)),
        idle_parameters=idle - parameters.keys(),
    )


def _parameters(lines: list[Live]) -> tuple[dict[str, Parameter], set[str]]:
    """Those that the compiler will see, and the names of those under a false #if."""
    text, parameters, idle = (
        "\n".join(one.line.text for one in lines),
        dict[str, Parameter](),
        set(),
    )
    for declaration in _UNIFORM.finditer(text):
        here = lines[text.count("\n", 0, declaration.end())]
        where, value_of = f"{here.line.file}:{here.line.number}", _evaluator(lines, here)
        for name, given in _DECLARATOR.findall(declaration[1]):
            if here.truth is False:
                idle.add(name)
                continue
            try:
                default = value_of(given) if given else None
            except InputError:
                raise InputError(
                    f"{where}: the default of {name} must be a number, or arithmetic on numbers, "
                    f"not {given.strip()!r}."
                ) from None
            if name in parameters and parameters[name].default != default:
                warn(f"{where}: only the driver knows which #if holds, so {name} has this default.")
            parameters[name] = Parameter(default, _slider(here, _evaluator(lines, here, note=True)))
    return parameters, idle


def _evaluator(lines: list[Live], here: Live, note: bool = False) -> Callable[[str], float]:
    """For arithmetic on numbers and on the scene's constants. A note may come before those."""
    macros = {**lines[-1].macros, **here.macros}

    def value_of(expression: str) -> float:
        text = "\n".join(one.line.text for one in lines if one.truth is not False)

        def constant_named(word: re.Match[str]) -> str:
            found = re.search(rf"\bconst\s+(?:\w+\s+)?float\s+{word[0]}\s*=([^;]+);", text)
            known = {"PI": "pi", "Pi": "pi", "TAU": "(2*pi)", "tau": "(2*pi)"} if note else {}
            return f"({found[1]})" if found else known.get(word[0], word[0])

        for _ in range(3):
            expression = re.sub(r"\b[A-Za-z_]\w*", constant_named, expanded(expression, macros))
        expression = re.sub(r"(?<=[\d.])[fF]\b|\bfloat(?=\s*\()", "", expression)
        return constant(re.sub(r"\bradians\s*\(", "pi / 180 * (", expression))

    return value_of


def _slider(here: Live, value_of: Callable[[str], float]) -> tuple[float, float] | None:
    _, file, number = here.line
    written = read_text(Path(file)).split("\n")[number - 1]
    ends = note_numbers(note[0], "range", value_of) if (note := _RANGE.search(written)) else None
    if ends is None:
        if _LIKE_A_NOTE["range"].search(written):
            warn(f"{file}:{number}: this range is ignored. Write it as // range LOW HIGH")
        return None
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"{file}:{number}: write a range as // range LOW HIGH")
    return ends[0], ends[1]


def _bounds(path: Path, lines: list[Live]) -> Bounds:
    files = {file: read_text(Path(file)).split("\n") for file in {one.line.file for one in lines}}
    found = list[Bounds]()
    for here in (one for one in lines if one.truth is not False):
        _, file, number = here.line
        if "bounds" not in (comment := files[file][number - 1].lstrip()).lower():
            continue
        is_own, value_of = file == str(path), _evaluator(lines, here, note=True)
        if is_own and (ends := note_numbers(comment, "bounds", value_of)) is not None:
            found.append((ends[:3], ends[3:]) if len(ends) == 6 else ends)
            if found[-1] != found[0]:
                warn(f"{path}:{number}: these bounds are ignored, as others come before them.")
            elif not _are_bounds(found[0]):
                raise InputError(
                    f"{path}:{number}: write bounds as // bounds LOW HIGH, or as the low corner's "
                    f"three numbers and then the high corner's, each within 1e37 of 0."
                )
        elif _LIKE_A_NOTE["bounds"].search(comment) and (is_own or not found):
            advice = f"Write // bounds LOW HIGH on a line of its own in {path.name}."
            warn(f"{file}:{number}: these bounds are ignored. {advice}")
    return found[0] if found else DEFAULT_BOUNDS


def _are_bounds(bounds: Bounds) -> bool:
    try:
        bounding_corners(bounds)
    except InputError:
        return False
    return True
