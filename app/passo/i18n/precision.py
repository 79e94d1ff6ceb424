"""Adjusts the precision of the numbers in a sentence or a formula, so that it is true as printed."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import TypeVar

from markupsafe import Markup

from passo.i18n.equations import BRACKET_DEPTH_CHANGES, Formula, Side, parse_formula
from passo.i18n.expressions import OPERAND, Vector
from passo.i18n.numbers import MAX_DIGITS, PrintedNumber, get_power_of_ten, is_close
from passo.i18n.numeric_text import Part, create_markup, get_markup_parts

Text = TypeVar("Text", bound=str)
ORDERINGS = {"<": operator.lt, ">": operator.gt, "≤": operator.le, "≥": operator.ge}
# Group 1 is a numeric literal in a template. Tags and entities match only to be skipped.
# MARK stands for the decimal mark.
MARKUP_OR_CONSTANT = re.compile(r"<sub>\d+</sub>|<[^>]*>|&#?\w+;|((?<![\w.,])[0-9]+(?:MARK[0-9]+)?)")
TAG_BRACKET_OR_EQUALS = re.compile(r"<[^>]*>|[()\[\]=]")
# By the result of `_get_sign`: how a number appears in a template, and a number with that sign.
SIGNED_OPERANDS = (OPERAND, f"−{OPERAND}", f"(−{OPERAND})")
SIGN_EXAMPLES = tuple(
    PrintedNumber(Decimal(value), 0, flags, ".") for value, flags in ((1, ""), (-1, ""), (-1, "p"))
)
CANCELLATION_DIGITS = 12  # a result's last digit this far below its operands' first may be rounding error


def distinguish_values(sentence: Text) -> Text | Markup:
    """Add digits to the numbers in `sentence` that differ but would print identically."""
    parts = get_markup_parts(sentence)
    numbers = [part for part in parts if not isinstance(part, str)]
    if len(numbers) < 2 or not _distinguish_numbers(numbers, range(len(numbers))):
        return sentence
    distinct_numbers = iter(numbers)
    return create_markup([part if isinstance(part, str) else next(distinct_numbers) for part in parts])


def adapt_formula(markup: Markup) -> Markup:
    """Add digits until each side evaluates to the printed result and each inequality holds.

    An = beside a rounded number becomes ≈. An equation that no precision makes true is left as it is.
    """
    parts = get_markup_parts(markup)
    decimal_mark = next((part.decimal_mark for part in parts if not isinstance(part, str)), None)
    if decimal_mark is None:
        return markup
    pattern = tuple([part if isinstance(part, str) else _get_sign(part) for part in parts])
    literals, constants, formula = _analyze_pattern(pattern, decimal_mark)
    variables = iter([part for part in parts if not isinstance(part, str)])
    numbers = [constant or next(variables) for constant in constants]
    for indices in formula.comparisons:
        _distinguish_numbers(numbers, indices)
    for left, relation, right in formula.inequalities:
        _adapt_inequality(numbers, left, relation, right)
    for side, result in formula.equations:
        _adapt_equation(numbers, side, result)
    adapted_parts: list[Part] = [""] * (len(literals) + len(numbers))
    adapted_parts[::2] = _mark_approximations(literals, formula, numbers)
    adapted_parts[1::2] = numbers
    return create_markup(adapted_parts)


def refine_given_values(given_values: Markup, answer_quantum: int, answer_digit_count: int) -> Markup:
    """Add digits to a question's `given_values`, so that its answer can be computed from them as printed.

    `answer_quantum` is the exponent of the answer's last digit, and `answer_digit_count` counts its
    significant digits.
    """
    parts = list(get_markup_parts(given_values))
    for position, part in enumerate(parts):
        if not isinstance(part, str) and part.value.is_finite() and not part.is_exact:
            # A sum needs a decimal more than the answer has, and a product two significant digits more.
            digits_for_sum = min(part.value.adjusted() - answer_quantum + 2, answer_digit_count + 4)
            digit_count = max(digits_for_sum, answer_digit_count + 2)
            parts[position] = part.add_digits(max(0, digit_count - part.digit_count))
    return create_markup(parts)


def extract_numbers(parts: Sequence[Part], decimal_mark: str) -> tuple[list[str], list[PrintedNumber]]:
    """Split `parts` into n + 1 HTML literals and the n numbers between them, template constants included."""
    literals, numbers = [""], []
    for part in parts:
        for piece in _split_constants(part, decimal_mark) if isinstance(part, str) else [part]:
            if isinstance(piece, str):
                literals[-1] += piece
            else:
                numbers.append(piece)
                literals.append("")
    return literals, numbers


def create_template(literals: Sequence[str], numbers: Sequence[PrintedNumber]) -> str:
    """Build the input of `parse_formula`. A minus sign stays in the text, so that −3² evaluates to −9."""
    pieces = [literal.replace(OPERAND, "?") for literal in literals]
    for index, number in enumerate(numbers):
        pieces[index] += SIGNED_OPERANDS[_get_sign(number)]
    return "".join(pieces)


def evaluate_side(side: Side, numbers: Sequence[PrintedNumber]) -> Vector | None:
    """Evaluate `side` from the rounded `numbers`. Return None if it is symbolic or undefined, as in 1/0."""
    if side.expression is None:
        return None
    try:
        value = side.expression(numbers)
    except (ArithmeticError, RecursionError):
        return None
    return None if any(map(Decimal.is_nan, value)) else value


def is_equation_true(side: Side, result: Side, numbers: Sequence[PrintedNumber]) -> bool:
    """Whether `side` is within half a unit of the last digit of `result`."""
    actual, expected = evaluate_side(side, numbers), evaluate_side(result, numbers)
    if actual is None or expected is None or not len(actual) == len(expected) == len(result.indices):
        return False
    percent_shift = 2 if "%" in result.text else 0
    for a, b, index in zip(actual, expected, result.indices, strict=True):
        if a != b and abs(a - b) > 5 * get_power_of_ten(numbers[index].quantum - 1 - percent_shift):
            return False
    return True


def is_inequality_true(left: Side, relation: str, right: Side, numbers: Sequence[PrintedNumber]) -> bool:
    left_value, right_value = evaluate_side(left, numbers), evaluate_side(right, numbers)
    return left_value is not None and right_value is not None and ORDERINGS[relation](left_value, right_value)


def _get_sign(number: PrintedNumber) -> int:
    """0 if `number` is not negative, 1 if it is, and 2 if it is also in parentheses."""
    if number.value.is_signed() and number.value:
        return 2 if "p" in number.flags else 1
    return 0


@lru_cache(maxsize=4096)
def _analyze_pattern(
    pattern: tuple[str | int, ...], decimal_mark: str
) -> tuple[tuple[str, ...], list[PrintedNumber | None], Formula]:
    """Parse a formula whose parts have a sign in place of each number, so that many steps share the result.

    Return its literals, the constant between each two (None for a number of `pattern`) and its sides.
    """
    parts = [part if isinstance(part, str) else SIGN_EXAMPLES[part] for part in pattern]
    literals, numbers = extract_numbers(parts, decimal_mark)
    constants = [number if "i" in number.flags else None for number in numbers]
    return tuple(literals), constants, parse_formula(create_template(literals, numbers))


@lru_cache(maxsize=4096)
def _split_constants(literal: str, decimal_mark: str) -> list[Part]:
    """Split the HTML `literal` into text and its numeric constants, such as the 2 in "2·x"."""
    parts: list[Part] = []
    start = 0
    for match in re.finditer(MARKUP_OR_CONSTANT.pattern.replace("MARK", re.escape(decimal_mark)), literal):
        if match[1]:
            value = Decimal(match[1].replace(decimal_mark, "."))
            constant = PrintedNumber(value, int(value.as_tuple().exponent), "fi", decimal_mark)
            if len(match[1]) <= MAX_DIGITS and constant.text == match[1]:
                parts += [literal[start : match.start()], constant]
                start = match.end()
    return [*parts, literal[start:]]


def _distinguish_numbers(numbers: list[PrintedNumber], indices: Iterable[int]) -> bool:
    """Add digits in place to the numbers at `indices` that differ but round alike. Return whether any did."""
    indices = [index for index in indices if "i" not in numbers[index].flags]
    for iteration in range(MAX_DIGITS):
        groups: dict[Decimal, list[int]] = {}
        for index in indices:
            groups.setdefault(numbers[index].rounded, []).append(index)
        if len(groups) == len(indices):
            return iteration > 0
        indices = [
            index
            for group in groups.values()
            if any(not is_close(numbers[group[0]].value, numbers[other].value) for other in group[1:])
            for index in group
        ]
        if not indices:
            return iteration > 0
        for index in indices:
            numbers[index] = numbers[index].add_digits()
    return True


def _add_digits_until(
    numbers: list[PrintedNumber], indices: Sequence[int], predicate: Callable[[], bool]
) -> bool:
    """Add digits in place at `indices` until `predicate()` holds.

    If it fails even at full precision, restore `numbers` and return False.
    """
    original_numbers = numbers.copy()
    while not predicate():
        previous_numbers = numbers.copy()
        rounded_indices = [index for index in indices if numbers[index].rounded != numbers[index].value]
        inexact_indices = [index for index in rounded_indices if not numbers[index].is_exact]
        # A number that is exact but for float noise gets more digits only when no other can.
        for index in inexact_indices or rounded_indices:
            numbers[index] = numbers[index].add_digits()
        if all(numbers[index].quantum == previous_numbers[index].quantum for index in indices):
            numbers[:] = original_numbers
            return False
    return True


def _adapt_inequality(numbers: list[PrintedNumber], left: Side, relation: str, right: Side) -> None:
    indices = [*left.indices, *right.indices]
    _add_digits_until(numbers, indices, lambda: is_inequality_true(left, relation, right, numbers))


def _adapt_equation(numbers: list[PrintedNumber], side: Side, result: Side) -> None:
    """Add digits to `side` until it evaluates to `result`.

    If that fails, remove digits from `result` that catastrophic cancellation may have made unreliable.
    """
    original_numbers = numbers.copy()
    while not _add_digits_until(numbers, side.indices, lambda: is_equation_true(side, result, numbers)):
        reducible_indices = [
            index
            for index in result.indices
            if numbers[index].digit_count > 1 and _is_cancellation(numbers[index], side, numbers)
        ]
        if not reducible_indices:
            numbers[:] = original_numbers
            return
        for index in reducible_indices:
            numbers[index] = numbers[index].replace_quantum(numbers[index].quantum + 1)


def _is_cancellation(result: PrintedNumber, side: Side, numbers: Sequence[PrintedNumber]) -> bool:
    exponents = [numbers[index].value.adjusted() for index in side.indices]
    return max(exponents, default=0) - result.quantum >= CANCELLATION_DIGITS


def _mark_approximations(
    literals: tuple[str, ...], formula: Formula, numbers: Sequence[PrintedNumber]
) -> Sequence[str]:
    """Return `literals` with ≈ instead of each top-level = that has a rounded number on either side."""
    get_is_exact = operator.attrgetter("is_exact")
    is_side_exact = [
        all(map(get_is_exact, numbers[side.indices.start : side.indices.stop])) for side in formula.sides
    ]
    is_equality_exact = [
        is_side_exact[position - 1] and is_side_exact[position]
        for position, side in enumerate(formula.sides)
        if side.relation == "="
    ]
    return literals if all(is_equality_exact) else _replace_equality_signs(literals, tuple(is_equality_exact))


@lru_cache(maxsize=4096)
def _replace_equality_signs(literals: tuple[str, ...], is_equality_exact: tuple[bool, ...]) -> Sequence[str]:
    """`is_equality_exact` has an element for each top-level = in `literals`."""
    exactness, depth = iter(is_equality_exact), 0

    def replace_sign(match: re.Match[str]) -> str:
        nonlocal depth
        token = match[0]
        depth += BRACKET_DEPTH_CHANGES.get(token, 0)
        if token == "=" and depth <= 0 and not next(exactness, True):
            return "≈"
        return token

    return [TAG_BRACKET_OR_EQUALS.sub(replace_sign, literal) for literal in literals]
