"""The preprocessing lesson's view."""

from collections.abc import Sequence

import numpy as np

from passo.algorithms import preprocessing
from passo.algorithms.preprocessing import PreprocessingStep, Scored, drop_missing
from passo.lessons.preprocessing.components import DataTable, DetailChart
from passo.lessons.preprocessing.narration import PreprocessingNarrator
from passo.lessons.preprocessing.problem import PreprocessingProblem
from passo.lessons.preprocessing.questions import PreprocessingQuestions
from passo.sdk import CodeListing, ComparisonSpec, Layout, Metric, Quiz, StepContext, Tool, _, find_last_step
from passo.sdk.tables import TableView

LISTED_FUNCTIONS = (
    preprocessing.preprocess_table,
    preprocessing.compute_fences,
    preprocessing.find_outliers,
    preprocessing.treat_outliers,
    preprocessing.compute_fill_value,
    preprocessing.fit_scaler,
    preprocessing.create_codebook,
)


def compute_widest_range(problem: PreprocessingProblem, current: StepContext[PreprocessingStep]) -> float:
    """The largest difference between two values of one attribute."""
    return max(float(np.ptp(drop_missing(values.ravel()))) for values in current.step.table.values())


def serialize_table(current: StepContext[PreprocessingStep]) -> bytes:
    return b"".join(values.tobytes() for values in current.step.table.values())


WIDEST_RANGE = Metric(_("Widest range"), compute_widest_range, allow_log_scale=True)


class PreprocessingView(TableView[PreprocessingProblem, PreprocessingStep]):
    def create_layout(self) -> Layout:
        return Layout(DataTable(self.context), DetailChart(self.context), main_width_fraction=0.62)

    def get_code_listing(self) -> CodeListing:
        return CodeListing(LISTED_FUNCTIONS)

    def create_narrators(self) -> Sequence[object]:
        return [PreprocessingNarrator(self.context)]

    def create_tools(self) -> Sequence[Tool]:
        return [self.create_cell_tool()]

    def create_quiz(self) -> Quiz:
        return PreprocessingQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        accuracy = self.localizer.format_percent(find_last_step(self.steps, Scored).accuracy)
        return ComparisonSpec(
            WIDEST_RANGE, serialize_table, {self.localizer.format_text("accuracy"): accuracy}
        )
