"""The feature selection lesson's parameters, synthetic tables and form."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import subsample_evenly
from passo.algorithms.decision_tree.impurity import Criterion, Examples
from passo.problems.samples import EXAM_CLASS_NAMES
from passo.problems.table import Table
from passo.sdk import Floats, FormField, InputError, _, create_rng
from passo.sdk.tables import TableForm, TableParams, TableProblem, create_dataset_field

DATASETS = {"students": _("Students"), "xor": _("A hidden XOR")}
METHODS = {
    "forward": _("Forward selection"),
    "backward": _("Backward elimination"),
    "filter": _("Filter"),
    "rank-search": "RankSearch",
}
MERITS = {"entropy": _("Information gain"), "gain-ratio": _("Gain ratio"), "correlation": _("Correlation")}
STUDENT_COLUMNS = [_("hours"), _("minutes"), _("sleep"), _("shoe"), _("birthday"), _("result")]
MAX_EVALUATION_ROWS = 200
MAX_ATTRIBUTES = 60


class SelectionParams(TableParams):
    dataset: Annotated[Literal["students", "xor"], create_dataset_field(DATASETS)] = "students"
    method: Annotated[
        Literal["forward", "backward", "filter", "rank-search"],
        FormField(_("Method"), is_primary=True, choices=METHODS),
    ] = "forward"
    merit: Annotated[
        Literal["entropy", "gain-ratio", "correlation"],
        FormField(_("Merit"), is_primary=True, choices=MERITS),
    ] = "entropy"
    keep: Annotated[int, Field(ge=1, le=MAX_ATTRIBUTES), FormField(_("How many to keep"))] = 2


def _create_student_table(draws: Floats) -> Table:
    """The result depends on study time and sleep. Minutes duplicate hours, and the others are noise."""
    failed, passed = EXAM_CLASS_NAMES
    rows = [
        [
            round(8 * study, 2),
            round(480 * study),
            round(4 + 5 * sleep, 2),
            34 + round(10 * shoe),
            1 + round(29 * birthday),
            passed if study + 0.7 * sleep > 0.85 else failed,
        ]
        for study, sleep, _unused, shoe, birthday in draws.tolist()
    ]
    return Table(columns=STUDENT_COLUMNS, rows=rows)


def _create_xor_table(draws: Floats) -> Table:
    """The class is the XOR of a and b. Attribute c is weakly correlated with it, and d and e are noise."""
    rows = []
    for a, b, c, d, e in draws.tolist():
        label, shift = ("B", 0.35) if (a > 0.5) != (b > 0.5) else ("A", 0)
        rows.append([a, b, round(c + shift, 2), d, e, label])
    return Table(columns=[*"abcde", _("Class")], rows=rows)


class SelectionProblem(TableProblem[SelectionParams]):
    def load_built_in_table(self) -> Table:
        draws = create_rng(self.params.seed, "data").random((100, 5)).round(2)
        return _create_student_table(draws) if self.params.dataset == "students" else _create_xor_table(draws)

    @property
    def is_stepwise(self) -> bool:
        return self.params.method in ("forward", "backward")

    @cached_property
    def examples(self) -> Examples:
        x = np.column_stack([attribute.codes for attribute in self.attributes])
        is_numeric = np.array([not attribute.categories for attribute in self.attributes])
        criterion: Criterion = "gain-ratio" if self.params.merit == "gain-ratio" else "entropy"
        return Examples(x, self.y.astype(float), is_numeric, int(self.y.max()) + 1, criterion)

    @cached_property
    def evaluation_examples(self) -> Examples:
        """The examples on which a subset's accuracy is measured: an even sample of a long table."""
        rows = subsample_evenly(np.arange(len(self.y)), MAX_EVALUATION_ROWS)
        return replace(self.examples, x=self.examples.x[rows], y=self.examples.y[rows])

    @cached_property
    def class_entropy(self) -> float:
        """H(y), in bits."""
        return self.examples.compute_impurity(np.arange(len(self.y)))

    def validate(self) -> None:
        super().validate()
        if len(self.attributes) > MAX_ATTRIBUTES:
            raise InputError(_("This lesson takes at most {n} attributes."), field="table", n=MAX_ATTRIBUTES)


class SelectionForm(TableForm[SelectionProblem]):
    def get_hidden_fields(self) -> set[str]:
        is_hidden = {
            "seed": bool(self.params.table),
            "merit": self.problem.is_stepwise,
            "keep": self.params.method != "filter",
        }
        return {name for name in is_hidden if is_hidden[name]}
