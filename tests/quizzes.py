"""Renders a lesson's questions, and reads them as a student does: from their printed text."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

from passo.runs import quiz
from passo.runs.renderer import RunRenderer
from tests.helpers import record_lesson, to_plain_text
from tests.printed_arithmetic import NUMBER, parse_number


def render_run_quiz(run, max_count=quiz.MAX_QUESTIONS, language="en"):
    """The renderer of `run` in Predict mode, and its questions."""
    renderer = RunRenderer(run, language, "quiz")
    return renderer, quiz.render_questions(renderer, range(renderer.frame_count), max_count)


def render_quiz(slug, /, count=quiz.MAX_QUESTIONS, **params):
    """The renderer in Predict mode, and up to `count` questions."""
    return render_run_quiz(record_lesson(slug, **params), count)


def list_questions(slug, tag, /, **params):
    """The questions that a step with `tag` answers. There must be at least one."""
    renderer, questions = render_quiz(slug, **params)
    matches = [
        question for question in questions if renderer.run.steps[question.answer_step_index].tag == tag
    ]
    assert matches
    return matches


def list_question_texts(slug, /, **params):
    """Each question's prompt, followed by its given values."""
    _renderer, questions = render_quiz(slug, **params)
    return [to_plain_text(f"{question.frame.sentence} {question.frame.formula}") for question in questions]


def read_text(markup):
    """The printed text, without thousands separators."""
    return to_plain_text(str(markup).replace("\N{NARROW NO-BREAK SPACE}", ""))


def read_numbers(markup):
    """The signed numbers that `markup` prints, in order."""
    return [
        float(parse_number(mantissa, power)) * (-1 if sign else 1)
        for sign, mantissa, power in re.findall(f"(−?){NUMBER}", read_text(markup))
    ]


def is_marked_correct(question, *values):
    """Whether `values` pass, once rounded as `question` instructs."""
    marking = question.marking
    return all(
        abs(round(value, -answer.quantum) - float(answer.value)) <= tolerance
        for value, answer, tolerance in zip(values, marking.answers, marking.tolerances, strict=True)
    )


def round_as_instructed(value, instruction):
    """`value`, rounded half up to the precision that the English `instruction` states."""
    exact = Decimal(repr(float(value))) if abs(value) > 1e-300 else Decimal(0)
    if match := re.fullmatch(r"Round to (\d+) significant figures\.", instruction):
        return float(Context(int(match[1]), ROUND_HALF_UP).plus(exact))
    decimal_count = 0
    if instruction != "Round to a whole number.":
        decimal_count = int(re.match(r"Round to (\d+) decimal", instruction)[1])
    return float(exact.quantize(Decimal(1).scaleb(-decimal_count), ROUND_HALF_UP, Context(50)))


def is_accepted_by_browser(serialized_question, values):
    """Whether the browser accepts `values`, once rounded as the question's printed instruction says."""
    instruction = re.search(r"data-precision>(.*?)<", serialized_question["frame"]["sentence"])[1]
    return all(
        abs(round_as_instructed(value, instruction) - answer["value"]) <= answer["tolerance"]
        for value, answer in zip(values, serialized_question["blanks"], strict=True)
    )
