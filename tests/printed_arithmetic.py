"""Checks the arithmetic of formulas from their printed text, ignoring the exact values."""

import re
from decimal import Decimal
from itertools import pairwise

from passo.i18n.equations import parse_formula
from passo.i18n.expressions import OPERAND
from passo.i18n.numbers import THOUSANDS_SEPARATOR, PrintedNumber
from passo.i18n.numeric_text import get_markup_parts
from passo.i18n.precision import evaluate_side, is_equation_true, is_inequality_true
from passo.runs.step_export import convert_to_plain_text

FROM_SUPERSCRIPT = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
NUMBER = rf"(?<![\w.])([0-9][0-9{THOUSANDS_SEPARATOR}]*(?:\.[0-9]+)?)(?:×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+))?"
MARKUP_OR_NUMBER = re.compile(rf"<sub>\d+</sub>|<[^>]*>|&#?\w+;|{NUMBER}")
ARITHMETIC = re.compile(rf"(?:[{OPERAND}\s()|‖⌊⌋√²³^%½+−·×/,]|exp|ln|log₂|tanh|max|min)+")
OPERATION = re.compile(rf"[{OPERAND})]\s*[+−·×/]")
TEMPLATE_CONSTANTS = {"0.5", "1.5"}


def parse_number(mantissa, exponent=None):
    return Decimal(
        f"{mantissa.replace(THOUSANDS_SEPARATOR, '')}e{(exponent or '0').translate(FROM_SUPERSCRIPT)}"
    )


def parse_printed_formula(html):
    """Return the `Formula` and the numbers in `html`, which must use the English decimal mark."""
    numbers = []

    def replace_number(match):
        if not match[1]:
            return match[0]
        value = parse_number(match[1], match[2])
        numbers.append(PrintedNumber(value, value.as_tuple().exponent, "f", "."))
        return OPERAND

    return parse_formula(MARKUP_OR_NUMBER.sub(replace_number, str(html))), numbers


def find_formula_errors(html):
    formula, numbers = parse_printed_formula(html)
    errors = []
    for side in formula.sides:
        if side.expression and evaluate_side(side, numbers) is None:
            errors.append("undefined value")
        if not side.expression and ARITHMETIC.fullmatch(side.text) and OPERATION.search(side.text):
            errors.append("unparsable arithmetic")
    for side, result in formula.equations:
        if not is_equation_true(side, result, numbers):
            errors.append(f"evaluates to {[f'{x:.9g}' for x in evaluate_side(side, numbers) or ()]}")
    for left, right in pairwise(formula.sides):
        values = [evaluate_side(side, numbers) for side in (left, right)]
        if right.relation == "=" and all(values) and not are_vectors_close(*values):
            errors.append("= between unequal values")
    for left, relation, right in formula.inequalities:
        if not is_inequality_true(left, relation, right, numbers):
            errors.append(f"false {relation}")
    return [f"{error}: {convert_to_plain_text(html)}" for error in errors]


def are_vectors_close(a, b):
    return len(a) == len(b) and all(
        x == y or abs(x - y) <= abs(x).scaleb(-12) for x, y in zip(a, b, strict=True)
    )


def find_untracked_numbers(markup):
    """Report decimals that lost their exact value in an f-string or str.join, so their precision is fixed."""
    literals = " ".join(part for part in get_markup_parts(markup) if isinstance(part, str))
    untracked = set(re.findall(r"\d+\.\d+|\d+×10", literals)) - TEMPLATE_CONSTANTS
    return [f"untracked {sorted(untracked)}: {convert_to_plain_text(markup)}"] if untracked else []


def find_scene_errors(sentence, formula):
    errors = [
        *find_formula_errors(formula),
        *find_untracked_numbers(sentence),
        *find_untracked_numbers(formula),
    ]
    if re.search(
        r"(?<![\d.,])\b1 (?:[a-z]+ )?(?:weight|example|point|row|step|node|tree|epoch)s\b", sentence
    ):
        errors.append(f"plural after 1: {convert_to_plain_text(sentence)}")
    return errors
