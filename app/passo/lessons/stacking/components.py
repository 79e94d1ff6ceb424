"""The current model's regions over the examples, and the table of predictions or accuracies."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from passo.algorithms.stacking import (
    Combined,
    Evaluated,
    FoldPredicted,
    GateUpdated,
    ModelTrained,
    PredictionStep,
    Started,
    predict_with_models,
)
from passo.lessons.stacking.presenter import MODEL_ROLES, StackingContext, StackingPresenter
from passo.lessons.stacking.problem import MODEL_NAMES
from passo.sdk import Floats, Step, StepContext
from passo.sdk.panels import (
    Cell,
    LegendEntry,
    Marker,
    Mesh,
    PanelState,
    PlotMark,
    Row,
    Table,
    create_header_row,
    get_class_role,
)

MAX_FINE_MESH_POINTS = 400  # with more examples, the mesh is coarser
MAX_PREDICTION_ROWS = 20


class RegionPlot(StackingPresenter):
    def __init__(self, context: StackingContext) -> None:
        super().__init__(context)
        localizer = self.localizer
        self.panel = self.create_scatter_plot(
            localizer.format_message("Examples"),
            LegendEntry("pruned", localizer.format_message("wrong"), "ring"),
            extra_points=self.problem.query,
            include_points=False,
        )
        self._training_points = self.create_points("training", self.training_rows)
        self._mesh = Mesh(self.panel, 40 if len(self.x) <= MAX_FINE_MESH_POINTS else 24)
        self._mesh_x = self.problem.standardize(self._mesh.points)

    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        query = Marker("query", self.query_position, size=24, text="?")
        marks = [*self._create_regions(step), *self._create_example_marks(step), query]
        if isinstance(step, ModelTrained):
            return PanelState(marks, note=self.localizer.translate(MODEL_NAMES[step.model_index]))
        if isinstance(step, GateUpdated):
            return PanelState(marks, note=self.localizer.format_message("whom the gate trusts"))
        return PanelState(marks)

    @cached_property
    def _mesh_probabilities(self) -> Floats:
        return predict_with_models(self.problem.models, self._mesh_x)

    def _create_regions(self, step: Step) -> Iterable[PlotMark]:
        """The region of each class or, while the gate trains, that of each model."""
        if isinstance(step, GateUpdated):
            # Two columns that never win give the models the colours after those of the classes.
            padding = np.full((len(self._mesh_x), 2), -1)
            scores = np.hstack([padding, step.combiner.compute_weights(self._mesh_x)])
            return self._mesh.create_regions(scores, (0.3, 0.6))
        if isinstance(step, ModelTrained):
            p = self._mesh_probabilities[:, step.model_index]
        elif isinstance(step, Combined | Evaluated):
            p = step.combiner.predict(self._mesh_x, self._mesh_probabilities)
        else:
            return ()
        return self._mesh.create_regions(np.column_stack([1 - p, p]), (0.6,))

    def _create_example_marks(self, step: Step) -> Iterator[PlotMark]:
        if isinstance(step, Evaluated):
            yield replace(self._training_points, opacity=0.25)
            yield self.create_points("test", self.test_rows, size=self.point_size + 1)
            yield self.create_highlight_rings("wrong", self.test_rows[step.is_wrong[:, -1]], "pruned")
            return
        yield self._training_points
        if isinstance(step, Started):
            yield self.create_points("test", self.test_rows, hollow=True, size=self.point_size + 1)
        if isinstance(step, FoldPredicted):
            yield self.create_highlight_rings("fold", self.training_rows[step.rows])


class PredictionTable(StackingPresenter):
    """The models' predictions for the training examples and, at the last step, the test accuracies."""

    def __init__(self, context: StackingContext) -> None:
        super().__init__(context)
        self.panel = Table(title=self.localizer.format_message("Figures"), align="lrrr")
        self._model_cells = list(map(Cell, map(self.localizer.translate, MODEL_NAMES), MODEL_ROLES))

    def render(self, current: StepContext[Step]) -> PanelState:
        step = current.step
        if isinstance(step, Evaluated):
            return PanelState(list(self._create_accuracy_rows(step)))
        rows = [create_header_row(self.localizer.format_message("Class"), *self._model_cells)]
        if isinstance(step, PredictionStep):
            rows.extend(self._create_prediction_rows(step))
        return PanelState(rows)

    def _create_prediction_rows(self, step: PredictionStep) -> Iterator[Row]:
        indices = step.rows if isinstance(step, FoldPredicted) else np.flatnonzero(np.isfinite(step.P[:, 0]))
        for index in indices[:MAX_PREDICTION_ROWS].tolist():
            class_cell = self.create_class_cell(self.y[self.training_rows[index]])
            yield Row(str(index), (class_cell, *map(self._create_probability_cell, step.P[index])))

    def _create_probability_cell(self, p: float) -> Cell:
        text = self.localizer.format_number(p, 2, fixed=True)
        return Cell(text, get_class_role(int(p > 0.5)), shade=round(abs(2 * p - 1), 1))

    def _create_accuracy_rows(self, step: Evaluated) -> Iterator[Row]:
        localizer = self.localizer
        yield create_header_row("", Cell(localizer.format_message("accuracy"), span=3))
        name_cells = [*self._model_cells, Cell(localizer.format_message("Ensemble"))]
        for index, (name_cell, accuracy) in enumerate(zip(name_cells, step.accuracies, strict=True)):
            cell = Cell(localizer.format_percent(accuracy), "done", bar=accuracy, span=3)
            is_ensemble = index == len(MODEL_NAMES)
            yield Row(f"score {index}", (name_cell, cell), "current" if is_ensemble else "plain")
