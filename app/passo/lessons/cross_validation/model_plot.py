"""The examples, with a model's decision regions and the examples that it is scored on."""

from collections.abc import Iterator

import numpy as np

from passo.algorithms.cross_validation import (
    Averaged,
    FinalModelScored,
    FoldStep,
    Hyperparameters,
    Reserved,
    Scored,
    ValidationStep,
)
from passo.lessons.cross_validation.model import NeighborLearner
from passo.lessons.cross_validation.presenter import HELD_OUT_ROLE, Context, ValidationPresenter
from passo.sdk import Ints, StepContext, cache_method_weakly, find_steps
from passo.sdk.panels import LegendEntry, Mesh, PanelState, PlotMark
from passo.sdk.points import MAX_HIGHLIGHT_RINGS

MAX_FINE_MESH_POINTS = 200  # with more examples, the decision regions use a coarser mesh
MAX_CACHED_MODELS = 64


class ModelPlot(ValidationPresenter):
    def __init__(self, context: Context, held_out_label: str) -> None:
        super().__init__(context)
        self.panel = self.create_scatter_plot(
            self.localizer.format_message("Examples"),
            LegendEntry(HELD_OUT_ROLE, held_out_label, "ring"),
            LegendEntry("pruned", self.localizer.format_message("wrong"), "ring"),
            include_points=False,
        )
        self._mesh = Mesh(self.panel, 70 if len(self.x) <= MAX_FINE_MESH_POINTS else 20)
        self.get_regions = cache_method_weakly(self._create_regions, MAX_CACHED_MODELS)

    def create_held_out_marks(self, held_out: Ints, misclassified: Ints | None = None) -> Iterator[PlotMark]:
        """A ring around each of `held_out`. Once they are scored, the `misclassified` get a double ring."""
        if len(held_out) <= MAX_HIGHLIGHT_RINGS:
            yield self.create_points("held", held_out)
        others = np.setdiff1d(held_out, [] if misclassified is None else misclassified)
        yield self.create_highlight_rings("rings", others, HELD_OUT_ROLE)
        if misclassified is not None:
            yield self.create_highlight_rings("wrong", misclassified, "pruned", extra_size=12)
            yield self.create_highlight_rings("very wrong", misclassified, "pruned", extra_size=19)

    def _create_regions(self, fold_index: int | None, hyperparameters: Hyperparameters) -> list[PlotMark]:
        """The regions of a fold's model or, if `fold_index` is None, of a model of all but the test set."""
        if fold_index is None:
            training = np.sort(self.problem.development_indices)
        else:
            training, _held_out = self.problem.folds[fold_index]
        votes = NeighborLearner(self.sample).predict_votes(self._mesh.points, training, hyperparameters)
        return self._mesh.create_regions(votes)


class FoldModelPlot(ModelPlot):
    def __init__(self, context: Context) -> None:
        super().__init__(context, context.localizer.format_message("held out"))

    def render(self, current: StepContext[ValidationStep]) -> PanelState:
        step = current.step
        if isinstance(step, FoldStep):
            return PanelState(list(self._create_fold_marks(step)))
        marks: list[PlotMark] = [self.create_points("trained")]
        if isinstance(step, Averaged):
            misclassified = np.concatenate([score.misclassified for score in find_steps(self.steps, Scored)])
            marks += self.create_held_out_marks(np.empty(0, dtype=np.intp), misclassified)
        return PanelState(marks)

    def _create_fold_marks(self, step: FoldStep) -> Iterator[PlotMark]:
        training, held_out = self.problem.folds[step.fold_index]
        yield from self.get_regions(step.fold_index, step.hyperparameters)
        if isinstance(step, Scored):
            yield self.create_points("trained", training, opacity=0.45)
            yield from self.create_held_out_marks(held_out, step.misclassified)
        else:
            yield self.create_points("trained", training, opacity=1)
            yield from self.create_held_out_marks(held_out)


class TrialModelPlot(ModelPlot):
    def __init__(self, context: Context) -> None:
        super().__init__(context, context.localizer.format_message("test"))

    def render(self, current: StepContext[ValidationStep]) -> PanelState:
        step, problem = current.step, self.problem
        marks: list[PlotMark] = [self.create_points("trained", problem.development_indices)]
        if isinstance(step, Reserved):
            marks += self.create_held_out_marks(problem.test_indices)
        else:
            marks += self.get_regions(None, step.hyperparameters)
        if isinstance(step, FinalModelScored):
            marks += self.create_held_out_marks(problem.test_indices, step.misclassified)
        return PanelState(marks)
