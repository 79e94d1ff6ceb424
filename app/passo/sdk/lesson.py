"""The declaration of a lesson."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, Generic, Literal, TypeVar, cast, get_args

from passo.i18n import Language, Localizer, _, get_localizer
from passo.sdk.batching import Batching
from passo.sdk.data_import import DataImport
from passo.sdk.form import Form, create_default_form
from passo.sdk.metric import Metric
from passo.sdk.params import Params, ParamUpdates, RowParams
from passo.sdk.problem import Problem
from passo.sdk.step_store import StepStore
from passo.sdk.steps import TaggedStep
from passo.sdk.view import View

TerminationReason = Literal["solved", "converged", "no-path", "diverged", "limit", "finished"]
ViewType = type[View[Any, Any]]
ParamsT = TypeVar("ParamsT", bound=Params)
ProblemT = TypeVar("ProblemT", bound=Problem[Any])
StepT = TypeVar("StepT", bound=TaggedStep)


@dataclass(frozen=True)
class Preset:
    """A named example. Links refer to it, so its name and values are permanent once released."""

    name: str
    title: str  # untranslated
    values: ParamUpdates = field(default_factory=dict)  # the parameters that differ from their defaults
    second_run_overrides: ParamUpdates = field(default_factory=dict)  # for a comparison preset


@dataclass(frozen=True)
class RunResult:
    termination_reason: TerminationReason
    values: Mapping[str, Any]  # the API's `result`; may hold numpy values

    def __post_init__(self) -> None:
        if self.termination_reason not in get_args(TerminationReason):
            raise ValueError(
                f"termination_reason must be one of {get_args(TerminationReason)}; received {self.termination_reason!r}."
            )


def get_termination_reason(last_step: TaggedStep) -> TerminationReason:
    """The tag of `last_step` if it names a `TerminationReason`, and otherwise "finished"."""
    if last_step.tag in get_args(TerminationReason):
        return cast(TerminationReason, last_step.tag)
    return "finished"


def _build_empty_result(problem: Problem[Any], steps: Sequence[TaggedStep]) -> RunResult:
    return RunResult(get_termination_reason(steps[-1]), {})


@dataclass(frozen=True, kw_only=True)
class Lesson(Generic[ParamsT, ProblemT, StepT]):
    """Connects the stages of a run: parameters → problem → steps → result and view.

    Its texts are untranslated: mark them with `_`.
    """

    slug: str  # the lesson's name in URLs
    title: str
    summary: str
    keywords: str = ""  # for the catalogue's search

    params_type: type[ParamsT]
    presets: Sequence[Preset]  # the first is the default, and has no values
    build_problem: Callable[[ParamsT], ProblemT]  # usually the `Problem` class
    generate_steps: Callable[[ProblemT], Iterable[StepT]]  # a pure function that yields at least one step
    build_result: Callable[[ProblemT, Sequence[StepT]], RunResult] = _build_empty_result
    view_type: ViewType | Callable[[ProblemT], ViewType]  # a `View` class, or a function that selects one
    form_type: type[Form[Any]] | None = None  # by default, the form that suits the problem's base class

    iteration_label: str = _("iteration")  # the name of the larger step size: a sweep, an epoch, an episode
    iteration_end_tags: Collection[str] = ()  # by default, every step ends an iteration
    # Replaces `iteration_end_tags`. It receives the steps and any index but the first and the last.
    is_iteration_end: Callable[[Sequence[StepT], int], bool] | None = None

    metric: Metric | None = None
    comparison_presets: Sequence[Preset] = ()  # Compare is offered only if there is one
    # The updates that make another exercise of the same kind, for Predict mode and worksheets.
    create_variant: Callable[[ProblemT, Random], ParamUpdates] | None = None
    data_import: DataImport | None = None
    # For a slow training: the fraction of it that is complete at a step. The page then plays a prefix of the
    # run while the rest is computed, so the view must accept any prefix.
    get_training_progress: Callable[[ProblemT, StepT], float] | None = None
    # Whether a training is slow enough for that preview, which costs a second view. It must be quick.
    is_slow: Callable[[ProblemT], bool] = lambda problem: True
    batching: Batching[ProblemT, StepT] | None = None  # used for queued trainings when the server is busy
    # For a run of very many steps: a compact store to record in, instead of a list. It also finds the ends of
    # the iterations.
    create_step_store: Callable[[ProblemT], StepStore[StepT]] | None = None
    # For benchmarks: the parameters of an input that is a given fraction of the largest realistic one.
    create_benchmark_params: Callable[[float], ParamUpdates] = lambda fraction: {}

    steps_per_second: float = 1  # the initial playback speed
    thumbnail_position: float = 0.6  # the catalogue's picture, as a fraction of the run
    thumbnail_preset: str | None = None  # by default the first

    def __post_init__(self) -> None:
        for name, expected_type in (("metric", Metric), ("data_import", DataImport)):
            value = getattr(self, name)
            if value is not None and not isinstance(value, expected_type):
                raise TypeError(f"Lesson.{name} must be a {expected_type.__name__}; received {value!r}.")
        if self.batching and self.create_step_store:
            raise TypeError("Lesson.batching and Lesson.create_step_store cannot be combined.")
        if self.data_import and not issubclass(self.params_type, RowParams):
            raise TypeError(f"Lesson.data_import requires {self.params_type.__name__} to extend RowParams.")

    def create_problem(self, values: ParamUpdates) -> ProblemT:
        """Raises pydantic's `ValidationError` for invalid `values`, and `InputError` for an invalid problem."""
        problem = self.build_problem(self.params_type.model_validate(values))
        problem.validate()
        return problem

    def create_form(self, problem: ProblemT) -> Form[Any]:
        return self.form_type(problem) if self.form_type else create_default_form(problem)

    def get_view_type(self, problem: ProblemT) -> ViewType:
        return self.view_type if isinstance(self.view_type, type) else self.view_type(problem)

    def has_preview(self, problem: ProblemT) -> bool:
        """Whether the page plays the first steps of `problem` while the rest are computed."""
        return self.get_training_progress is not None and self.is_slow(problem)

    def has_quiz(self, problem: ProblemT) -> bool:
        return self.get_view_type(problem).has_quiz()

    def find_iteration_ends(self, steps: Sequence[StepT]) -> list[int]:
        """The indices of the steps that end an iteration, always with the first and the last."""
        inner_indices: Iterable[int] = range(1, len(steps) - 1)
        if self.is_iteration_end:
            inner_indices = [index for index in inner_indices if self.is_iteration_end(steps, index)]
        elif self.iteration_end_tags:
            inner_indices = [index for index in inner_indices if steps[index].tag in self.iteration_end_tags]
        return [0, *inner_indices, len(steps) - 1] if len(steps) > 1 else [0]

    @cached_property
    def package_directory(self) -> Path:
        """The directory of the module that defines `view_type`. It holds the notes and `locale/`."""
        return Path(inspect.getfile(self.view_type)).parent

    def get_localizer(self, language: Language) -> Localizer:
        return get_localizer(language, self.package_directory)

    def read_notes(self, language: Language) -> str:
        """The Markdown of `notes.LANGUAGE.md`, or else of the English notes. Empty if there are neither."""
        for name in (f"notes.{language}.md", "notes.en.md"):
            path = self.package_directory / name
            if path.is_file():
                return path.read_text(encoding="utf-8")
        return ""


AnyLesson = Lesson[Any, Any, Any]
