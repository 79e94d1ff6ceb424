"""Base classes for a lesson on a grid world: its parameters, MDP, picture and tools."""

from passo.sdk.worlds.problem import (
    GAMMA_TITLE,
    NOISE_TITLE,
    STEP_REWARD_TITLE,
    Probability,
    Reward,
    WorldParams,
    WorldProblem,
    compute_policy_rows,
)
from passo.sdk.worlds.renderer import (
    ARROWS,
    MIN_DETAILED_CELL_SIZE,
    MIN_UTILITY_CELL_SIZE,
    WorldRenderer,
    count_change_decimals,
    exclude_full_ties,
)
from passo.sdk.worlds.tools import create_world_tools

__all__ = [
    "ARROWS",
    "GAMMA_TITLE",
    "MIN_DETAILED_CELL_SIZE",
    "MIN_UTILITY_CELL_SIZE",
    "NOISE_TITLE",
    "STEP_REWARD_TITLE",
    "Probability",
    "Reward",
    "WorldParams",
    "WorldProblem",
    "WorldRenderer",
    "compute_policy_rows",
    "count_change_decimals",
    "create_world_tools",
    "exclude_full_ties",
]
