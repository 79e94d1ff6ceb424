"""The table of class probabilities and test accuracy, before and after the attack."""

from passo.algorithms.adversarial_examples import AllExamplesAttacked, AttackStep, NetworkStep
from passo.lessons.adversarial_examples.presenter import AttackPresenter, predict_target
from passo.lessons.adversarial_examples.problem import AdversarialProblem
from passo.sdk import StepContext, ViewContext
from passo.sdk.panels import Cell, PanelState, Row, Table, create_header_row, get_class_role


class ProbabilityTable(AttackPresenter):
    def __init__(self, context: ViewContext[AdversarialProblem, NetworkStep]) -> None:
        super().__init__(context)
        title = self.localizer.format_message("Probabilities")
        self.panel = Table(title=title, align="lrr", extent=(len(self.class_names) + 2, 26))

    def render(self, current: StepContext[NetworkStep]) -> PanelState:
        step = current.step
        columns = [self.predict_clean_target(step)]
        if isinstance(step, AttackStep):
            columns.append(predict_target(self.problem, step))
        rows = [create_header_row("", "x", "x*")]
        for class_index, probabilities in enumerate(zip(*columns, strict=True)):
            role = get_class_role(class_index)
            cells = [Cell(self.localizer.format_percent(p), role, float(p)) for p in probabilities]
            rows.append(Row(str(class_index), (self.create_class_cell(class_index), *cells)))
        return PanelState([*rows, self._create_accuracy_row(step)])

    def _create_accuracy_row(self, step: NetworkStep) -> Row:
        cells = (
            self.localizer.format_message("accuracy"),
            self.format_accuracy(step, self.problem.test_inputs),
        )
        if isinstance(step, AllExamplesAttacked):
            return Row("accuracy", (*cells, self.format_accuracy(step, step.test_adv)), "current")
        return Row("accuracy", cells)
