"""The search space, and the table of trials."""

from passo.algorithms.cross_validation import EstimateStep, Tried, ValidationStep
from passo.lessons.cross_validation.model import MAX_NEIGHBORS
from passo.lessons.cross_validation.presenter import Context, ValidationPresenter
from passo.lessons.cross_validation.problem import MAX_POWER
from passo.sdk import StepContext, find_steps
from passo.sdk.formatting import count_column_decimals
from passo.sdk.panels import (
    Axis,
    Cell,
    Marker,
    PanelState,
    Plot,
    PlotMark,
    Points,
    Row,
    Table,
    create_header_row,
)

RUG_POSITION = -0.17  # on the q axis, for the marks of the values of k that were tried


def find_trials(current: StepContext[ValidationStep]) -> list[Tried]:
    """The trials up to and including the current step."""
    return find_steps(current.steps[: current.index + 1], Tried)


class SearchSpacePlot(ValidationPresenter):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.panel = Plot(
            title=self.localizer.format_message("Settings tried"),
            x=Axis("k", -1, MAX_NEIGHBORS + 2, integer_ticks=True),
            y=Axis("q", -0.2, MAX_POWER + 0.2),
        )

    def render(self, current: StepContext[ValidationStep]) -> PanelState:
        step = current.step
        tried = [trial.hyperparameters for trial in find_trials(current)]
        marks: list[PlotMark] = [
            Points("waiting", self.problem.candidates[len(tried) :], "muted", size=12),
            Points("tried", tried, "done", size=16),
            Points("along", [(k, RUG_POSITION) for k, _power in tried], "done", size=9, symbol="triangle-up"),
        ]
        if isinstance(step, Tried):
            marks.append(Marker("now", step.hyperparameters, "current", "circle", 26))
        elif isinstance(step, EstimateStep):
            marks.append(Marker("now", step.hyperparameters, "best", "star", 26))
        return PanelState(marks)


class TrialTable(ValidationPresenter):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.panel = Table(title=self.localizer.format_message("Trials"), align="rrrr")

    def render(self, current: StepContext[ValidationStep]) -> PanelState:
        localizer, step, trials = self.localizer, current.step, find_trials(current)
        if isinstance(step, Tried):
            current_index = len(trials) - 1
        else:
            current_index = self.problem.candidates.index(step.hyperparameters)
        errors = [trial.mean_error for trial in trials]
        max_error, decimals = max(errors, default=1) or 1, count_column_decimals(errors)
        rows = [create_header_row(localizer.format_message("trial"), "k", "q", "E")]
        for index, trial in enumerate(trials):
            k, power = trial.hyperparameters
            error_text = localizer.format_number(trial.mean_error, decimals, fixed=True)
            error_cell = Cell(error_text, "pruned", bar=trial.mean_error / max_error)
            cells = (str(index + 1), str(k), localizer.format_number(power), error_cell)
            rows.append(Row(str(index), cells, "current" if index == current_index else "plain"))
        return PanelState(rows)
