"""AdaBoost's view: the weighted examples with the current tree, the ensemble, and a table of the rounds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from passo.algorithms.boosting import (
    AdaBoostFinished,
    AdaBoostStep,
    LearnerFitted,
    LearnerStep,
    PerfectLearnerFound,
    WeightedLearnerStep,
    adaboost,
)
from passo.algorithms.decision_tree.growing import Node, predict_with_tree
from passo.lessons.boosting.adaboost_narration import AdaBoostNarrator, AdaBoostPresenter
from passo.lessons.boosting.adaboost_questions import AdaBoostQuestions
from passo.lessons.boosting.presenter import BoostingContext
from passo.lessons.boosting.view import BoostingView
from passo.sdk import CodeListing, Layout, Quiz, StepContext, cache_method_weakly
from passo.sdk.panels import (
    Cell,
    LegendEntry,
    Mesh,
    PanelState,
    PlotMark,
    Role,
    Row,
    Table,
    create_header_row,
)
from passo.sdk.points import (
    MAX_HIGHLIGHT_RINGS,
    MAX_LABELLED_POINTS,
    compute_leaf_bounds,
    create_leaf_areas,
    format_split,
)

AXIS_MARGIN = 0.16
MIN_POINT_AREA, MAX_POINT_AREA = 0.15, 14  # relative to a point with the mean weight
RING_EXTRA_SIZE = 11  # in pixels
MAX_EXACT_THRESHOLDS = 100  # an ensemble with more is evaluated on a uniform mesh
UNIFORM_MESH_RESOLUTION = 70
CONFIDENCE_LEVELS = (0.25, 0.6)
MAX_LISTED_ROUNDS = 30
FULL_BAR_ALPHA = 1.5


class AdaBoostView(BoostingView):
    ensemble_slot = "beside"

    def __init__(self, context: BoostingContext) -> None:
        super().__init__(context)
        self._weight_plot = WeightPlot(context)

    def create_layout(self) -> Layout:
        return Layout(
            self._weight_plot, EnsemblePlot(self.context), RoundTable(self.context), main_width_fraction=0.5
        )

    def get_code_listing(self) -> CodeListing:
        return CodeListing([adaboost])

    def create_narrators(self) -> Sequence[object]:
        return [AdaBoostNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return AdaBoostQuestions(self.context, self._weight_plot).create_quiz()


class WeightPlot(AdaBoostPresenter):
    """Points whose areas show their weights, over the current tree's regions. Its errors have rings."""

    axis_margin = AXIS_MARGIN

    def __init__(self, context: BoostingContext) -> None:
        super().__init__(context)
        self.panel = self.create_scatter_plot(
            self.localizer.format_message("Weights"),
            LegendEntry("pruned", self.localizer.format_message("wrong"), "ring"),
            include_points=self.is_dense,
        )
        self._get_leaf_areas = cache_method_weakly(self._create_leaf_areas, 1)

    def render(self, current: StepContext[AdaBoostStep]) -> PanelState:
        step = current.step
        areas = (len(step.w) * step.w).clip(MIN_POINT_AREA, MAX_POINT_AREA)
        rows = np.arange(len(step.w))
        if self.is_dense:  # only the heaviest points are scaled
            rows = np.sort(np.argsort(-step.w, kind="stable")[:MAX_HIGHLIGHT_RINGS])
        marks: list[PlotMark] = [self.create_points("heaviest", rows, weights=areas[rows])]
        if isinstance(step, LearnerStep) and not isinstance(step, AdaBoostFinished):
            error_rows = rows[step.h[rows] != self.problem.targets[rows]]
            ring_areas = (np.sqrt(areas[error_rows]) + RING_EXTRA_SIZE / self.point_size) ** 2
            marks += self._get_leaf_areas(step.tree)
            marks.append(
                replace(self.create_highlight_rings("wrong", error_rows, "pruned", 0), weights=ring_areas)
            )
        labels = {
            row: self.localizer.format_number(weight, 2)
            for row, weight in enumerate(step.w[:MAX_LABELLED_POINTS])
        }
        marks += self.create_point_labels(self.panel, labels, "plain", 14 + self.point_size * areas**0.5 / 2)
        return PanelState(marks)

    def _create_leaf_areas(self, tree: Node) -> list[PlotMark]:
        return list(create_leaf_areas(compute_leaf_bounds(self.panel, tree)))


