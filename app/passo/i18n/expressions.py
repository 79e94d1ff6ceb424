"""Evaluates arithmetic as Passo prints it: vectors, roots, norms, powers and the usual functions."""

import operator
import re
from collections.abc import Callable, Sequence
from decimal import ROUND_FLOOR, Decimal
from typing import Any

from passo.i18n.numbers import PrintedNumber

OPERAND = "\ue000"  # stands for a number in an expression's text
Vector = tuple[Decimal, ...]  # a scalar has one component
Expression = Callable[[Sequence[PrintedNumber]], Vector]  # takes the formula's numbers

CONSTANTS = {
    "e": Decimal(1).exp(),
    "π": Decimal("3.141592653589793238462643383"),
    "½": Decimal("0.5"),
    "∞": Decimal("Infinity"),
}
POWERS = {"²": Decimal(2), "³": Decimal(3)}
MAX_NESTING_DEPTH = 30
MAX_SIGMOID_EXPONENT = Decimal(10**6)  # avoids overflow in exp


def _map_components(function: Callable[[Decimal], Decimal]) -> Callable[[Vector], Vector]:
    return lambda vector: tuple(map(function, vector))


def _compute_sigmoid(z: Decimal) -> Decimal:
    return 1 / (1 + min(-z, MAX_SIGMOID_EXPONENT).exp())


FUNCTIONS: dict[str, Callable[[Vector], Vector]] = {
    "exp": _map_components(Decimal.exp),
    "ln": _map_components(Decimal.ln),
    "log₂": _map_components(lambda x: x.ln() / Decimal(2).ln()),
    "tanh": _map_components(lambda x: 2 * _compute_sigmoid(2 * x) - 1),
    "σ": _map_components(_compute_sigmoid),
    "√": _map_components(Decimal.sqrt),
    "max": lambda vector: (max(vector),),
    "min": lambda vector: (min(vector),),
}
# Opening bracket -> (closing bracket, the function that the pair applies)
BRACKETS: dict[str, tuple[str, Callable[[Vector], Vector]]] = {
    "(": (")", tuple),
    "[": ("]", tuple),
    "|": ("|", _map_components(abs)),
    "‖": ("‖", lambda vector: (Decimal(sum(x * x for x in vector)).sqrt(),)),
    "⌊": ("⌋", _map_components(lambda x: x.to_integral_value(ROUND_FLOOR))),
}
TOKEN = re.compile(r"log₂|[a-z]+|\S")


def compile_expression(text: str, first_index: int) -> Expression | None:
    """Compile `text` to a function of the formula's numbers, or return None if it is not pure arithmetic.

    The first `OPERAND` in `text` refers to the rounded magnitude of the number at `first_index`.
    """
    parser = _Parser(TOKEN.findall(text), first_index)
    try:
        expression = parser.parse_sum()
    except SyntaxError:
        return None
    return None if parser.tokens else expression


def _broadcast(operation: Callable[[Any, Any], Decimal], a: Vector, b: Vector) -> Vector:
    if len(a) == 1:
        return (operation(a[0], b[0]),) if len(b) == 1 else tuple(operation(a[0], y) for y in b)
    if len(b) == 1:
        return tuple(operation(x, b[0]) for x in a)
    if len(a) != len(b):
        raise ArithmeticError(f"Vectors of lengths {len(a)} and {len(b)} cannot be combined.")
    return tuple(map(operation, a, b))


def _multiply(a: Vector, b: Vector) -> Vector:
    """Return the dot product of two vectors, or the componentwise product if either is a scalar."""
    products = _broadcast(operator.mul, a, b)
    return (Decimal(sum(products)),) if len(a) > 1 and len(b) > 1 else products


def _create_binary_expression(symbol: str, left: Expression, right: Expression) -> Expression:
    if symbol in "·×":
        return lambda numbers: _multiply(left(numbers), right(numbers))
    operation = {"+": operator.add, "−": operator.sub, "/": operator.truediv, "^": operator.pow}[symbol]
    return lambda numbers: _broadcast(operation, left(numbers), right(numbers))


def _create_constant(value: Decimal) -> Expression:
    return lambda _numbers: (value,)


class _Parser:
    """A recursive descent parser. Its methods go from the lowest operator precedence to the highest."""

    def __init__(self, tokens: list[str], first_index: int) -> None:
        self.tokens = tokens[::-1]  # a stack: the next token is last
        self._next_index = first_index
        self._depth = 0

    def parse_sum(self) -> Expression:
        expression = self._parse_product()
        while sign := self._accept_token("+", "−"):
            expression = _create_binary_expression(sign, expression, self._parse_product())
        return expression

    def _accept_token(self, *tokens: str) -> str:
        """Consume and return the next token if it is one of `tokens`. Otherwise return an empty string."""
        return self.tokens.pop() if self.tokens and self.tokens[-1] in tokens else ""

    def _parse_product(self) -> Expression:
        expression = self._parse_signed()
        while self.tokens:
            is_implicit_product = self.tokens[-1] in (*FUNCTIONS, "π", "(")
            sign = "·" if is_implicit_product else self._accept_token("·", "×", "/")
            if not sign:
                break
            expression = _create_binary_expression(sign, expression, self._parse_signed())
        return expression

    def _parse_signed(self) -> Expression:
        sign = self._accept_token("+", "−")
        expression = self._parse_power()
        return (
            _create_binary_expression(sign, _create_constant(Decimal(0)), expression) if sign else expression
        )

    def _parse_power(self) -> Expression:
        expression = self._parse_atom()
        if power := self._accept_token(*POWERS):
            return _create_binary_expression("^", expression, _create_constant(POWERS[power]))
        if self._accept_token("^"):
            return _create_binary_expression("^", expression, self._parse_atom())
        if self._accept_token("%"):
            return _create_binary_expression("/", expression, _create_constant(Decimal(100)))
        return expression

    def _parse_atom(self) -> Expression:
        token = self.tokens.pop() if self.tokens else ""
        if token == OPERAND:
            index = self._next_index
            self._next_index += 1
            return lambda numbers: (abs(numbers[index].rounded),)
        if token in CONSTANTS:
            return _create_constant(CONSTANTS[token])
        if self._depth == MAX_NESTING_DEPTH or (token not in FUNCTIONS and token not in BRACKETS):
            raise SyntaxError(f"Expected a number, a function or a bracket; found {token!r}.")
        self._depth += 1
        if token in FUNCTIONS:
            function, items = FUNCTIONS[token], [self._parse_atom()]
        else:
            closing_bracket, function = BRACKETS[token]
            items = self._parse_items(closing_bracket)
        self._depth -= 1
        return lambda numbers: function(tuple([x for item in items for x in item(numbers)]))

    def _parse_items(self, closing_bracket: str) -> list[Expression]:
        items = [self.parse_sum()]
        while self._accept_token(",", ";"):
            items.append(self.parse_sum())
        if not self._accept_token(closing_bracket):
            raise SyntaxError(f"Expected the closing bracket {closing_bracket!r}.")
        return items
