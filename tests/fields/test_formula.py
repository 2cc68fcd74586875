import math

import numpy as np
import pytest

import mcubes_gpu as mc
from mcubes_gpu.fields.formula import read_formula


def value(expression, **options):
    """What the GPU makes of `expression` at x = -2, y = 0.5, read off the plane z = expression."""
    bounds = ((-2, 0.5, -16), (-1.99, 0.51, 16))
    mesh = mc.extract(f"z = {expression}", bounds=bounds, resolution=2, **options)
    at_corner = mesh.vertices[(mesh.vertices[:, :2] == (-2, 0.5)).all(axis=1)]
    return at_corner[0, 2] if len(at_corner) else math.nan


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("1/2", 0.5),
        ("-x^2", -4),
        ("x^3 + (-2)^3 / 2", -12),
        ("1 + x^2 * 2", 9),
        ("2^y^2 + x**-1", 2**0.25 - 0.5),
        ("x^0 + sqrt(x)^0 + x^1 + (x + y)^5 + (x^2 - 2)^-3", (-1.5) ** 5 + 1 / 8),
        ("(x/2)^101 + (y^2)^2 + (-1)^x + y^(x - 1)", -1 + 1 / 16 + 1 + 8),
        ("sqrt(x)^2", math.nan),
        ("x² − π × y", 4 - math.pi / 2),
        ("sin(x) + cos(y) * tan(y)", math.sin(-2) + math.sin(0.5)),
        ("asin(y) + 2*acos(y) + atan(x)", math.asin(0.5) + 2 * math.acos(0.5) + math.atan(-2)),
        ("atan2(y, x) + atan2(0*x, x)", math.atan2(0.5, -2) + math.pi),
        ("sinh(y) + cosh(x) + tanh(100*x)", math.sinh(0.5) + math.cosh(2) - 1),
        ("exp(y) + log(y) + sqrt(y) + e", math.exp(0.5) + math.log(0.5) + 0.5**0.5 + math.e),
        ("abs(x) + floor(-y) + min(x, y, 1) * max(x, y) + pow(x, 2)", 4),
        ("sqrt(x)", math.nan),
        ("x^y", math.nan),
        ("min(log(x), 1)", math.nan),
    ],
)
def test_a_formula_means_what_it_means_in_python(expression, expected):
    assert value(expression) == pytest.approx(expected, abs=1e-4, nan_ok=True)


def test_a_whole_power_is_written_as_products_in_code_that_grows_as_the_formula_does():
    nested = "(" * 30 + "x" + " - y)^3" * 30 + " + pow(z, 2.0) + z²"
    body = read_formula(nested).code.text.partition("float field")[2]
    assert "pow" not in body
    assert len(body) < 20 * len(nested)


def test_time_and_parameters_reach_the_formula_whatever_their_names():
    params = {"main": 2, "gl_Position": 3, "α": 0.5}
    assert value("t * main + gl_Position * α", time=1.5, params=params) == pytest.approx(4.5)


def test_a_formula_is_sampled_as_a_python_function_is():
    options = {"bounds": ((-1, -2, 0), (1, 2, 1)), "resolution": 41}
    formula = mc.extract("x^2 + y^2 / 3 + z^2 = 0.613", **options)
    function = mc.extract(lambda x, y, z: x**2 + y**2 / 3 + z**2 - 0.613, **options)
    np.testing.assert_array_equal(formula.faces, function.faces)
    np.testing.assert_allclose(formula.vertices, function.vertices, atol=1e-5)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x^2 + * y", "column 7"),
        ("2x + y", r"write 2\*x"),
        ("x = y = z", "column 7: a formula has at most one ="),
        ("x =", "missing"),
        ("sine(x)", "Did you mean sin"),
        ("atan2(x)", "takes 2"),
        ("x + 1/0", "column 5: this has no finite"),
        ("x + 9^9^9^9", "no finite"),
        ("x + __import__('os').getpid()", "only numbers, names"),
        ("x; } void main() {", "Bad formula"),
        ("x + y # note", "'#' has no meaning"),
        ("x + r", "needs a value for its parameter 'r'"),
        ("x" + "+x" * 6000, "10,000 characters"),
        ("(" * 400 + "x" + ")" * 400, "Bad formula|too many"),
    ],
)
def test_a_bad_formula_says_where_and_why(formula, message):
    with pytest.raises(mc.Error, match=message):
        mc.extract(formula, resolution=4)
