"""The tables of the examples, the likelihoods and the posterior."""

import numpy as np

from passo.algorithms.arrays import argmax_with_tolerance
from passo.algorithms.naive_bayes import (
    BayesStep,
    DensityApplied,
    LikelihoodStep,
    Normalized,
    PriorsAssigned,
    normalize_scores,
)
from passo.lessons.naive_bayes.presenter import MAX_COLUMN_LABEL_LENGTH, BayesContext, BayesPresenter
from passo.sdk import MAX_CLASSES, TABLE_PAGE_SIZE, StepContext, find_steps
from passo.sdk.panels import (
    Cell,
    PanelState,
    Role,
    Row,
    Table,
    create_header_row,
    get_class_role,
    shorten_names,
    truncate_text,
)


class ExampleTable(BayesPresenter):
    """The query and the first examples. The cells from which the current likelihood comes are shaded."""

    def __init__(self, context: BayesContext) -> None:
        super().__init__(context)
        self.panel = Table(
            title=self.localizer.format_message("Examples"),
            align="r" + "l" * (self.max_visible_columns + 1),
            extent=(len(self.problem.y) + 2, 14 + 10 * len(self.get_visible_columns(0))),
        )

    def render(self, current: StepContext[BayesStep]) -> PanelState:
        step, problem = current.step, self.problem
        columns = self.get_visible_columns(step.j if isinstance(step, LikelihoodStep) else 0)
        names = [self.get_column_label(j, MAX_COLUMN_LABEL_LENGTH) for j in columns]
        target_name = truncate_text(self.translate_label(problem.target.name), MAX_COLUMN_LABEL_LENGTH)
        query_cells = [Cell(self.format_query_value(j), "current") for j in columns]
        rows = [create_header_row("#", *names, target_name), Row("query", ("?", *query_cells, ""), "current")]
        rows += [self._create_row(step, i, columns) for i in range(min(len(problem.y), TABLE_PAGE_SIZE))]
        return PanelState(rows)

    def _create_row(self, step: BayesStep, i: int, columns: range) -> Row:
        problem = self.problem
        role: Role = "plain"
        shaded_column = None
        if isinstance(step, LikelihoodStep):
            role = "muted"
            if problem.y[i] == step.c:
                role = get_class_role(step.c)
                matches_query = problem.attributes[step.j].codes[i] == problem.query_codes[step.j]
                if matches_query or isinstance(step, DensityApplied):
                    shaded_column = step.j
        cells = []
        for j in columns:
            text = self.format_cell(j, problem.attributes[j].codes[i])
            cells.append(Cell(text, role, shade=1) if j == shaded_column else Cell(text))
        number, class_cell = str(self.params.get_row_number(i)), self.create_class_cell(problem.y[i])
        return Row(self.get_row_key(i, columns), (number, *cells, class_cell), role)


class LikelihoodTable(BayesPresenter):
    """A column for each class: its prior, its likelihoods so far, and their product."""

    def __init__(self, context: BayesContext) -> None:
        super().__init__(context)
        self._feature_labels = [self._format_feature(j) for j in range(len(self.problem.features))]
        width = 5 + max(map(len, self._feature_labels)) + 9 * len(self.class_names)
        self.panel = Table(
            title=self.localizer.format_message("Factors"),
            align="l" + "r" * MAX_CLASSES,
            extent=(len(self._feature_labels) + 3, width),
        )

    def render(self, current: StepContext[BayesStep]) -> PanelState:
        step, localizer = current.step, self.localizer
        names = shorten_names(self.full_class_names, 20 // len(self.class_names) + 2)
        header = create_header_row("", *(Cell(name, get_class_role(c)) for c, name in enumerate(names)))
        prior_row = Row(
            "prior",
            (localizer.format_message("prior"), *map(self._format_prior, self.problem.priors)),
            "current" if isinstance(step, PriorsAssigned) else "plain",
        )
        scores = [Cell(self.format_score(log), get_class_role(c)) for c, log in enumerate(step.scores.logs)]
        score_row = Row(
            "score",
            (localizer.format_message("= score"), *scores),
            "best" if isinstance(step, Normalized) else "plain",
        )
        return PanelState([header, prior_row, *self._create_feature_rows(current), score_row])

    def _create_feature_rows(self, current: StepContext[BayesStep]) -> list[Row]:
        cells = [[Cell("")] * len(self.class_names) for _label in self._feature_labels]
        roles: list[Role] = ["muted"] * len(cells)
        for step in find_steps(self.steps[: current.index + 1], LikelihoodStep):
            is_current = step is current.step
            cells[step.j][step.c] = Cell(self.format_likelihood(step), "current" if is_current else None)
            roles[step.j] = "current" if is_current else "plain"
        return [
            Row(str(j), ("× " + label, *cells[j]), roles[j]) for j, label in enumerate(self._feature_labels)
        ]

    def _format_feature(self, j: int) -> str:
        if self.problem.is_medical_test:
            return self.localizer.format_text("test {j} is +", j=j + 1)
        return f"{self.get_column_label(j, MAX_COLUMN_LABEL_LENGTH)} = {self.format_query_value(j)}"

    def _format_prior(self, prior: float) -> str:
        if self.problem.is_medical_test:
            return self.localizer.format_number(prior, 4)
        example_count = len(self.problem.y)
        return f"{round(prior * example_count)}/{example_count}"


class PosteriorTable(BayesPresenter):
    """The posterior after the features that every class has had, since only then are the scores comparable."""

    def __init__(self, context: BayesContext) -> None:
        super().__init__(context)
        title = self.localizer.format_message("Belief")
        self.panel = Table(title=title, align="lr", extent=(len(self.class_names), 28))

    def render(self, current: StepContext[BayesStep]) -> PanelState:
        step = current.step
        if isinstance(step, Normalized):
            predicted_class = argmax_with_tolerance(step.posterior)
            return PanelState(
                [self._create_row(c, p, c == predicted_class) for c, p in enumerate(step.posterior)]
            )
        class_count = len(self.class_names)
        feature_count = current.index // class_count  # each feature takes one step for each class
        note = self.localizer.format_plural("after {n} clue", "after {n} clues", feature_count)
        if self.context.hide_answers:
            return PanelState([], note=note)
        posterior = normalize_scores(self.steps[feature_count * class_count].scores)
        return PanelState([self._create_row(c, p, False) for c, p in enumerate(posterior)], note=note)

    def _create_row(self, c: int, probability: float, is_predicted: bool) -> Row:
        text = self.localizer.format_number(probability, fixed=True)
        bar_cell = Cell(text, get_class_role(c), bar=float(np.nan_to_num(probability)))
        return Row(str(c), (self.create_class_cell(c), bar_cell), "current" if is_predicted else "plain")
