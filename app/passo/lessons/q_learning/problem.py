"""The Q-learning lesson's parameters and form, and the agent and optimum that they define."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import Field

from passo.algorithms.arrays import Floats
from passo.algorithms.mdp import Mask, compute_optimal_utilities, find_reachable_states
from passo.algorithms.q_learning import Agent, Exploration, UpdateRule
from passo.sdk import Form, FormField, Seed, _
from passo.sdk.worlds import Probability, WorldParams, WorldProblem

EXPLORATION_LABELS = {"epsilon-greedy": _("ε-greedy"), "softmax": _("Softmax"), "ucb": _("UCB")}
RULE_LABELS = {"q-learning": _("Q-learning"), "sarsa": _("SARSA")}
PANEL_LABELS = {"returns": _("Returns"), "table": _("Q table")}
START_LABELS = {"anywhere": _("At S, then anywhere"), "start": _("Always at S")}
FIELDS_BY_EXPLORATION = {"epsilon-greedy": {"epsilon", "epsilon_decays"}, "softmax": {"tau"}, "ucb": {"c"}}

# The default limit on an episode's moves grows with the world.
MIN_DEFAULT_MOVES = 200
DEFAULT_MOVES_PER_STATE = 5


class QLearningParams(WorldParams):
    exploration: Annotated[
        Exploration, FormField(_("Exploration"), is_primary=True, choices=EXPLORATION_LABELS)
    ] = "epsilon-greedy"
    epsilon: Annotated[Probability, FormField(_("Chance ε"), is_primary=True, slider_step=0.05)] = 0.6
    tau: Annotated[
        float,
        Field(ge=0.001, le=1000),
        FormField(_("Temperature τ"), is_primary=True, slider_step=0.01, slider_range=(0.01, 2)),
    ] = 0.06
    c: Annotated[
        float,
        Field(ge=0, le=1000),
        FormField(_("Bonus c"), is_primary=True, slider_step=0.1, slider_range=(0, 5)),
    ] = 2
    alpha: Annotated[
        float,
        Field(gt=0, le=1),
        FormField(_("Rate α"), is_primary=True, slider_step=0.05, slider_range=(0.05, 1)),
    ] = 0.5
    rule: Annotated[UpdateRule, FormField(_("Update rule"), choices=RULE_LABELS)] = "q-learning"
    show: Annotated[Literal["returns", "table"], FormField(_("Beside the world"), choices=PANEL_LABELS)] = (
        "returns"
    )
    episodes: Annotated[int, Field(ge=1, le=100_000), FormField(_("Episodes"))] = 6000
    epsilon_decays: Annotated[bool, FormField(_("ε falls to 0 over the run"))] = True
    alpha_decays: Annotated[bool, FormField(_("α falls with each update"))] = True
    starts: Annotated[Literal["anywhere", "start"], FormField(_("Episodes begin"), choices=START_LABELS)] = (
        "anywhere"
    )
    moves: Annotated[
        Annotated[int, Field(ge=1, le=10_000)] | None, FormField(_("Most moves in an episode"))
    ] = None
    seed: Annotated[Seed, FormField(_("Seed"))] = 1


class QLearningProblem(WorldProblem[QLearningParams]):
    @cached_property
    def agent(self) -> Agent:
        params = self.params
        return Agent(
            rule=params.rule,
            alpha=params.alpha,
            alpha_decays=params.alpha_decays,
            exploration=params.exploration,
            epsilon=params.epsilon,
            epsilon_decays=params.epsilon_decays,
            tau=params.tau,
            c=params.c,
        )

    @cached_property
    def start_states(self) -> list[int]:
        """The states where an episode may begin, with S first. Without an S, every non-terminal state."""
        world = self.world
        nonterminal_states = [s for cell, s in world.states.items() if cell not in world.terminals]
        if not world.start:
            return nonterminal_states
        start_state = world.states[world.start]
        if self.params.starts == "start":
            return [start_state]
        return [start_state, *(s for s in nonterminal_states if s != start_state)]

    @property
    def max_moves(self) -> int:
        """The number of moves after which an episode is truncated."""
        return self.params.moves or max(MIN_DEFAULT_MOVES, DEFAULT_MOVES_PER_STATE * len(self.world.cells))

    @property
    def learns_optimal_values(self) -> bool:
        """False for SARSA unless ε reaches 0, because it learns the values of its exploring policy."""
        params = self.params
        ends_greedy = params.exploration == "epsilon-greedy" and (params.epsilon_decays or not params.epsilon)
        return params.rule == "q-learning" or ends_greedy

    @cached_property
    def is_evaluated(self) -> Mask:
        """A mask of the states that are compared with the optimum: the reachable non-terminal ones."""
        return find_reachable_states(self.mdp, self.start_states) & ~self.mdp.is_terminal

    @cached_property
    def optimal_utilities(self) -> Floats | None:
        """U*, or None if it does not converge."""
        return compute_optimal_utilities(self.mdp, self.is_evaluated)


class QLearningForm(Form[QLearningProblem]):
    def get_hidden_fields(self) -> set[str]:
        hidden_fields = set().union(*FIELDS_BY_EXPLORATION.values())
        hidden_fields -= FIELDS_BY_EXPLORATION[self.params.exploration]
        if not self.problem.world.start:
            hidden_fields.add("starts")
        return hidden_fields

    def get_display_value(self, name: str) -> Any:
        return self.problem.max_moves if name == "moves" else super().get_display_value(name)
