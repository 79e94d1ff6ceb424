"""Precision adjustment, and the expression evaluator that it uses."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passo.assessment.marking import create_marking
from passo.i18n import get_localizer
from passo.i18n.data_scale import measure_data_scale
from passo.i18n.numbers import THOUSANDS_SEPARATOR, count_distinct_decimals
from passo.i18n.precision import adapt_formula, distinguish_values, evaluate_side
from passo.runs.step_export import convert_to_plain_text
from passo.sdk.questions import NumericAnswer
from tests.helpers import to_plain_text
from tests.printed_arithmetic import FROM_SUPERSCRIPT, find_formula_errors, parse_printed_formula

LOCALIZER = get_localizer("en")
FLOATS = st.builds(
    lambda mantissa, exponent: mantissa * 10.0**exponent,
    st.floats(1, 9.99) | st.floats(-9.99, -1),
    st.integers(-5, 11),
)


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("1 + 2·3 − 4 / 8", [6.5]),
        ("−3² + (−3)²", [0]),
        ("− (2/5) log₂ (2/5) − (3/5) log₂ (3/5)", [0.9709505945]),
        ("½ ln(9) + e<sup>−1</sup>", [math.log(3) + 1 / math.e]),
        ("exp(−(1 − 3)² / (2·4)) / √(2π·4)", [math.exp(-0.5) / math.sqrt(8 * math.pi)]),
        ("σ(0.5) + tanh(−0.5)", [1 / (1 + math.exp(-0.5)) + math.tanh(-0.5)]),
        ("(1, 2) + 2·(3, −4)", [7, -6]),
        ("(1, 2)·(3, 4) + ‖(3, 4)‖ + |1 − 3| + ⌊7 / 2⌋", [21]),
        ("max(−∞, 3) + min(2, 5) + 50%", [5.5]),
        (f"1.5×10⁻³·2{THOUSANDS_SEPARATOR}000", [3]),
        (LOCALIZER.format_fraction(LOCALIZER.format_formula("1 + 2"), 4), [0.75]),
    ],
)
def test_the_evaluator_reads_printed_notation(printed, expected):
    formula, numbers = parse_printed_formula(printed)
    assert [float(x) for x in evaluate_side(formula.sides[0], numbers)] == pytest.approx(expected)


@pytest.mark.parametrize(
    "printed",
    ["0.94 − 0.694 ≈ 0.247", "1 / 3 = 0.333", "δ = 0.13 > 0.13", "1 / (2·0)", "1 + 1<br>≈ 3", "1 + · 2"],
)
def test_find_formula_errors_detects_false_formulas(printed):
    assert find_formula_errors(printed)


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        ("{a} − {b} = {c}", (0.940286, 0.693536, 0.24675), "0.9403 − 0.6935 ≈ 0.247"),
        ("{a} − {b} = {c}", (0.5, 0.25, 0.25), "0.5 − 0.25 = 0.25"),
        (
            "{a} − {b} = {c}",
            (1700000004.0, 1.7e9, 4.0),
            f"1{THOUSANDS_SEPARATOR}700{THOUSANDS_SEPARATOR}000{THOUSANDS_SEPARATOR}004 − 1.7×10⁹ = 4",
        ),
        ("max({a:2}, {b:2}) = {c:2}", (0.125, 0.126, 0.126), "max(0.125, 0.126) = 0.126"),
        ("{a} + {b} > {c}", (0.5, 0.5004, 1), "0.5 + 0.5004 > 1"),
        ("{a} + {b} = {c}", (1 / 3, 1 / 3, 5), "0.333 + 0.333 ≈ 5"),
    ],
)
def test_adapt_formula_adds_digits_until_the_formula_is_true(template, values, expected):
    arguments = dict(zip("abc", values, strict=True))
    assert to_plain_text(adapt_formula(LOCALIZER.format_formula(template, **arguments))) == " ".join(
        expected.split()
    )
    portuguese_formula = adapt_formula(
        get_localizer("pt-BR").format_formula(template.replace(",", ";"), **arguments)
    )
    assert to_plain_text(portuguese_formula) == " ".join(expected.replace(",", ";").replace(".", ",").split())


def convert_to_python(printed):
    printed = re.sub(
        r"×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda match: "e" + match[1].translate(FROM_SUPERSCRIPT), printed
    )
    return printed.replace(THOUSANDS_SEPARATOR, "").replace("−", "-").replace("·", "*")


@given(FLOATS, FLOATS, FLOATS, FLOATS)
def test_python_agrees_with_an_adapted_formula(a, b, c, d):
    result = (a - b) * c / d
    formula = adapt_formula(
        LOCALIZER.format_formula("({a} − {b:p})·{c:p} / {d:p} = {r}", a=a, b=b, c=c, d=d, r=result)
    )
    left, right = map(convert_to_python, re.split("[=≈]", str(formula)))
    last_digit_unit = 10.0 ** formula.parts[-2].quantum
    assert abs(eval(left) - float(right)) <= 0.501 * last_digit_unit


@pytest.mark.parametrize(
    ("fraction", "expected"),
    [(0.9999, "99.99%"), (0.9996627, "99.97%"), (0.9989, "99.9%"), (1, "100%"), (0.25, "25%")],
)
def test_only_a_fraction_of_one_prints_as_100_percent(fraction, expected):
    assert LOCALIZER.format_percent(fraction) == expected


def test_a_large_number_keeps_its_decimals_only_if_they_are_exact():
    printed = [
        LOCALIZER.format_number(value, 4).replace(THOUSANDS_SEPARATOR, " ")
        for value in (520247910.12831, 199999.99)
    ]
    assert printed == ["520 247 910", "199 999.99"]


def test_a_fraction_is_parenthesized_in_plain_text():
    assert (
        convert_to_plain_text(
            LOCALIZER.format_fraction(LOCALIZER.format_formula("3+6"), 2) + LOCALIZER.format_fraction(2, 5)
        )
        == "((3+6)/2)(2/5)"
    )


def test_scientific_notation_is_parenthesized_before_an_exponent():
    assert LOCALIZER.format_formula("{x:p}²", x=7.64e-9) == "(7.64×10⁻⁹)²"


def test_values_that_differ_print_differently():
    def format_comparison(a, b):
        return to_plain_text(distinguish_values(LOCALIZER.format_formula("{a:2} beats {b:2}", a=a, b=b)))

    assert format_comparison(0.126, 0.125) == "0.126 beats 0.125"
    assert format_comparison(0.1 + 0.2, 0.3) == "0.3 beats 0.3"
    assert format_comparison(4, 4.0001) == "4 beats 4"  # an integer is not compared with a float
    assert count_distinct_decimals([0.9999, 0.9998, 0.5], 2) == 4


def test_adapt_formula_leaves_user_text_unchanged():
    name = "<b>a=1, 007 \ue000 & 2.50</b>"
    formula = adapt_formula(LOCALIZER.format_formula("{name}: {x} + 1 = {y}", name=name, x=1 / 3, y=4 / 3))
    assert to_plain_text(formula) == f"{name}: 0.333 + 1 ≈ 1.333"


def test_the_data_scale_sets_the_minimum_precision():
    def format_for_bounds(bounds, value):
        return (
            LOCALIZER.adapt_to_data(measure_data_scale([bounds]))
            .format_number(value)
            .replace(THOUSANDS_SEPARATOR, " ")
        )

    assert format_for_bounds((1.7e9, 1.7e9 + 4), 1.7e9 + 2.5) == "1 700 000 002.5"
    assert format_for_bounds((0.9996, 0.9999), 0.9998) == "0.9998"
    assert format_for_bounds((1e-7, 9e-7), 1e-14) == "1×10⁻¹⁴"
    assert format_for_bounds((1, 9), 1e-14) == "0"


@pytest.mark.parametrize(
    ("numeric_answer", "instruction", "answer_text"),
    [
        (NumericAnswer("x", 0.8761), "Round to 2 decimal places.", "0.88"),
        (NumericAnswer("x", 0.00412), "Round to 4 decimal places.", "0.0041"),
        (NumericAnswer("x", 7.6123, previous=7.6101), "Round to 3 decimal places.", "7.612"),
        (NumericAnswer("x", 4188.89), "Round to a whole number.", "4189"),
        (NumericAnswer("x", 7), "Round to a whole number.", "7"),
        (NumericAnswer("x", -3.14159e-9), "Round to 2 significant figures.", "−3.1×10⁻⁹"),
        (NumericAnswer("x", 1e-17), "Round to 2 decimal places.", "0.00"),
    ],
)
def test_a_question_states_the_precision_that_its_answer_needs(numeric_answer, instruction, answer_text):
    marking = create_marking([numeric_answer], LOCALIZER)
    assert (marking.instruction, marking.answers[0].text) == (instruction, answer_text)
