"""The parameters of a grid world, and the Markov decision process that they describe."""

from functools import cached_property
from typing import Annotated, TypeVar

from pydantic import Field, StringConstraints, field_validator

from passo.algorithms.arrays import Floats
from passo.algorithms.mdp import MDP, find_greedy_policy
from passo.i18n import _
from passo.problems.grid_world import ACTIONS, MAX_REWARD, MAX_SIDE, TEXTBOOK, GridWorld, parse_world
from passo.sdk.params import FormField, Params
from passo.sdk.problem import Problem

GridLine = Annotated[str, StringConstraints(max_length=400)]
Probability = Annotated[float, Field(ge=0, le=1)]
Reward = Annotated[float, Field(ge=-MAX_REWARD, le=MAX_REWARD)]

GAMMA_TITLE, NOISE_TITLE, STEP_REWARD_TITLE = _("Discount γ"), _("Noise"), _("Step reward")


class WorldParams(Params):
    grid: Annotated[
        list[GridLine], Field(min_length=1, max_length=MAX_SIDE), FormField(_("World"), notation="grid")
    ] = TEXTBOOK
    gamma: Annotated[Probability, FormField(GAMMA_TITLE)] = 1
    noise: Annotated[Probability, FormField(NOISE_TITLE)] = 0.2
    step_reward: Annotated[Reward, FormField(STEP_REWARD_TITLE)] = -0.04

    @field_validator("grid")
    @classmethod
    def _validate_grid(cls, grid: list[str]) -> list[str]:
        parse_world(grid)
        return grid


WorldParamsT = TypeVar("WorldParamsT", bound=WorldParams, covariant=True)


class WorldProblem(Problem[WorldParamsT]):
    @cached_property
    def world(self) -> GridWorld:
        return parse_world(self.params.grid)

    @cached_property
    def mdp(self) -> MDP:
        return self.world.create_mdp(self.params.step_reward, self.params.noise, self.params.gamma)


def compute_policy_rows(world: GridWorld, Q: Floats) -> list[list[str | None]]:
    """The greedy action's name in each cell, for a result. A tie goes to the first of `ACTIONS`."""
    return world.to_rows([ACTIONS[a] for a in find_greedy_policy(Q)], include_terminals=False)
