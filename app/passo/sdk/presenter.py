"""What views, components and narrators know about the run that they present."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, cast

from passo.i18n import Localizer
from passo.sdk.metric import Metric
from passo.sdk.problem import ParamsT, Problem, ProblemT
from passo.sdk.steps import StepContext, StepT

T = TypeVar("T")


@dataclass(frozen=True)
class ViewContext(Generic[ProblemT, StepT]):
    """One recorded run, in one language and one mode."""

    problem: ProblemT
    steps: Sequence[StepT]
    localizer: Localizer
    metric: Metric | None = None  # the lesson's
    hide_answers: bool = False  # in a quiz: omit whatever would reveal a later step
    is_compact: bool = False  # in a comparison: the panel has half its usual width
    compared_steps: Sequence[StepT] = ()  # in a comparison: the other run's steps, to share a scale with
    _cache: dict[object, object] = field(default_factory=dict, init=False, repr=False, compare=False)

    def get_step_context(self, index: int) -> StepContext[StepT]:
        return StepContext(self.steps[index], index, self.steps)

    def get_cached(self, compute: Callable[[ProblemT, Sequence[StepT]], T]) -> T:
        """`compute(problem, steps)`, evaluated once and shared by all presenters of this run."""
        if compute not in self._cache:
            self._cache[compute] = compute(self.problem, self.steps)
        return cast(T, self._cache[compute])


class Presenter(Generic[ProblemT, StepT]):
    """The base class of views, narrators and components.

    Threads share an instance and request steps in any order, so its methods must not depend on earlier calls.
    """

    def __init__(self, context: ViewContext[ProblemT, StepT]) -> None:
        self.context = context
        self.problem = context.problem
        self.steps = context.steps
        self.localizer = context.localizer

    @property
    def params(self: "Presenter[Problem[ParamsT], Any]") -> ParamsT:
        return self.problem.params
