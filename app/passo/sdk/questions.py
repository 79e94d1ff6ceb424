"""The questions that Predict mode and worksheets ask before a step is shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from markupsafe import Markup

from passo.panels.base import PanelState, Point, Slot
from passo.sdk.handlers import HandlerTable, create_handler_decorator
from passo.sdk.presenter import Presenter
from passo.sdk.steps import find_step_indices


class Option(NamedTuple):
    """One answer to a multiple-choice question."""

    label: str
    is_correct: bool  # true for every tied answer
    feedback: str = ""  # shown if this option is chosen and incorrect
    position: Point | None = None  # where it can be clicked, in the main panel's units


class NumericAnswer(NamedTuple):
    """A number to type. Passo chooses and states the required precision."""

    label: str
    value: float  # exact; an int if it is a count
    previous: float | None = None  # the value that the step replaces, which must not be marked correct
    is_percentage: bool = False  # `value` is in percent, so a typed % does not divide it


class CommonMistake(NamedTuple):
    """A typical incorrect answer, with one value for each `NumericAnswer`."""

    values: Sequence[float]
    feedback: str


class Explanation(NamedTuple):
    """Shown with the answer if the answering step's narration is about something else."""

    sentence: Markup
    formula: Markup
    panel_states: Mapping[Slot, PanelState]  # override those of the answering step


@dataclass(frozen=True)
class Question:
    """It has `options` or `numeric_answers`, and is solvable from `prompt`, `given_values` and the main panel."""

    prompt: Markup
    options: Sequence[Option] = ()
    numeric_answers: Sequence[NumericAnswer] = ()
    common_mistakes: Sequence[CommonMistake] = ()
    given_values: Markup = field(default_factory=Markup)  # shown in the formula's position
    panel_states: Mapping[Slot, PanelState] = field(default_factory=dict)  # override the visible step's
    last_visible_index: int | None = None  # the step on screen meanwhile; by default the preceding one
    explanation: Explanation | None = None


class Quiz(NamedTuple):
    decision_indices: Sequence[int]  # the steps worth predicting, of which Passo samples up to ten
    create_question: Callable[[int], Question]  # from one of those indices


Method = TypeVar("Method", bound=Callable[..., Question])


def asks(*step_types: type) -> Callable[[Method], Method]:
    """Marks a method `(self, current: StepContext) -> Question` as the question that `step_types` answer."""
    return create_handler_decorator("asks", step_types)


def collect_questions(presenter: Presenter[Any, Any], decision_indices: Sequence[int] | None = None) -> Quiz:
    """A quiz from the `@asks` methods of `presenter`. By default, every step that has one is a decision."""
    handlers = HandlerTable("asks", Question, [presenter])
    if decision_indices is None:
        decision_indices = find_step_indices(presenter.steps, *handlers.step_types)
    return Quiz(decision_indices, lambda index: handlers.dispatch(presenter.context.get_step_context(index)))


def create_numeric_question(
    prompt: Markup,
    label: str,
    value: float,
    given_values: Markup,
    *mistake_feedback: tuple[float, str],
    previous: float | None = None,
    is_percentage: bool = False,
    panel_states: Mapping[Slot, PanelState] | None = None,
) -> Question:
    """A question with one `NumericAnswer`. Each of `mistake_feedback` is an incorrect value and its feedback."""
    return Question(
        prompt,
        numeric_answers=[NumericAnswer(label, value, previous, is_percentage)],
        common_mistakes=[CommonMistake([mistake], feedback) for mistake, feedback in mistake_feedback],
        given_values=given_values,
        panel_states=panel_states or {},
    )


def create_choice_question(
    prompt: Markup, correctness: Mapping[str, object], feedback: str, given_values: Markup | None = None
) -> Question:
    """A multiple-choice question. `correctness` maps each option's label to whether it is correct."""
    options = [Option(label, bool(is_correct), feedback) for label, is_correct in correctness.items()]
    return Question(prompt, options, given_values=given_values or Markup())
