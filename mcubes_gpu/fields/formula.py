"""A translator from formulas to GLSL.

Python parses the text, and GLSL is generated from the allowed syntax nodes. No user text reaches
the shader: numbers are reformatted, and parameters get numbered names.
"""

import ast
import functools
import math
import operator
from collections.abc import Callable, Collection
from typing import NoReturn

from mcubes_gpu.core import SHADERS, InputError, clamp32, printable, quietly, suggestion
from mcubes_gpu.fields.glsl_field import GlslField
from mcubes_gpu.fields.parameters import Parameter, Parameters
from mcubes_gpu.gl import Code, Line

MAX_FORMULA_LENGTH = 10_000
_MAX_EXPANDED_POWER = 1024

# A constant subexpression stays a Python float, for its precision. Any other is GLSL text.
Term = float | str
Operation = tuple[str, Callable[..., float]]  # a GLSL template and its Python equivalent

_SPELLINGS = {"^": "**", "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "π": "pi"}
_SPELLINGS |= {digit: f"**{power}" for power, digit in enumerate("²³⁴⁵⁶", start=2)}
_NAMES: dict[str, Term] = {"x": "p.x", "y": "p.y", "z": "p.z", "t": "time"}
_NAMES |= {"pi": math.pi, "e": math.e}
_POWER: Operation = ("real_pow({}, {})", math.pow)
_OPERATORS: dict[type, Operation] = {
    ast.Add: ("({} + {})", operator.add),
    ast.Sub: ("({} - {})", operator.sub),
    ast.Mult: ("({} * {})", operator.mul),
    ast.Div: ("({} / {})", operator.truediv),
    ast.Pow: _POWER,
    ast.USub: ("(-{})", operator.neg),
    ast.UAdd: ("{}", operator.pos),
}
_FUNCTIONS: dict[str, Operation] = {
    **{name: (f"{name}({{}})", getattr(math, name)) for name in ("sin", "cos", "tan", "floor")},
    **{
        name: (f"real_{name}({{}})", getattr(math, name))
        for name in ("asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "log", "sqrt")
    },
    "abs": ("abs({})", abs),
    "atan2": ("real_atan2({}, {})", math.atan2),
    "min": ("real_min({}, {})", min),
    "max": ("real_max({}, {})", max),
    "pow": _POWER,
}


def read_formula(text: str, sources: Collection[str] = ()) -> GlslField:
    """Translate a formula. Each name among `sources` is a function's value at the point."""
    translation = _Translation(text)
    uniforms = {name: own for name, own in translation.uniforms.items() if name not in sources}
    called = {name: own for name, own in translation.uniforms.items() if name in sources}
    functions = {name: f"float {own}_at(vec3 mc_p)" for name, own in called.items()}
    reads_position = bool(translation.mentioned & {"x", "y", "z"})
    if not (reads_position or sources):
        raise InputError(f"The formula {text!r} must mention x, y or z.")
    glsl = [
        *(f"uniform float {uniform};" for uniform in uniforms.values()),
        *(f"{prototype};" for prototype in functions.values()),
        "float field(vec3 p) {",
        *(f"float {own} = {own}_at(p);" for own in called.values()),
        *translation.statements,
        f"return {_glsl(translation.result)}; }}",
    ]
    name = " ".join(text.split())
    return GlslField(
        name,
        code=Code(_functions().lines + tuple(Line(row, "formula", 1) for row in glsl)),
        parameters=Parameters(name, dict.fromkeys(uniforms, Parameter())),
        uniforms=uniforms,
        animated="t" in translation.mentioned,
        functions=functions,
        is_pointwise=True,
        reads_position=reads_position,
    )


def constant(text: str) -> float:
    result = _Translation(text).result
    if isinstance(result, str):
        raise InputError(f"{text!r} is not a number.")
    return result


@functools.cache
def _functions() -> Code:
    return Code.read(SHADERS / "fields/formula.glsl")


def _glsl(term: Term) -> str:
    return term if isinstance(term, str) else f"({clamp32(term):.9e})"


class _Translation:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_FORMULA_LENGTH:
            raise InputError(
                f"A formula may be {MAX_FORMULA_LENGTH:,} characters long, not {len(text):,}."
            )
        self._text = "".join(" " if char.isspace() else char for char in text)
        self._columns: list[int] = []  # for each character of _python, its column in _text
        self._python = ""
        self.mentioned: set[str] = set()
        self.uniforms: dict[str, str] = {}
        self.statements: list[str] = []  # declarations of reused terms

        signs = [column for column, char in enumerate(self._text) if char == "="]
        if len(signs) > 1:
            self._fail(signs[1], "a formula has at most one =")
        try:
            if signs:
                left, right = self._side(0, signs[0]), self._side(signs[0] + 1, len(text))
                self.result = self._apply(_OPERATORS[ast.Sub], [left, right], signs[0])
            else:
                self.result = self._side(0, len(text))
        except (RecursionError, MemoryError):
            raise InputError("The formula has too many terms. Use a scene file.") from None

    def _side(self, start: int, end: int) -> Term:
        # `^` must become `**` before parsing, as Python would bind it more loosely than `+`.
        start = end - len(self._text[start:end].lstrip())
        spelt = [_SPELLINGS.get(char, char) for char in self._text[start:end]]
        self._python = "".join(spelt)
        self._columns = [start + at for at, word in enumerate(spelt) for _ in word] + [end]
        if not spelt:
            self._fail(start, "an expression is missing")
        for column in range(start, end):
            if self._text[column] in "#\0" or not self._text[column].isprintable():
                self._fail(column, f"{self._text[column]!r} has no meaning here")
        try:
            with quietly():
                tree = ast.parse(self._python, mode="eval")
        except SyntaxError as error:
            at = min(error.offset - 1, len(self._python)) if error.offset else -1
            vague = error.msg.startswith(("invalid syntax", "invalid decimal", "invalid hexa"))
            advice = "an operator or a value is missing (write 2*x, not 2x)"
            self._fail(self._columns[at], advice if vague else error.msg)
        return self._term(tree.body)

    def _term(self, node: ast.expr) -> Term:
        column = self._columns[len(self._python.encode()[: node.col_offset].decode())]
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                return self._apply(("{}", float), [value], column)
            case ast.Name(id=name) if name in _FUNCTIONS:
                self._fail(column, f"{name} is a function: write {name}(...)")
            case ast.Name(id=name):
                self.mentioned.add(name)
                if name in _NAMES:
                    return _NAMES[name]
                return self.uniforms.setdefault(name, f"parameter{len(self.uniforms)}")
            case ast.UnaryOp(op=op) if type(op) in _OPERATORS:
                return self._apply(_OPERATORS[type(op)], [self._term(node.operand)], column)
            case ast.BinOp(op=op) if type(op) in _OPERATORS:
                operands = [self._term(node.left), self._term(node.right)]
                return self._apply(_OPERATORS[type(op)], operands, column)
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                return self._call(name, [self._term(argument) for argument in node.args], column)
        self._fail(column, "only numbers, names, + - * / ^ and calls of functions are allowed")

    def _call(self, name: str, arguments: list[Term], column: int) -> Term:
        if name not in _FUNCTIONS:
            hint = suggestion(name, _FUNCTIONS) or f" There are: {' '.join(_FUNCTIONS)}."
            self._fail(column, f"{name} is not a function.{hint}"[:-1])
        operation = _FUNCTIONS[name]
        if name in ("min", "max") and len(arguments) > 2:
            return functools.reduce(lambda a, b: self._apply(operation, [a, b], column), arguments)
        if name == "log" and len(arguments) == 2:
            logarithms = [self._apply(operation, [argument], column) for argument in arguments]
            return self._apply(_OPERATORS[ast.Div], logarithms, column)
        if len(arguments) != (wanted := operation[0].count("{}")):
            self._fail(column, f"{name} takes {wanted} argument(s), not {len(arguments)}")
        return self._apply(operation, arguments, column)

    def _apply(self, operation: Operation, operands: list[Term], column: int) -> Term:
        template, evaluate = operation
        match operands:
            case [str(base), float(exponent)] if operation is _POWER:
                if exponent.is_integer() and abs(exponent) <= _MAX_EXPANDED_POWER:
                    return self._integer_power(base, int(exponent))
        if any(isinstance(operand, str) for operand in operands):
            return template.format(*map(_glsl, operands))
        try:
            value = float(evaluate(*operands))
        except (ArithmeticError, ValueError):
            value = math.nan
        if not math.isfinite(value):
            self._fail(column, "this has no finite, real value")
        return value

    def _integer_power(self, base: str, exponent: int) -> str:
        """Expand a power by repeated squaring. Compilers are slow to fold real_pow into this."""
        factors = []
        for bit in range(abs(exponent).bit_length()):
            name = f"term{len(self.statements)}"
            self.statements.append(f"float {name} = {base};")
            if abs(exponent) >> bit & 1:
                factors.append(name)
            base = f"{name} * {name}"
        product = f"({' * '.join(factors) or '1.0'})"
        return product if exponent >= 0 else f"(1.0 / {product})"

    def _fail(self, column: int, reason: str) -> NoReturn:
        start = max(0, column - 60)
        shown = printable(self._text[start : column + 30])
        raise InputError(
            f"Bad formula at column {column + 1}: {reason}\n  {shown}\n  {' ' * (column - start)}^"
        ) from None
