"""The form of the lesson on local explanations."""

from collections.abc import Mapping
from typing import Any

from passo.lessons.local_explanations.problem import LocalProblem
from passo.sdk import Localizer
from passo.sdk.explanations import BlackBoxForm

AXIS_FIELDS = ("across", "up")


class LocalForm(BlackBoxForm[LocalProblem]):
    def get_hidden_fields(self) -> set[str]:
        if self.params.method == "lime":
            return {"free"}
        if self.params.method == "counterfactual":
            return {"width", "samples"}
        hidden_fields = {"width", "samples", "free", *AXIS_FIELDS}
        if not self.params.query:
            hidden_fields.add("query")
        return hidden_fields

    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        if name in AXIS_FIELDS:
            return self.get_column_choices(self.problem.numeric_columns, localizer)
        if name == "explained_class" and self.problem.class_count > 2:
            return {"0": localizer.format_text("The predicted class"), **super().get_choices(name, localizer)}
        return super().get_choices(name, localizer)

    def get_display_value(self, name: str) -> Any:
        problem = self.problem
        if name == "row":
            return problem.row_number
        if name == "explained_class" and problem.should_explain_predicted_class:
            return 0
        if name in AXIS_FIELDS:
            return problem.plane_columns[AXIS_FIELDS.index(name)] + 1
        if name == "query":
            return problem.example_point.tolist()
        return super().get_display_value(name)
