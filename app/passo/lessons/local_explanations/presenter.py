"""What the three methods share: the opening sentence, and the table of the example's values."""

from collections.abc import Mapping

from passo.algorithms.local_explanations.counterfactual import SearchStarted
from passo.algorithms.local_explanations.lime import LimeStarted
from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import Highlight, Narration, Step, StepContext, ViewContext, narrates
from passo.sdk.panels import Cell, PanelState, Row, Table, truncate_text
from passo.sdk.tables import TablePresenter

MAX_TABLE_NAME_LENGTH = 16


class LocalPresenter(TablePresenter[LocalProblem, Step]):
    max_name_length = 22

    def __init__(self, context: ViewContext[LocalProblem, Step]) -> None:
        super().__init__(context)
        self.class_name = self.class_names[self.problem.class_index]
        self.probability_label = f"p({self.class_name})"
        self.axis_names = [self.column_names[index] for index in self.problem.plane_columns]


class LocalNarrator(LocalPresenter):
    @narrates(LimeStarted, SearchStarted)
    def narrate_example(self, current: StepContext[Step]) -> Narration:
        p = Highlight(self.problem.prediction)
        if self.problem.should_explain_predicted_class:
            sentence = self.localizer.format_message(
                "The model predicts {name} for this example, with p ≈ {p}. To find out why, we cannot look inside it: we can only ask it questions.",
                name=Highlight(self.class_name, "class-1"),
                p=p,
            )
        else:
            sentence = self.localizer.format_message(
                "The model gives this example {label} ≈ {p}. To find out why, we cannot look inside it: we can only ask it questions.",
                label=self.probability_label,
                p=p,
            )
        return Narration(sentence)


class ExampleTable(LocalPresenter):
    def __init__(self, context: ViewContext[LocalProblem, Step]) -> None:
        super().__init__(context)
        name_width = min(MAX_TABLE_NAME_LENGTH, max(10, *map(len, self.column_names)))
        self.panel = Table(
            title=self.localizer.format_message("Example"),
            align="lrr",
            extent=(len(self.column_names) + 2, 20 + name_width),
        )

    def render(self, current: StepContext[Step]) -> PanelState:
        return self.render_changes({}, "")

    def render_changes(self, new_values: Mapping[int, str], new_prediction: str) -> PanelState:
        """The table, with `new_prediction` and `new_values` (by attribute index) in its last column."""
        localizer, problem = self.localizer, self.problem
        prediction = Cell(localizer.format_number(problem.prediction), "current")
        rows = [Row("p", (self.probability_label, prediction, Cell(new_prediction, "best")))]
        for j, name in enumerate(self.column_names):
            label, value = truncate_text(name, MAX_TABLE_NAME_LENGTH), self.format_cell(j, problem.example[j])
            rows.append(Row(str(j), (label, value, Cell(new_values.get(j, ""), "best"))))
        if self.params.query:
            note = localizer.format_message("row {n}, moved", n=problem.row_number)
        else:
            note = localizer.format_message("row {n}", n=problem.row_number)
        return PanelState(rows, note=note)
