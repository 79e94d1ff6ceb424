"""Runs SMO for each machine, and records some of its states as steps. `smo` has the glossary."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from passo.algorithms.arrays import (
    Floats,
    copy_read_only,
    should_record_iteration,
)
from passo.algorithms.precision import find_offset
from passo.algorithms.steps import Step
from passo.algorithms.svm.kernels import Kernel, KernelMatrix
from passo.algorithms.svm.machines import Machine
from passo.algorithms.svm.smo import State, compute_bias_bounds, smo

DETAILED_MOVE_COUNT = 12  # of the first machine; their picks are recorded too
MAX_MOVES = 20_000  # for all the machines together
MAX_ROUNDING_ERROR = 1e-3  # in f, as a fraction of the targets' range


class SvmStep(Step):
    machine_index: int
    t: int
    total_move_count: int  # t, plus the moves of the earlier machines
    alpha: Floats
    b: float
    W: float
    gap: float  # the highest lower bound on b, minus the lowest upper bound
    w: Floats  # Σ α y x, the weights of a linear machine


class Started(SvmStep, tag="start"): ...


class PairStep(SvmStep):
    pair: tuple[int, int]  # indices into alpha


class DetailedStep(PairStep):
    bias_candidates: tuple[float, float]  # of the pair, before the move
    curvature: float


class PairPicked(DetailedStep, tag="pick"): ...


class PairMoved(DetailedStep, tag="move"):
    """The move of the pair that the preceding step picked."""


class MovesSummarized(PairStep, tag="move"):
    """The last of the moves since the preceding step."""


class MachineFinished(SvmStep): ...


class Converged(MachineFinished, tag="converged"): ...


class LimitReached(MachineFinished, tag="limit"): ...


class PrecisionLost(MachineFinished, tag="limit"):
    """SMO stopped, but the rounding error in f exceeds `MAX_ROUNDING_ERROR`."""


class Combined(SvmStep, tag="combine"):
    """Presents `combine_outputs`. Its fields are those of the last machine."""


def train_machines(
    x: Floats, machines: Sequence[Machine], kernel: Kernel, C: float
) -> Iterator[SvmStep]:
    max_moves = MAX_MOVES // len(machines)
    move_count = 0
    for index, machine in enumerate(machines):
        trainer = MachineTrainer(x, machine, kernel, C, index, move_count)
        for step in trainer.record_steps(max_moves):
            yield step
        move_count = step.total_move_count
    if len(machines) > 1:
        yield Combined(*(getattr(step, field.name) for field in fields(step)))


def compute_outputs(
    queries: Floats, x: Floats, machine: Machine, kernel: Kernel, step: SvmStep
) -> Floats:
    """f + b for each row of `queries`, with the multipliers of `step`."""
    is_support = step.alpha > 0
    support_vectors = x[machine.rows[is_support]]
    coefficients = (step.alpha * machine.y)[is_support]
    return np.asarray(kernel(queries, support_vectors) @ coefficients + step.b)


class MachineTrainer:
    """Trains one machine on data without their large offsets, which would cause cancellation.

    Shifting the targets, or the examples of a linear machine, changes only b. The steps have the original b.
    """

    def __init__(
        self,
        x: Floats,
        machine: Machine,
        kernel: Kernel,
        C: float,
        machine_index: int,
        earlier_move_count: int,
    ) -> None:
        x = x[machine.rows]
        is_linear = kernel.name == "linear"
        self._x_offset = find_offset(x) if is_linear else np.zeros(x.shape[1])
        self._target_offset = find_offset(machine.target)
        self._x = x - self._x_offset
        self._target = machine.target - self._target_offset
        self._K = KernelMatrix(kernel, self._x)
        self._y = machine.y
        self._C = C
        self._machine_index = machine_index
        self._earlier_move_count = earlier_move_count

    def record_steps(self, max_moves: int) -> Iterator[SvmStep]:
        detailed_count = DETAILED_MOVE_COUNT if self._machine_index == 0 else 0
        for state in smo(self._K, self._y, self._target, self._C, max_moves):
            match state.tag:
                case "pick" if state.t < detailed_count:
                    pick = self._record_pick(state)
                    yield pick
                case "move" if state.t <= detailed_count:
                    yield PairMoved(
                        **self._summarize_state(state),
                        pair=pick.pair,
                        bias_candidates=pick.bias_candidates,
                        curvature=pick.curvature,
                    )
                case "move" if self._should_record_move(state.t):
                    yield MovesSummarized(
                        **self._summarize_state(state), pair=state.pair
                    )
                case "start":
                    yield Started(**self._summarize_state(state))
                case "converged" if self._is_accurate(state.alpha):
                    yield Converged(**self._summarize_state(state))
                case "converged":
                    yield PrecisionLost(**self._summarize_state(state))
                case "limit":
                    yield LimitReached(**self._summarize_state(state))

    def _should_record_move(self, t: int) -> bool:
        """Later machines record only the powers of two."""
        if self._machine_index == 0:
            return should_record_iteration(t, DETAILED_MOVE_COUNT)
        return t.bit_count() == 1

    def _is_accurate(self, alpha: Floats) -> bool:
        max_kernel_value = np.abs(self._K.diagonal).max()
        rounding_error = np.finfo(float).eps * max_kernel_value * alpha.sum()
        return bool(rounding_error <= MAX_ROUNDING_ERROR * np.ptp(self._target))

    def _record_pick(self, state: State) -> PairPicked:
        fields = self._summarize_state(state)
        i, j = state.pair
        return PairPicked(
            **fields,
            pair=state.pair,
            bias_candidates=(
                self._restore_offsets(state.bias_candidates[i], fields["w"]),
                self._restore_offsets(state.bias_candidates[j], fields["w"]),
            ),
            curvature=float(self._K.compute_curvatures(i)[j]),
        )

    def _summarize_state(self, state: State) -> dict[str, Any]:
        """The fields of `SvmStep`, by name."""
        alpha, candidates = state.alpha, state.bias_candidates
        lower, upper = compute_bias_bounds(candidates, alpha, self._y, self._C)
        min_b, max_b = lower.max(), upper.min()
        is_free = (alpha > 0) & (alpha < self._C)
        b = candidates[is_free].mean() if is_free.any() else (min_b + max_b) / 2
        coefficients = alpha * self._y
        w = coefficients @ self._x
        return {
            "machine_index": self._machine_index,
            "t": state.t,
            "total_move_count": self._earlier_move_count + state.t,
            "alpha": copy_read_only(alpha),
            "b": self._restore_offsets(b, w),
            "W": float(coefficients @ (self._target + candidates) / 2),
            "gap": float(min_b - max_b),
            "w": w,
        }

    def _restore_offsets(self, b: float, w: Floats) -> float:
        """Converts `b` from the shifted data to the original data."""
        return float(b + self._target_offset - w @ self._x_offset)
