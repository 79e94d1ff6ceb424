"""Chooses the precision that a numeric question states, and the tolerance with which it is marked.

A quantum is the power of ten of a number's last printed digit: -2 for 3.14.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral

from passo.i18n import Localizer
from passo.i18n.numbers import PrintedNumber, is_close, to_decimal
from passo.sdk.questions import NumericAnswer

DEFAULT_QUANTUM = -2  # two decimals
MIN_DIGITS = 2  # significant digits, so that a small answer never rounds to 0 and its sign counts
MAX_DIGITS = 4  # significant digits, unless the data or the previous value require more
MAX_DECIMALS = 6  # beyond these, a question asks for significant digits
MAX_EXTRA_DIGITS = 3  # to distinguish an answer from the previous value, or the question is skipped
# In units of the last digit: half for rounding the answer, and a quarter for working from rounded inputs.
TOLERANCE = Decimal("0.75")


@dataclass(frozen=True)
class Marking:
    instruction: str  # the precision, in words
    answers: Sequence[PrintedNumber]  # one for each `NumericAnswer`, at that precision
    is_distinguishable: bool  # whether the previous values, if they differ, would be marked incorrect
    is_count: bool  # whether all the answers are ints, which are marked exactly

    @property
    def tolerances(self) -> list[float]:
        """For each answer, the maximum absolute error that is marked correct."""
        if self.is_count:
            return [0.0] * len(self.answers)
        return [float(TOLERANCE.scaleb(answer.quantum)) for answer in self.answers]

    @property
    def is_exact(self) -> bool:
        return all(answer.is_exact for answer in self.answers)

    def format_unrounded(self, separator: str) -> str:
        """The answers with two more digits, so that an answer key shows which way each rounds."""
        return f"{separator} ".join(answer.add_digits(2).text for answer in self.answers)

    def is_near_answer(self, values: Sequence[float]) -> bool:
        """Whether `values`, rounded as the question asks, could be marked correct."""
        return all(
            abs(value - float(answer.value)) <= 2 * tolerance
            for value, answer, tolerance in zip(values, self.answers, self.tolerances, strict=True)
        )


def create_marking(answers: Sequence[NumericAnswer], localizer: Localizer) -> Marking:
    """Choose one precision for the `answers` of a question, whose values are finite."""
    noise_floor = localizer.data_scale.noise_floor
    values = [to_decimal(answer.value if abs(answer.value) > noise_floor else 0) for answer in answers]
    quanta = [
        _choose_quantum(answer, value, localizer) for answer, value in zip(answers, values, strict=True)
    ]

    # One incorrect value fails the question, so only the answer that needs the fewest extra digits gets them.
    extra_digit_counts = []
    for index, (answer, value, quantum) in enumerate(zip(answers, values, quanta, strict=True)):
        if answer.previous is None or isinstance(answer.value, Integral):
            continue
        previous = to_decimal(answer.previous)
        if previous.is_finite() and not is_close(value, previous) and abs(value - previous) > noise_floor:
            distinguishing_quantum = (abs(value - previous) / 2).adjusted()
            extra_digit_counts.append((max(0, quantum - distinguishing_quantum), index))
    extra_digit_count, index = min(extra_digit_counts, default=(0, 0))
    quanta[index] -= extra_digit_count

    instruction, printed_answers = _choose_common_precision(values, quanta, localizer)
    is_count = all(isinstance(answer.value, Integral) for answer in answers)
    return Marking(instruction, printed_answers, extra_digit_count <= MAX_EXTRA_DIGITS, is_count)


def _choose_quantum(answer: NumericAnswer, value: Decimal, localizer: Localizer) -> int:
    if isinstance(answer.value, Integral):
        return 0
    if not value:
        return DEFAULT_QUANTUM
    exponent = value.adjusted()
    quantum = min(DEFAULT_QUANTUM, exponent - MIN_DIGITS + 1)
    quantum = max(quantum, exponent - MAX_DIGITS + 1)
    data_quantum = localizer.data_scale.find_quantum(answer.value)
    return quantum if data_quantum is None else min(quantum, data_quantum)


def _choose_common_precision(
    values: Sequence[Decimal], quanta: Sequence[int], localizer: Localizer
) -> tuple[str, list[PrintedNumber]]:
    """Return the rounding instruction and the printed `values`, at least as precise as each of `quanta`."""
    decimals, decimal_mark = -min(quanta), localizer.decimal_mark
    if 0 <= decimals <= MAX_DECIMALS:
        instruction = localizer.format_text("Round to a whole number.")
        if decimals:
            instruction = localizer.format_plural(
                "Round to {n} decimal place.", "Round to {n} decimal places.", decimals
            )
        return instruction, [PrintedNumber(value, -decimals, "f", decimal_mark) for value in values]
    digit_count = max(
        value.adjusted() - quantum + 1 for value, quantum in zip(values, quanta, strict=True) if value
    )
    answers = [
        PrintedNumber(value, value.adjusted() - digit_count + 1 if value else -decimals, "e", decimal_mark)
        for value in values
    ]
    return localizer.format_text("Round to {n} significant figures.", n=digit_count), answers
