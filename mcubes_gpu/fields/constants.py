"""An evaluator for GLSL's constant expressions, such as a uniform's default.

Python parses the text once its operators are respelt, and PyGLM has GLSL's types and functions.
"""

import ast
import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

from mcubes_gpu.core import quietly
from mcubes_gpu.fields.conditions import OPERATORS, Macros, expand_macros

PRECISION = r"(?:(?:highp|mediump|lowp)\s+)?"
_CONSTANT = re.compile(rf"\bconst\s+{PRECISION}(\w+)\s+(\w+\s*=[^;]*);")
_DECLARATOR = re.compile(r"\s*(\w+)\s*(?:=(.*))?", re.DOTALL)
_FUNCTIONS = """
    radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
    pow exp log exp2 log2 sqrt inversesqrt abs sign floor trunc round roundEven ceil fract mod
    min max clamp mix step smoothstep length distance dot cross normalize faceforward reflect
    refract transpose determinant inverse
""".split()  # noqa: SIM905
_KEEP_INTEGERS = ("abs", "sign", "min", "max", "clamp")
_SCALARS: dict[str, type] = {"float": float, "int": int, "bool": bool}
_COMPOSITE = re.compile(r"(?:vec|mat)[234]")
_SWIZZLE = re.compile(r"[xyzw]{1,4}|[rgba]{1,4}|[stpq]{1,4}")
# `a ? b : c` is parsed as `a if b else c`, and `!` as `~`, which binds as tightly.
_SPELLINGS = {
    r"(?<=[\d.])[fF]\b": "",
    r"(?<![\w.])(?<![eE][-+])0(?=\d+(?![\w.]))": "0o",
    **{r"\?": " if ", ":": " else ", "&&": " and ", r"\|\|": " or ", "!(?!=)": "~", r"\s+": " "},
}
_FAILURES = (
    *(SyntaxError, ValueError, TypeError, LookupError, AttributeError),
    *(ArithmeticError, RecursionError, MemoryError),
)


def _divide(a: Any, b: Any) -> Any:
    return int(a / b) if isinstance(a, int) and isinstance(b, int) else a / b


_OPERATORS: dict[type, Callable[..., Any]] = OPERATORS | {ast.Div: _divide}


def declarators(listed: str) -> Iterator[tuple[str, str]]:
    """Yield each name in a list such as `a, b = max(1, 2)`, with its initialiser. Skip arrays."""
    depths = itertools.accumulate((char == "(") - (char == ")") for char in listed)
    commas = [at for at, depth in enumerate(depths) if listed[at] == "," and not depth]
    for before, end in itertools.pairwise([-1, *commas, len(listed)]):
        if found := _DECLARATOR.fullmatch(listed, before + 1, end):
            yield found[1], (found[2] or "").strip()


class Constants:
    """The constants that some code declares, and the expressions that can be made of them."""

    def __init__(self, text: str, macros: Macros) -> None:
        self._text, self._macros = text, macros
        self._known: dict[str, Any] = {"true": True, "false": False}

    def evaluate(self, kind: str, expression: str) -> Any:
        """Return an expression's value as the GLSL type `kind`, or None if it is beyond us."""
        try:
            return self._converted(kind, expression)
        except _FAILURES:
            return None

    def _converted(self, kind: str, expression: str) -> Any:
        text = expand_macros(expression, self._macros)
        if re.search(r"~|(?<![&|])[&|](?![&|])", text):  # Python would read these otherwise
            raise ValueError
        for pattern, spelling in _SPELLINGS.items():
            text = re.sub(pattern, spelling, text)
        with quietly():
            return _call(kind, [self._value(ast.parse(text.strip(), mode="eval").body)])

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as value):
                return value
            case ast.Name(id=name):
                return self._named(name)
            case ast.UnaryOp(op, operand):
                return _OPERATORS[type(op)](self._value(operand))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return _OPERATORS[type(op)](self._value(left), self._value(right))
            case ast.BoolOp(op, operands):
                return (all if isinstance(op, ast.And) else any)(map(self._value, operands))
            case ast.IfExp(body=condition, test=chosen, orelse=otherwise):
                return self._value(chosen if self._value(condition) else otherwise)
            case ast.Attribute(vector, letters) if _SWIZZLE.fullmatch(letters):
                return getattr(self._value(vector), letters)
            case ast.Subscript(vector, index):
                return self._value(vector)[self._value(index)]
            case ast.Call(ast.Name(id=name), arguments, []) if name not in self._macros:
                return _call(name, [self._value(one) for one in arguments])
        raise ValueError

    def _named(self, name: str) -> Any:
        if name not in self._known:
            ((kind, value),) = [
                (kind, value)
                for kind, listed in _CONSTANT.findall(self._text)
                for found, value in declarators(listed)
                if found == name
            ]
            self._known[name] = self._converted(expand_macros(kind, self._macros).strip(), value)
        return self._known[name]


def _call(name: str, arguments: list[Any]) -> Any:
    if name in _SCALARS:
        (value,) = arguments
        return _SCALARS[name](value if isinstance(value, int | float) else value[0])
    from pyglm import glm

    if _COMPOSITE.fullmatch(name):
        return getattr(glm, f"d{name}")(*arguments)  # in doubles, so that 0.1 stays 0.1
    if name not in _FUNCTIONS:
        raise ValueError
    result = getattr(glm, name)(*arguments)
    is_whole = name in _KEEP_INTEGERS and all(isinstance(one, int) for one in arguments)
    return int(result) if is_whole else result
