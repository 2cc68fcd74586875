"""A parser that turns a scene's uniforms into parameters, with defaults and slider ranges."""

import contextlib
import re
from collections.abc import Callable, Collection

from mcubes_gpu.core import InputError, warn
from mcubes_gpu.fields.annotations import LIKE_AN_ANNOTATION, annotation_numbers
from mcubes_gpu.fields.conditions import Live, Macros, expand_macros
from mcubes_gpu.fields.constants import PRECISION, Constants, declarators
from mcubes_gpu.fields.formula import constant
from mcubes_gpu.fields.parameters import COMPONENTS, Parameter, Parameters, Value

_UNIFORM = re.compile(rf"\buniform\s+{PRECISION}({'|'.join(COMPONENTS)})\s+([^;]*);")
_RANGE = re.compile(r"//\s*range.*", re.IGNORECASE)


def read_parameters(
    owner: str, lines: list[Live], only: Collection[str] | None = None
) -> Parameters:
    text = "\n".join(one.line.text for one in lines)
    parameters, ignored = dict[str, Parameter](), dict[str, str]()
    for declaration in _UNIFORM.finditer(text):
        here, kind = lines[text.count("\n", 0, declaration.end())], declaration[1]
        where = f"{here.line.file}:{here.line.number}"
        for name, given in declarators(declaration[2]):
            if only is not None and name not in only:
                continue
            if here.truth is False:
                ignored[name] = "declares it under a false #if"
                continue
            try:
                default = _default(kind, given, lines, here)
            except InputError:
                ignored[name] = (
                    f"gives it a default that only the compiler can work out, at {where}"
                )
                continue
            if name in parameters and parameters[name].default != default:
                warn(f"{where}: only the driver knows which #if holds, so {name} has this default.")
            ends = None if kind == "bool" else _slider_range(lines, here, kind)
            parameters[name] = Parameter(default, ends, kind)
    return Parameters(owner, parameters, ignored)


def annotation_evaluator(lines: list[Live], here: Live) -> Callable[[str], float]:
    """Return an evaluator for annotations. It knows the scene's constants, even later ones."""
    fallbacks = {"PI": "pi", "Pi": "pi", "TAU": "(2*pi)", "tau": "(2*pi)"}
    return lambda expression: constant(_as_formula(expression, lines, here, fallbacks))


def _as_formula(expression: str, lines: list[Live], here: Live, fallbacks: Macros = {}) -> str:
    """Rewrite a GLSL expression as a formula, with macros and constants expanded."""
    macros = {**lines[-1].macros, **here.macros}
    text = _compiled_text(lines)

    def constant_named(word: re.Match[str]) -> str:
        found = re.search(rf"\bconst\s+(?:\w+\s+)?(float|int)\s+{word[0]}\s*=([^;]+);", text)
        is_plain = found and (found[1] == "float" or "/" not in expression + found[2])
        return f"({found[2]})" if found and is_plain else fallbacks.get(word[0], word[0])

    for _ in range(3):
        expression = re.sub(r"\b[A-Za-z_]\w*", constant_named, expand_macros(expression, macros))
    expression = re.sub(r"(?<=[\d.])[fF]\b|\bfloat(?=\s*\()", "", expression)
    return re.sub(r"\bradians\s*\(", "pi / 180 * (", expression)


def _default(kind: str, given: str, lines: list[Live], here: Live) -> Value | None:
    """Evaluate an initialiser. Without one, a float has no default and other types are zero."""
    if kind == "float":
        if not given:
            return None
        with contextlib.suppress(InputError):  # plain arithmetic is a formula's, so 1/2 is a half
            return constant(_as_formula(given, lines, here).strip())
    value = Constants(_compiled_text(lines), here.macros).evaluate(kind, given) if given else 0
    count = COMPONENTS[kind]
    return Parameter(kind=kind).checked("", value if given or count == 1 else [value] * count)


def _compiled_text(lines: list[Live]) -> str:
    return "\n".join(one.line.text for one in lines if one.truth is not False)


def _slider_range(lines: list[Live], here: Live, kind: str) -> tuple[float, float] | None:
    _, file, number, written = here.line
    comment, value_of = _RANGE.search(written), annotation_evaluator(lines, here)
    ends = annotation_numbers(comment[0], "range", value_of) if comment else None
    if ends is not None and len(ends) == 2 and ends[0] < ends[1]:
        return ends[0], ends[1]
    if ends is not None and kind == "float":
        raise InputError(f"{file}:{number}: write a range as // range LOW HIGH")
    if ends is not None or LIKE_AN_ANNOTATION["range"].search(written):
        warn(f"{file}:{number}: this range is ignored. Write it as // range LOW HIGH")
    return None
