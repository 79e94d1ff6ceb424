"""The form of a lesson on points."""

from collections.abc import Mapping
from typing import Any

from passo.i18n import _
from passo.sdk.form import Form, create_default_form
from passo.sdk.points.problem import PointProblem, PointProblemT


class PointForm(Form[PointProblemT]):
    """Shows the current points and labels for editing, and hides `seed` when the points do not depend on it."""

    def get_hidden_fields(self) -> set[str]:
        return set() if self.problem.is_random else {"seed"}

    def get_custom_data_labels(self) -> Mapping[str, str]:
        return {self.problem.source_field: _("Your points")} if self.problem.params.points else {}

    def get_display_value(self, name: str) -> Any:
        if name == "points":
            return self.problem.sample.x.tolist()
        if name == "labels":
            return self.problem.sample.y.tolist()
        return super().get_display_value(name)


create_default_form.register(PointProblem, PointForm)
