"""The value iteration lesson's parameters and form."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from passo.algorithms.mdp import Mask, choose_tolerance, find_unbounded_states
from passo.sdk import Form, FormField, InputError, _
from passo.sdk.worlds import (
    GAMMA_TITLE,
    NOISE_TITLE,
    STEP_REWARD_TITLE,
    Probability,
    Reward,
    WorldParams,
    WorldProblem,
)

MAX_STEP_COUNT = 200_000
Method = Literal["synchronous", "in-place", "policy"]
METHODS = {
    "synchronous": _("Value iteration, synchronous"),
    "in-place": _("Value iteration, in place"),
    "policy": _("Policy iteration"),
}


class ValueIterationParams(WorldParams):
    gamma: Annotated[Probability, FormField(GAMMA_TITLE, is_primary=True, slider_step=0.01)] = 1
    noise: Annotated[Probability, FormField(NOISE_TITLE, is_primary=True, slider_step=0.02)] = 0.2
    step_reward: Annotated[
        Reward, FormField(STEP_REWARD_TITLE, is_primary=True, slider_step=0.01, slider_range=(-2, 0.2))
    ] = -0.04
    method: Annotated[Method, FormField(_("Method"), choices=METHODS)] = "synchronous"
    tolerance: Annotated[float | None, Field(ge=1e-300, le=1000), FormField(_("Tolerance"))] = None
    sweeps: Annotated[int, Field(ge=1, le=100_000), FormField(_("Most sweeps"))] = 10_000


class ValueIterationProblem(WorldProblem[ValueIterationParams]):
    @property
    def is_in_place(self) -> bool:
        return self.params.method == "in-place"

    @property
    def is_policy_iteration(self) -> bool:
        return self.params.method == "policy"

    @cached_property
    def tolerance(self) -> float:
        """The parameter `tolerance` if it is given, and otherwise one that is negligible beside the rewards."""
        return self.params.tolerance or choose_tolerance(self.mdp)

    @property
    def max_sweeps(self) -> int:
        """The parameter `sweeps`, reduced in a large world because every backup is a step."""
        return min(self.params.sweeps, MAX_STEP_COUNT // (len(self.world.cells) + 1))

    @cached_property
    def unbounded_states(self) -> Mask:
        return find_unbounded_states(self.mdp)

    def validate(self) -> None:
        super().validate()
        is_undiscounted_evaluation = self.is_policy_iteration and self.params.gamma == 1
        if is_undiscounted_evaluation and (self.params.step_reward >= 0 or self.unbounded_states.any()):
            message = _(
                "With γ = 1, policy iteration needs a negative step reward and a way out of every cell, or its equations have no single solution. Lower γ."
            )
            raise InputError(message, field="gamma")


class ValueIterationForm(Form[ValueIterationProblem]):
    def get_hidden_fields(self) -> set[str]:
        return {"tolerance", "sweeps"} if self.problem.is_policy_iteration else set()

    def get_display_value(self, name: str) -> Any:
        return self.problem.tolerance if name == "tolerance" else super().get_display_value(name)
