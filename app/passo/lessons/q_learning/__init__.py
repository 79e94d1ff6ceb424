"""Q-learning on a grid world."""

from random import Random

from passo.algorithms.q_learning import Finished, QLearningStep
from passo.lessons.q_learning.problem import QLearningForm, QLearningParams, QLearningProblem
from passo.lessons.q_learning.result import build_result
from passo.lessons.q_learning.step_store import CheckpointStore
from passo.lessons.q_learning.training import generate_steps
from passo.lessons.q_learning.view import QLearningView
from passo.problems.grid_world import CLIFF, ROOMS
from passo.sdk import Lesson, ParamUpdates, Preset, _, generate_seed

MAX_VARIANT_EPISODES = 300
MAX_FAST_MOVE_COUNT = 60_000  # a run that cannot have more moves gets no preview
TWO_EXITS = [". . . 1", ". # # #", "S . 0.3 #"]
CLIFF_VALUES = {
    "grid": CLIFF,
    "noise": 0,
    "step_reward": -1,
    "starts": "start",
    "episodes": 1000,
    "epsilon": 0.1,
    "epsilon_decays": False,
}

PRESETS = (
    Preset("textbook", _("The 4×3 world")),
    Preset(
        "by-hand",
        _("Ten episodes, by hand"),
        {
            "episodes": 10,
            "starts": "start",
            "alpha_decays": False,
            "epsilon": 0.2,
            "epsilon_decays": False,
            "moves": 25,
            "show": "table",
        },
    ),
    Preset("softmax", _("Softmax avoids bad moves"), {"exploration": "softmax"}),
    Preset("ucb", _("UCB tries everything first"), {"exploration": "ucb"}),
    Preset(
        "greedy",
        _("No exploring: it settles for less"),
        {"grid": TWO_EXITS, "epsilon": 0, "starts": "start", "episodes": 300},
    ),
    Preset("restless", _("A fixed α never settles"), {"alpha_decays": False, "episodes": 1000}),
    Preset("cliff", _("Q-learning walks the cliff's edge"), CLIFF_VALUES),
    Preset("sarsa", _("SARSA keeps away from the cliff"), CLIFF_VALUES | {"rule": "sarsa"}),
    Preset("rooms", _("A larger world takes longer"), {"grid": ROOMS, "epsilon": 0.3, "episodes": 2000}),
    Preset(
        "no-exit",
        _("Paid to stay: it never leaves"),
        {"step_reward": 0.1, "gamma": 0.95, "episodes": 60, "epsilon": 0.1},
    ),
)
COMPARISON_PRESETS = (
    Preset("exploration-pair", _("ε-greedy and UCB"), {"episodes": 1500}, {"exploration": "ucb"}),
    Preset("cliff-pair", _("Q-learning and SARSA on the cliff"), CLIFF_VALUES, {"rule": "sarsa"}),
)


def create_variant(problem: QLearningProblem, rng: Random) -> ParamUpdates:
    return {"seed": generate_seed(rng), "episodes": min(problem.params.episodes, MAX_VARIANT_EPISODES)}


def get_training_progress(problem: QLearningProblem, step: QLearningStep) -> float:
    return 1 if isinstance(step, Finished) else (step.episode - 1) / problem.params.episodes


LESSON = Lesson(
    slug="q-learning",
    title=_("Q-learning"),
    summary=_(
        "With no map, an agent tries moves, slips, and learns from each surprise what every action is worth."
    ),
    keywords=_("reinforcement learning SARSA exploration"),
    params_type=QLearningParams,
    presets=PRESETS,
    build_problem=QLearningProblem,
    generate_steps=generate_steps,
    build_result=build_result,
    view_type=QLearningView,
    form_type=QLearningForm,
    iteration_label=_("episode"),
    comparison_presets=COMPARISON_PRESETS,
    create_variant=create_variant,
    get_training_progress=get_training_progress,
    is_slow=lambda problem: problem.params.episodes * problem.max_moves > MAX_FAST_MOVE_COUNT,
    create_step_store=CheckpointStore,
    create_benchmark_params=lambda fraction: {"episodes": round(6000 * fraction), "seed": 2},
    thumbnail_position=0.9,
)
