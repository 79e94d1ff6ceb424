"""The shuffled test rows, and a bar for each attribute's rise in the error."""

from collections.abc import Iterator, Sequence

from passo.algorithms.feature_effects import (
    AttributeStep,
    BaselineMeasured,
    ImportanceComputed,
    ImportanceStarted,
    Ranked,
    Shuffled,
)
from passo.lessons.feature_effects.presenter import VISIBLE_ROW_COUNT, EffectsPresenter, PredictionTable
from passo.lessons.feature_effects.problem import EffectsProblem
from passo.sdk import Floats, Step, StepContext, ViewContext, find_last_step, find_steps
from passo.sdk.explanations import BarChart
from passo.sdk.panels import Cell, DiagramMark, Node, PanelState, Role

MIN_SCALE_END = 0.1  # so that negligible rises do not fill the chart


def compute_rise_range(steps: Sequence[Step]) -> tuple[float, float]:
    """The ends of a scale that holds 0 and every shuffle's rise in the error, if `steps` have any."""
    rises = []
    if shuffles := find_steps(steps, Shuffled):
        baseline_error = find_last_step(steps, BaselineMeasured).error
        rises = [shuffle.error - baseline_error for shuffle in shuffles]
    return min([0, *rises]), max(max(rises, default=0) * 1.05, MIN_SCALE_END)


def _get_attribute_index(step: Step) -> int:
    """The attribute that `step` is about, or else the first."""
    return step.j if isinstance(step, AttributeStep) else 0


class ImportancePresenter(EffectsPresenter):
    def __init__(self, context: ViewContext[EffectsProblem, Step]) -> None:
        super().__init__(context)
        self.baseline = find_last_step(self.steps, BaselineMeasured)
        self.importances = find_last_step(self.steps, Ranked).importances


class ShuffleTable(ImportancePresenter, PredictionTable):
    def render(self, current: StepContext[Step]) -> PanelState:
        step, j = current.step, _get_attribute_index(current.step)
        if isinstance(step, ImportanceStarted):
            return PanelState(list(self.create_rows(j, [], [])))
        rows = self.x[:VISIBLE_ROW_COUNT].copy()
        replacements = []
        if isinstance(step, Shuffled):
            replacements = self.x[step.order[:VISIBLE_ROW_COUNT], j].tolist()
            rows[:, j] = replacements
        evaluation = step if isinstance(step, Shuffled) else self.baseline
        predictions = self._create_prediction_cells(rows, evaluation.p[:VISIBLE_ROW_COUNT])
        note = self.localizer.format_message("error {e}", e=self.localizer.format_percent(evaluation.error))
        return PanelState(list(self.create_rows(j, replacements, predictions)), note=note)

    def _create_prediction_cells(self, rows: Floats, p: Floats) -> list[Cell]:
        """The predicted class or the probability `p` of each of `rows`, with a cross if it is incorrect."""
        if self.has_class_predictions:
            predicted = self.problem.predict_classes(rows)
            texts = [self.class_names[class_index] for class_index in predicted]
        else:
            predicted = (p > 0.5).astype(int)
            texts = list(map(self.format_probability, p))
        correctness = predicted == self.problem.y[self.problem.test_indices[:VISIBLE_ROW_COUNT]]
        return [
            Cell(text) if is_correct else Cell(f"✗ {text}", "pruned", shade=0.6)
            for text, is_correct in zip(texts, correctness, strict=True)
        ]


class ImportanceBars(ImportancePresenter):
    """A bar for each importance, and a dot for each shuffle. Two compared runs have the same scale."""

    def __init__(self, context: ViewContext[EffectsProblem, Step]) -> None:
        super().__init__(context)
        self._errors = [step.errors for step in find_steps(self.steps, ImportanceComputed)]
        ends = [*compute_rise_range(self.steps), *compute_rise_range(context.compared_steps)]
        self.chart = BarChart(len(self.column_names), min(ends), max(ends))
        self.panel = self.chart.create_panel(self.localizer.format_message("Rise in the error"))

    def render(self, current: StepContext[Step]) -> PanelState:
        step, current_j = current.step, _get_attribute_index(current.step)
        marks: list[DiagramMark] = []
        if isinstance(step, Ranked):
            for row, j in enumerate(step.ranking.tolist()):
                marks += self._create_row(row, j, "best", self.params.repeats)
        else:
            completed_count = current_j + 1 if isinstance(step, ImportanceComputed) else current_j
            for j in range(len(self.column_names)):
                role: Role = "current" if j == current_j else "done"
                if j < completed_count:
                    marks += self._create_row(j, j, role, self.params.repeats)
                else:
                    shuffle_count = step.repeat if isinstance(step, Shuffled) and j == step.j else 0
                    marks += self._create_row(j, j, role, shuffle_count, has_importance=False)
        return PanelState(marks, self.chart.get_position(current_j, 0))

    def _create_row(
        self, row: int, j: int, role: Role, shuffle_count: int, has_importance: bool = True
    ) -> Iterator[DiagramMark]:
        """The bar of attribute `j`, and the dots of its first `shuffle_count` shuffles."""
        importance = float(self.importances[j]) if has_importance else 0
        text = self.localizer.format_percent(importance) if has_importance else ""
        yield from self.chart.create_bar(str(j), row, self.column_names[j], text, (0, importance), role)
        for index, error in enumerate(self._errors[j][:shuffle_count]):
            position = self.chart.get_position(row, error - self.baseline.error)
            yield Node(f"{j} shuffle {index}", position, size=(11, 11), solid=True)
