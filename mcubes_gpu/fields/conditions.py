"""A partial GLSL preprocessor, which finds the lines that #if, #ifdef and #else keep."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from mcubes_gpu.core import quietly
from mcubes_gpu.gl import Code, Line

Truth = bool | None  # None if only the driver can tell
Macros = Mapping[str, str]

_NAME = re.compile(r"\b[A-Za-z_]\w*")
_DIRECTIVE = re.compile(r"\s*#\s*(\w+)\s*(.*)")
_DEFINED = re.compile(r"\bdefined\s*(?:\(\s*(\w+)\s*\)|(\w+))")
_DRIVER_MACRO = re.compile(r"__|GL_(?!ES$|core_profile$)")
OPERATORS: dict[type, Callable[..., Any]] = {
    **{getattr(ast, name): getattr(operator, name.lower()) for name in ("Add", "Sub", "Mod", "Eq")},
    **{ast.Mult: operator.mul, ast.Div: lambda a, b: int(a / b), ast.NotEq: operator.ne},
    **{ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge},
    **{ast.USub: operator.neg, ast.UAdd: operator.pos, ast.Invert: operator.not_},
    **{ast.BitAnd: operator.and_, ast.BitOr: operator.or_},
}


class Live(NamedTuple):
    line: Line
    truth: Truth  # whether the line is compiled
    macros: Macros  # the macros defined so far


def walk(code: Code) -> Iterator[Live]:
    macros: dict[str, str] = {"GL_core_profile": "1"}
    open_ifs: list[tuple[Truth, Truth]] = []  # (this branch is taken, any branch was taken)
    for line in code.lines:
        directive = _DIRECTIVE.match(line.text)
        word, rest = directive.groups() if directive else ("", "")
        if word in ("if", "ifdef", "ifndef"):
            test = {"if": rest, "ifdef": f"defined {rest}", "ifndef": f"!defined {rest}"}[word]
            open_ifs.append((holds := _holds(test, macros), holds))
        elif word in ("elif", "else") and open_ifs:
            earlier, holds = open_ifs.pop()[1], word == "else" or _holds(rest, macros)
            open_ifs.append((_all(_not(earlier), holds), _not(_all(_not(earlier), _not(holds)))))
        elif word == "endif":
            del open_ifs[-1:]
        truth = _all(*(taken for taken, _ in open_ifs))
        if word in ("define", "undef") and truth is not False and (name := re.match(r"\w+", rest)):
            macros = {key: body for key, body in macros.items() if key != name[0]}
            if word == "define" or truth is None:
                macros[name[0]] = rest[name.end() :] if truth else "?"
        yield Live(line, truth, macros)


def expand_macros(text: str, macros: Macros) -> str:
    """Expand the macros that take no arguments."""
    plain = {name: body for name, body in macros.items() if not body.startswith("(")}
    for _ in range(8):
        text = _NAME.sub(lambda word: plain.get(word[0], word[0]), text[:10_000])
    return text


def _holds(test: str, macros: Macros) -> Truth:
    def is_defined(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        is_unknown = _DRIVER_MACRO.match(name) or macros.get(name) == "?"
        return "?" if is_unknown else str(int(name in macros))

    text = expand_macros(_DEFINED.sub(is_defined, test), macros)
    text = _NAME.sub(lambda word: "?" if _DRIVER_MACRO.match(word[0]) else "0", text)
    if any(
        re.search("[&|]", part) and re.search("[<=>]", part)
        for part in re.split(r"[()]|&&|\|\|", text)
    ):
        return None  # Python gives & and | a different precedence
    text = re.sub(r"!(?!=)", "~", text).replace("&&", " and ").replace("||", " or ")
    try:
        with quietly():
            return bool(_value(ast.parse(text.strip(), mode="eval").body))
    except (SyntaxError, ValueError, LookupError, ArithmeticError, RecursionError):
        return None


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=int() as value):
            return value
        case ast.UnaryOp():
            return OPERATORS[type(node.op)](_value(node.operand))
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return OPERATORS[type(op)](_value(left), _value(right))
        case ast.BoolOp():
            return (all if isinstance(node.op, ast.And) else any)(map(_value, node.values))
    raise ValueError


def _all(*truths: Truth) -> Truth:
    return False if False in truths else None if None in truths else True


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth
