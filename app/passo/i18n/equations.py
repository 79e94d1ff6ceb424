"""Finds the equations and inequalities in a formula's HTML."""

import html
import re
from dataclasses import dataclass
from functools import lru_cache

from passo.i18n.expressions import OPERAND, Expression, compile_expression

EQUALITIES = "=≈"
INEQUALITIES = "<>≤≥"
STATEMENT_SEPARATORS = "←→⇒⇔↔:,;"
BRACKET_DEPTH_CHANGES = {"(": 1, "[": 1, ")": -1, "]": -1}
# Substitutions, applied in order. They preserve the operands, and the equality signs outside tags.
MARKUP_TO_TEXT = {
    r'<span class="fraction"><span>(.*?)</span><span>(.*?)</span></span>': r"((\1)/(\2))",
    r"<sup>(.*?)</sup>": r"^(\1)",
    r"<sub>2</sub>": "₂",
    r"<sub>": "_",
    r"<br>(?=\s*(?:<[^>]*>)*[=≈+·/])": " ",  # the statement continues on the next line
    r'<br>|<span class="term">': "\n",
    r"<[^>]*>": "",
}
PLAIN_VALUE = re.compile(rf"[-−+\s(),;%{OPERAND}]*")
COMPARISON = re.compile(rf"[{INEQUALITIES}→]|\b(?:max|min)\(")


@dataclass(frozen=True)
class Side:
    """One side of an equation or an inequality: the text between two relation signs."""

    relation: str  # the sign before it; empty at the start of a statement
    text: str
    indices: range  # of this side's numbers in the list of the formula's numbers
    expression: Expression | None  # None if `text` is not pure arithmetic

    @property
    def is_plain_value(self) -> bool:
        """Whether this side is a number or a vector, with no operator."""
        operator_match = re.search(rf"[{OPERAND})]\s*[-−+(]", self.text)
        return bool(self.expression and PLAIN_VALUE.fullmatch(self.text) and not operator_match)


@dataclass(frozen=True)
class Formula:
    sides: list[Side]
    equations: list[tuple[Side, Side]]  # (expression, its stated result)
    inequalities: list[tuple[Side, str, Side]]  # (left, relation, right)
    comparisons: list[range]  # for each line that compares values, the indices of its numbers


@lru_cache(maxsize=4096)
def parse_formula(template: str) -> Formula:
    """Parse HTML in which each number's magnitude has been replaced with `OPERAND`."""
    for pattern, replacement in MARKUP_TO_TEXT.items():
        template = re.sub(pattern, replacement, template)
    formula = Formula([], [], [], [])
    index = 0
    for line in html.unescape(template).split("\n"):
        line_start = index
        for relation, text in _split_line(line):
            indices = range(index, index + text.count(OPERAND))
            expression = compile_expression(text, index) if indices else None  # a lone e or π is a name
            formula.sides.append(Side(relation, text, indices, expression))
            index = indices.stop
        if COMPARISON.search(line):
            formula.comparisons.append(range(line_start, index))
    _pair_sides(formula)
    return formula


def _split_line(line: str) -> list[tuple[str, str]]:
    """Split at relation signs and statement separators outside brackets, into (relation, text) pairs."""
    segments, relation, start, depth = [], "", 0, 0
    for position, character in enumerate(line):
        depth += BRACKET_DEPTH_CHANGES.get(character, 0)
        if depth <= 0 and character in EQUALITIES + INEQUALITIES + STATEMENT_SEPARATORS:
            segments.append((relation, line[start:position]))
            relation = character if character in EQUALITIES + INEQUALITIES else ""
            start = position + 1
    return [*segments, (relation, line[start:])]


def _pair_sides(formula: Formula) -> None:
    """Fill `formula.equations` and `formula.inequalities` from `formula.sides`."""
    chains: list[tuple[str, list[Side]]] = []  # the sign before a chain of equalities, and its numeric sides
    for side in formula.sides:
        if not side.relation or side.relation in INEQUALITIES:
            chains.append((side.relation, []))
        if side.expression:
            chains[-1][1].append(side)
    previous_sides: list[Side] = []
    for relation, sides in chains:
        if result := next((side for side in reversed(sides) if side.is_plain_value), None):
            formula.equations.extend((side, result) for side in sides if side is not result)
        if relation and previous_sides and sides:
            formula.inequalities.append((previous_sides[-1], relation, sides[-1]))
        previous_sides = sides
