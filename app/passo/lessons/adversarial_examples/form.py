"""The form of the lesson on adversarial examples."""

from collections.abc import Mapping
from typing import Any

from passo.lessons.adversarial_examples.problem import AdversarialProblem
from passo.sdk import Localizer
from passo.sdk.points import PointForm


class AdversarialForm(PointForm[AdversarialProblem]):
    def get_hidden_fields(self) -> set[str]:
        """`seed` is always shown, because training depends on it. `row` stands in for `example`."""
        hidden_fields = {"example"}
        if self.params.method not in ("bim", "pgd", "mim"):
            hidden_fields.add("steps")
        if self.problem.is_gradient_attack:
            hidden_fields.add("queries")
        if self.problem.is_image:
            hidden_fields |= {"points", "labels"}
        return hidden_fields

    def get_choices(self, name: str, localizer: Localizer) -> Mapping[str, str]:
        if name == "row":
            indices = sorted({*self.problem.test_indices.tolist(), self.problem.target_index})
            return {str(number): str(number) for number in map(self.params.get_row_number, indices)}
        return super().get_choices(name, localizer)

    def get_display_value(self, name: str) -> Any:
        if name == "row":
            return self.problem.target_row_number
        if name == "epsilon":
            return self.problem.attack.epsilon
        return super().get_display_value(name)