class EnsemblePlot(AdaBoostPresenter):
    """The regions of the weighted vote. The examples that it misclassifies have rings."""

    axis_margin = AXIS_MARGIN

    def __init__(self, context: BoostingContext) -> None:
        super().__init__(context)
        self.panel = self.create_scatter_plot(self.localizer.format_message("Ensemble"))
        thresholds = [self.list_thresholds(axis) for axis in range(2)]
        if sum(map(len, thresholds)) <= MAX_EXACT_THRESHOLDS:
            self._mesh = Mesh(self.panel, 2, thresholds)
        else:
            self._mesh = Mesh(self.panel, UNIFORM_MESH_RESOLUTION)
        self._get_mesh_votes = cache_method_weakly(self._compute_mesh_votes)
        self._get_regions = cache_method_weakly(self._create_regions, 1)  # a round's steps share them

    def render(self, current: StepContext[AdaBoostStep]) -> PanelState:
        step = current.step
        if isinstance(step, PerfectLearnerFound):
            alphas = {step.tree: 1.0}
        else:
            alphas = {addition.tree: addition.alpha for addition in self.list_additions(current)}
        note = self.localizer.format_plural("{n} tree", "{n} trees", len(alphas))
        if not alphas:
            return PanelState([], note=note)
        regions = self._get_regions(tuple(alphas), tuple(alphas.values()))
        is_misclassified = (step.F > 0) != (self.problem.targets > 0)
        return PanelState(
            [*regions, self.create_highlight_rings("wrong", is_misclassified, "pruned")], note=note
        )

    def _create_regions(self, trees: tuple[Node, ...], alphas: tuple[float, ...]) -> list[PlotMark]:
        mean_votes = np.average(list(map(self._get_mesh_votes, trees)), axis=0, weights=alphas)
        scores = np.column_stack([np.zeros_like(mean_votes), mean_votes])
        return self._mesh.create_regions(scores, CONFIDENCE_LEVELS)

    def _compute_mesh_votes(self, tree: Node) -> NDArray[np.signedinteger]:
        """The output of `tree`, −1 or +1, at each mesh point."""
        return 2 * predict_with_tree(tree, self._mesh.points).astype(np.int8) - 1


class RoundTable(AdaBoostPresenter):
    @property
    def panel(self) -> Table:
        return Table(
            title=self.localizer.format_message("Rounds"), align="rlrr", extent=(self.params.rounds + 1, 38)
        )

    def render(self, current: StepContext[AdaBoostStep]) -> PanelState:
        step = current.step
        rows = [create_header_row("t", "h", "ε", "α")]
        if isinstance(step, LearnerStep):
            earlier_rounds = self.list_additions(current)[max(0, step.t - MAX_LISTED_ROUNDS) : step.t - 1]
            rows += [self._create_row(addition, "plain") for addition in earlier_rounds]
            rows.append(self._create_row(step, "current"))
        return PanelState(rows)

    def _create_row(self, step: LearnerStep, role: Role) -> Row:
        localizer = self.localizer
        split = format_split(step.tree, self.axis_names, self.x, localizer, 7) if step.tree.children else "—"
        return Row(
            str(step.t),
            (str(step.t), split, localizer.format_number(step.epsilon), self._create_alpha_cell(step)),
            role,
        )

    def _create_alpha_cell(self, step: LearnerStep) -> Cell | str:
        if isinstance(step, WeightedLearnerStep):
            return Cell(
                self.localizer.format_number(step.alpha), "done", bar=min(step.alpha / FULL_BAR_ALPHA, 1)
            )
        if isinstance(step, LearnerFitted):
            return ""
        return Cell(self.localizer.format_number(np.nan), "done", bar=0.0)  # an early stop has no α
