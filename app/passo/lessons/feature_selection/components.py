"""The subsets as they are tried, their accuracy by size, the ranking, and the first rows of the table."""

from passo.algorithms.feature_selection import (
    SCORE_DECIMALS,
    AttributeScored,
    ChangeStep,
    Finished,
    Kept,
    SelectionStep,
    Started,
    SubsetStep,
    Tried,
)
from passo.lessons.feature_selection.presenter import SelectionPresenter
from passo.lessons.feature_selection.problem import MERITS, SelectionProblem
from passo.sdk import StepContext, ViewContext, find_steps, get_page_range
from passo.sdk.formatting import count_column_decimals
from passo.sdk.panels import (
    Axis,
    Cell,
    Line,
    Marker,
    PanelState,
    Plot,
    PlotMark,
    Point,
    Points,
    Role,
    Row,
    Table,
    create_header_row,
    truncate_text,
)

MAX_VISIBLE_TRIALS = 40
MAX_VISIBLE_EXAMPLES = 12

SelectionContext = ViewContext[SelectionProblem, SelectionStep]


class TrialTable(SelectionPresenter):
    """A row for each subset tried so far, with a dot for each of its attributes."""

    def __init__(self, context: SelectionContext) -> None:
        super().__init__(context)
        self.panel = Table(
            title=self.localizer.format_message("Subsets tried"),
            align="c" * (self.max_visible_columns + 1),
            extent=(len(find_steps(self.steps, Tried)) + 2, 52),
        )

    def render(self, current: StepContext[SelectionStep]) -> PanelState:
        step, past_steps = current.step, self.steps[: current.index + 1]
        columns = get_page_range(
            self.find_focus_column(step), len(self.column_names), self.max_visible_columns
        )
        kept_subsets = {past.subset for past in past_steps if isinstance(past, Kept | Finished)}
        trials = [(index, past) for index, past in enumerate(past_steps) if isinstance(past, Started | Tried)]
        rows = [self._create_header(step, columns)]
        for index, trial in trials[-MAX_VISIBLE_TRIALS:]:
            is_kept = trial.subset in kept_subsets or (
                isinstance(trial, Started) and self.problem.is_stepwise
            )
            role: Role = "best" if is_kept else "plain"
            if isinstance(step, SubsetStep) and step.subset == trial.subset:
                role = "current"
            cells = [_create_membership_cell(trial, j) for j in columns]
            accuracy = self.localizer.format_percent(trial.accuracy)
            cells.append(Cell(accuracy, "best" if is_kept else "done", bar=trial.accuracy))
            rows.append(Row(str(index), tuple(cells), role))
        return PanelState(rows)

    def _create_header(self, step: SelectionStep, columns: range) -> Row:
        current_column = step.j if isinstance(step, AttributeScored | ChangeStep) else None
        names = [
            Cell(self.get_column_label(j, 8), "current" if j == current_column else None) for j in columns
        ]
        return create_header_row(*names, self.localizer.format_message("accuracy"))


def _create_membership_cell(trial: SubsetStep, j: int) -> Cell:
    if j not in trial.subset:
        return Cell("·")
    is_added = isinstance(trial, Tried) and trial.j == j
    return Cell("●", "current" if is_added else "done", shade=0.5)


class AccuracyPlot(SelectionPresenter):
    """The accuracy of each trial against its number of attributes, and the path of the search."""

    def __init__(self, context: SelectionContext) -> None:
        super().__init__(context)
        x_title = self.localizer.format_message("attributes in use")
        self.panel = Plot(
            title=self.localizer.format_message("Accuracy"),
            x=Axis(x_title, -0.4, len(self.column_names) + 0.4, integer_ticks=True),
            y=Axis.from_values("", [step.accuracy for step in find_steps(self.steps, SubsetStep)]),
        )

    def render(self, current: StepContext[SelectionStep]) -> PanelState:
        step, past_steps = current.step, self.steps[: current.index + 1]
        path_type = Kept if self.problem.is_stepwise else Tried
        path = [_get_size_and_accuracy(past) for past in past_steps if isinstance(past, (Started, path_type))]
        marks: list[PlotMark] = [
            Points(
                "tried",
                [_get_size_and_accuracy(trial) for trial in find_steps(past_steps, Tried)],
                "done",
                size=13,
            ),
            Line("path", path, "best", 3),
            Points("kept", path, "best", size=15),
        ]
        if isinstance(step, Finished):
            marks.append(Marker("now", _get_size_and_accuracy(step), "best", "star", 32))
        elif isinstance(step, SubsetStep):
            marks.append(Marker("now", _get_size_and_accuracy(step), "current", "circle", 20))
        return PanelState(marks)


def _get_size_and_accuracy(step: SubsetStep) -> Point:
    return len(step.subset), step.accuracy


class RankingTable(SelectionPresenter):
    """The merits computed so far, from the highest. In a quiz they stay in column order."""

    def __init__(self, context: SelectionContext) -> None:
        super().__init__(context)
        self.panel = Table(title=self.localizer.translate(MERITS[self.params.merit]), align="lrl")

    def render(self, current: StepContext[SelectionStep]) -> PanelState:
        step, scores = current.step, find_steps(self.steps[: current.index + 1], AttributeScored)
        merits = [score.merit for score in scores]
        max_merit, decimals = max(merits, default=0) or 1, count_column_decimals(merits)
        if not self.context.hide_answers:
            scores.sort(key=lambda score: -round(score.merit, SCORE_DECIMALS))
        rows = []
        for score in scores:
            role: Role = "plain"
            if score is step:
                role = "current"
            elif isinstance(step, SubsetStep) and score.j in step.subset:
                role = "best"
            cell = Cell(
                self.localizer.format_number(score.merit, decimals), "done", bar=score.merit / max_merit
            )
            rows.append(Row(str(score.j), (self.column_names[score.j], cell), role))
        return PanelState(rows)


class ExampleTable(SelectionPresenter):
    """The current attribute beside the class, for the first rows."""

    def __init__(self, context: SelectionContext) -> None:
        super().__init__(context)
        self.panel = Table(title=self.localizer.format_message("Examples"), align="lrl")

    def render(self, current: StepContext[SelectionStep]) -> PanelState:
        problem, j = self.problem, self.find_focus_column(current.step)
        target_name = truncate_text(self.translate_label(problem.target.name), 9)
        rows = [create_header_row("#", self.get_column_label(j, 14), target_name)]
        columns = self.get_visible_columns(j)
        for i, code in enumerate(problem.attributes[j].codes[:MAX_VISIBLE_EXAMPLES]):
            number = str(self.params.get_row_number(i))
            cells = (number, self.format_cell(j, code), self.create_class_cell(problem.y[i]))
            rows.append(Row(self.get_row_key(i, columns), cells))
        return PanelState(rows)
