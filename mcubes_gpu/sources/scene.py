"""Reading a GLSL scene file."""

import re
from collections.abc import Iterator
from pathlib import Path

from mcubes_gpu.core import SCENES, SHADERS, InputError, bounding_corners
from mcubes_gpu.gl import Code, Line, read_text
from mcubes_gpu.sources.base import Parameter
from mcubes_gpu.sources.formula import constant
from mcubes_gpu.sources.glsl import Definition
from mcubes_gpu.sources.options import DEFAULT_BOUNDS, Bounds

_PRECISION = r"(?:(?:highp|mediump|lowp)\s+)?"
_UNIFORM = re.compile(rf"\buniform\s+{_PRECISION}float\s+([^;]*);")
_DECLARATOR = re.compile(r"(?:^|,)\s*(\w+)\s*(?:=((?:[^,()]|\((?:[^()]|\([^()]*\))*\))+))?(?=,|$)")
_SUPPLIED = re.compile(rf"^\s*#\s*version\b.*|\buniform\s+{_PRECISION}float\s+time\s*(=[^;,]*)?;")
_FIELD = re.compile(r"\bfloat\s+field\s*\(\s*(?:\w+\s+)*vec3\s+\w+\s*\)\s*[^\s;]")
# A note is its keyword and then a number. A comment that merely opens with the word is prose.
_NOTE = r"//\s*{}\s*[:=]?\s*([-+−.\d(\[][^a-df-z]*).*"
_BOUNDS = re.compile(r"\s*" + _NOTE.format("bounds"), re.IGNORECASE)
_RANGE = re.compile(_NOTE.format("range"), re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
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
    parameters = dict(_parameters(code))
    return Definition(
        name=path.stem if path.parent == SCENES else path.name,
        code=code,
        parameters=parameters,
        uniforms={name: name for name in parameters},
        animated=bool(re.search(r"\btime\b", code.text)),
        bounds=_bounds(path),
        files=tuple(dict.fromkeys(Path(line.file) for line in code.lines)),
    )


def _parameters(code: Code) -> Iterator[tuple[str, Parameter]]:
    text = code.text
    for declaration in _UNIFORM.finditer(text):
        line = code.lines[text.count("\n", 0, declaration.end())]
        slider = _slider(line)
        for name, default in _DECLARATOR.findall(declaration[1]):
            yield name, Parameter(_default(name, default, code, line) if default else None, slider)


def _default(name: str, expression: str, code: Code, line: Line) -> float:
    """The value of a default made of numbers and of constants that the scene defines."""

    def expand(word: re.Match[str]) -> str:
        defined = rf"#\s*define\s+{word[0]}[ \t]+(.+)|\bconst\s+float\s+{word[0]}\s*=([^;]+);"
        found = re.search(defined, code.text)
        return f"({found[1] or found[2]})" if found else word[0]

    plain = expression
    for _ in range(3):
        plain = re.sub(r"\b[A-Za-z_]\w*", expand, plain)
    plain = re.sub(r"(?<=[\d.])[fF]\b|\bfloat(?=\s*\()", "", plain)
    try:
        return constant(re.sub(r"\bradians\s*\(", "pi / 180 * (", plain))
    except InputError:
        raise InputError(
            f"{line.file}:{line.number}: the default of {name} must be a number, or arithmetic "
            f"on numbers, not {expression.strip()!r}."
        ) from None


def _slider(line: Line) -> tuple[float, float] | None:
    note = _RANGE.search(read_text(Path(line.file)).split("\n")[line.number - 1])
    if note is None:
        return None
    ends = _numbers(note[1])
    if len(ends) != 2 or ends[0] >= ends[1]:
        raise InputError(f"{line.file}:{line.number}: write a range as // range LOW HIGH")
    return ends[0], ends[1]


def _bounds(path: Path) -> Bounds:
    for number, text in enumerate(read_text(path).split("\n"), start=1):
        if note := _BOUNDS.match(text):
            ends = _numbers(note[1])
            bounds: Bounds = (ends[:3], ends[3:]) if len(ends) == 6 else ends
            try:
                bounding_corners(bounds)
            except InputError:
                raise InputError(
                    f"{path}:{number}: write bounds as // bounds LOW HIGH, or as the low corner's "
                    f"three numbers and then the high corner's."
                ) from None
            return bounds
    return DEFAULT_BOUNDS


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text.replace("−", "-").replace("..", " "))]
