"""How a lesson presents a run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from passo.panels.base import Slot
from passo.sdk.components import Layout
from passo.sdk.handlers import find_handler_names
from passo.sdk.listing import CodeListing
from passo.sdk.metric import Metric
from passo.sdk.presenter import Presenter
from passo.sdk.problem import ProblemT
from passo.sdk.questions import Quiz, collect_questions
from passo.sdk.steps import StepContext, StepT
from passo.sdk.tools import Tool


@dataclass(frozen=True)
class ComparisonSpec:
    """What one run contributes to a comparison of two."""

    metric: Metric  # plotted at the end of each iteration
    # The runs diverge at the first step whose keys differ. By default the key is the metric's value.
    get_state_key: Callable[[StepContext[Any]], object] | None = None
    summary: Mapping[str, str] = field(
        default_factory=dict
    )  # translated label -> text, for the outcome table
    slot: Slot = "main"  # the panel that is shown


class View(Presenter[ProblemT, StepT], ABC):
    """Presents one run in one language. It needs a layout, a code listing, and `@narrates` methods."""

    @abstractmethod
    def create_layout(self) -> Layout:
        """The run's components. It is called once."""

    @abstractmethod
    def get_code_listing(self) -> CodeListing:
        """The functions whose pseudocode and source appear beside the picture."""

    def create_narrators(self) -> Sequence[object]:
        """The objects whose `@narrates` methods describe the steps. It is called once."""
        return [self]

    def create_tools(self) -> Sequence[Tool]:
        """The tools that edit the problem on its picture."""
        return ()

    def create_quiz(self) -> Quiz:
        """The questions of Predict mode and worksheets. By default, those of the view's `@asks` methods."""
        return collect_questions(self)

    @classmethod
    def has_quiz(cls) -> bool:
        return cls.create_quiz is not View.create_quiz or bool(find_handler_names("asks", cls))

    def create_comparison_spec(self) -> ComparisonSpec:
        """By default, a comparison plots `Lesson.metric` and reports its final value."""
        metric = self.context.metric
        if metric is None:
            raise NotImplementedError("A comparison requires Lesson.metric or View.create_comparison_spec.")
        final_value = metric.get_value(self.problem, self.context.get_step_context(len(self.steps) - 1))
        summary = {self.localizer.translate(metric.title): self.localizer.format_number(final_value)}
        return ComparisonSpec(metric, summary=summary)
