"""A parser that turns a scene's uniforms into parameters, with defaults and slider ranges."""

import re
from collections.abc import Callable, Collection

from mcubes_gpu.core import InputError, warn
from mcubes_gpu.fields.annotations import LIKE_AN_ANNOTATION, annotation_numbers
from mcubes_gpu.fields.conditions import Live, Macros, expand_macros
from mcubes_gpu.fields.formula import constant
from mcubes_gpu.fields.parameters import COMPONENTS, Parameter, Parameters, Value

PRECISION = r"(?:(?:highp|mediump|lowp)\s+)?"
_UNIFORM = re.compile(rf"\buniform\s+{PRECISION}({'|'.join(COMPONENTS)})\s+([^;]*);")
_ARGUMENT = r"(?:[^,()]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))+"
_DECLARATOR = re.compile(rf"(?:^|,)\s*(\w+)\s*(?:=({_ARGUMENT}))?(?=,|$)")
_RANGE = re.compile(r"//\s*range.*", re.IGNORECASE)
# These differ between GLSL and a formula: integer division, octal literals and ^.
_INTEGER_SYNTAX = re.compile(r"(?<![\w.])(?:\d+[\s)]*/[\s(-]*\d+|0\d+)(?![\w.])|\^")


def read_parameters(
    owner: str, lines: list[Live], only: Collection[str] | None = None
) -> Parameters:
    text = "\n".join(one.line.text for one in lines)
    parameters, ignored = dict[str, Parameter](), dict[str, str]()
    for declaration in _UNIFORM.finditer(text):
        here, kind = lines[text.count("\n", 0, declaration.end())], declaration[1]
        where = f"{here.line.file}:{here.line.number}"
        for name, given in _DECLARATOR.findall(declaration[2]):
            if only is not None and name not in only:
                continue
            if here.truth is False:
                ignored[name] = "declares it under a false #if"
                continue
            try:
                default = _default(kind, _as_formula(given, lines, here).strip())
            except InputError:
                if kind != "float":  # the compiler can still evaluate it
                    ignored[name] = f"gives it a default that is not plain numbers, at {where}"
                    continue
                raise InputError(
                    f"{where}: the default of {name} must be a number, or arithmetic on numbers, "
                    f"not {given.strip()!r}."
                ) from None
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
    text = "\n".join(one.line.text for one in lines if one.truth is not False)

    def constant_named(word: re.Match[str]) -> str:
        found = re.search(rf"\bconst\s+(?:\w+\s+)?(float|int)\s+{word[0]}\s*=([^;]+);", text)
        is_plain = found and (found[1] == "float" or "/" not in expression + found[2])
        return f"({found[2]})" if found and is_plain else fallbacks.get(word[0], word[0])

    for _ in range(3):
        expression = re.sub(r"\b[A-Za-z_]\w*", constant_named, expand_macros(expression, macros))
    expression = re.sub(r"(?<=[\d.])[fF]\b|\bfloat(?=\s*\()", "", expression)
    return re.sub(r"\bradians\s*\(", "pi / 180 * (", expression)


def _default(kind: str, given: str) -> Value | None:
    """Evaluate an initialiser. Without one, a float has no default and other types are zero."""
    if kind == "float":
        return constant(given) if given else None
    arguments, count = [{"": "0", "false": "0", "true": "1"}.get(given, given)], COMPONENTS[kind]
    if built := re.fullmatch(rf"{kind}\s*\((.*)\)", given, re.DOTALL):
        arguments = re.findall(_ARGUMENT, built[1])
    if _INTEGER_SYNTAX.search(given):
        raise InputError(given)
    numbers = [constant(one) for one in arguments] * (count if len(arguments) == 1 else 1)
    return Parameter(kind=kind).checked("", numbers if numbers[1:] else sum(numbers))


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
