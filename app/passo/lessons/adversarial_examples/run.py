"""The steps, the training progress and the result of a run."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from passo.algorithms.adversarial_examples import (
    AllExamplesAttacked,
    Initialized,
    NetworkStep,
    Trained,
    evaluate_attack,
    select_recorded_steps,
    train_classifier,
)
from passo.algorithms.run_axis import RandomSource, StackedGenerator, split_runs
from passo.lessons.adversarial_examples.problem import AdversarialProblem
from passo.sdk import Floats, RunResult, create_rng, find_last_step
from passo.sdk.networks import MAX_STACKED_EXAMPLES


def generate_steps(problem: AdversarialProblem) -> Iterator[NetworkStep]:
    """Trains the network, attacks the target, and then attacks every test example."""
    rng = create_rng(problem.params.seed, "algorithm")
    for step in _train(problem, problem.training_inputs, problem.training_targets, rng):
        yield step
    yield from _generate_attack_steps(problem, step.w)


def get_batch_key(problem: AdversarialProblem) -> Hashable | None:
    """All that the training depends on, except for the seed and the values of the examples."""
    params, example_count = problem.params, len(problem.training_indices)
    if example_count > MAX_STACKED_EXAMPLES:
        return None
    attack = problem.attack if params.defence in ("adversarial", "noise") else None
    return problem.network, example_count, params.iterations, params.defence, attack


def generate_batch_steps(problems: Sequence[AdversarialProblem]) -> Iterator[tuple[int, NetworkStep]]:
    """Trains the networks together, and then attacks each one separately."""
    x = np.array([problem.training_inputs for problem in problems])
    d = np.array([problem.training_targets for problem in problems])
    rng = StackedGenerator([create_rng(problem.params.seed, "algorithm") for problem in problems])
    weights = {}
    for index, step in split_runs(_train(problems[0], x, d, rng), len(problems)):
        weights[index] = step.w
        yield index, step
    for index, problem in enumerate(problems):
        for step in _generate_attack_steps(problem, weights[index]):
            yield index, step


def _train(problem: AdversarialProblem, x: Floats, d: Floats, rng: RandomSource) -> Iterator[NetworkStep]:
    """The recorded steps of a training with the settings of `problem`."""
    params = problem.params
    steps = train_classifier(problem.network, x, d, params.defence, problem.attack, params.iterations, rng)
    return select_recorded_steps(steps, params.iterations)


def _generate_attack_steps(problem: AdversarialProblem, w: Floats) -> Iterator[NetworkStep]:
    network, attack, d = problem.network, problem.attack, problem.sample.one_hot
    rng = create_rng(problem.params.seed + 1, "algorithm")
    target_d, test_d = d[[problem.target_index]], d[problem.test_indices]
    for attack_step in attack.algorithm(attack, network, w, problem.target_input, target_d, rng):
        yield attack_step

    yield from evaluate_attack(
        attack, network, w, attack_step.adv, problem.true_class, problem.test_inputs, test_d, rng
    )


def get_training_progress(problem: AdversarialProblem, step: NetworkStep) -> float:
    if isinstance(step, Trained):
        return step.iteration / problem.params.iterations
    return 0 if isinstance(step, Initialized) else 1


def build_result(problem: AdversarialProblem, steps: Sequence[NetworkStep]) -> RunResult:
    last = find_last_step(steps, AllExamplesAttacked)
    before, after = problem.network.predict(last.w, np.vstack([problem.target_input, last.adv]))
    values = {
        "row": problem.target_row_number,
        "example": problem.sample.x[problem.target_index],
        "adversarial": problem.standardizer.inverse_transform(last.adv[0]),
        "before": before,
        "after": after,
        "accuracy": problem.compute_accuracy(last.w, problem.test_inputs),
        "attacked_accuracy": problem.compute_accuracy(last.w, last.test_adv),
        "fooled": bool(after.argmax() != problem.true_class),
    }
    return RunResult("finished", values)
