"""The sentence and formula of each step of the self-organising map."""

import math

import numpy as np

from passo.algorithms.self_organising_map import (
    DETAILED_INPUTS,
    Adapted,
    Competed,
    Cooperated,
    Finished,
    MapStep,
    Ordered,
    Started,
)
from passo.lessons.self_organising_map.problem import MapProblem
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.points import PointPresenter

MIN_NEIGHBOR_EFFECT = 0.02  # an adjacent neuron with a smaller h is described as not moving


def choose_lattice_distance(lattice: Floats, step: Cooperated) -> int:
    """The distance from the winner at which h is shown: 1 and 2 alternately, if the lattice extends that far."""
    max_distance = int(np.abs(lattice - lattice[step.i]).max())
    return min(2 - step.n % 2, max_distance)


def compute_log_neighborhood(distance: int, sigma: float) -> float:
    """ln h at a lattice `distance`. h itself can underflow."""
    return -(distance**2) / (2 * sigma**2)


class MapNarrator(PointPresenter[MapProblem, MapStep]):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            "Each of the {count} neurons has a seat on the lattice, and weights that place it among the data. At random, the net is a tangle.",
            count=len(step.w),
        )
        formula = localizer.format_formula(
            "η = {eta}{separator} σ = {sigma}", eta=step.eta, sigma=step.sigma, separator=localizer.separator
        )
        return Narration(sentence, formula)

    @narrates(Competed)
    def narrate_competition(self, current: StepContext[Competed]) -> Narration:
        localizer, step, units = self.localizer, current.step, self.problem.units
        x, w = self.x[step.example], step.w[step.i]
        input_text = Highlight(localizer.format_vector(x, 2))
        sentence = localizer.format_message(
            "Competition: input {n} is {x}, and the neuron whose weights are nearest to it wins.",
            n=step.n,
            x=input_text,
        )
        formula = localizer.format_formula(
            "‖({x} − {w}) / {units}‖<br>≈ {d}"
            if self.params.standardise
            else "‖x − w‖ ≈ ‖{x} − {w}‖<br>≈ {d}",
            x=input_text,
            w=localizer.format_vector(w, 2),
            units=localizer.format_vector(units, 2),
            d=np.linalg.norm((x - w) / units),
        )
        return Narration(sentence, formula)

    @narrates(Cooperated)
    def narrate_cooperation(self, current: StepContext[Cooperated]) -> Narration:
        localizer, step = self.localizer, current.step
        distance = choose_lattice_distance(self.problem.lattice, step)
        h = self._highlight_neighborhood(distance, step.sigma)
        sentence = localizer.format_plural(
            "Cooperation: the winner excites its neighbours on the lattice, wherever their weights are. One seat away, h is {h}.",
            "Cooperation: the winner excites its neighbours on the lattice, wherever their weights are. {n} seats away, h is {h}.",
            distance,
            h=h,
        )
        formula = localizer.format_formula(
            "h = exp(−d² / 2σ²)<br>= exp(−{d}² / (2·{sigma}²)) = {h}", d=distance, sigma=step.sigma, h=h
        )
        return Narration(sentence, formula)

    @narrates(Adapted)
    def narrate_adaptation(self, current: StepContext[Adapted]) -> Narration:
        localizer, step = self.localizer, current.step
        h = math.exp(compute_log_neighborhood(1, step.sigma))
        is_ordering = step.n <= self.params.ordering
        if is_ordering and h < MIN_NEIGHBOR_EFFECT:
            return self._narrate_isolated_winner(current)
        if step.n <= DETAILED_INPUTS:
            sentence = localizer.format_message(
                "Adaptation: the winner moves {winner_fraction} of the way to the input, and the neuron in the next seat {neighbor_fraction}. So neighbours end up alike.",
                winner_fraction=localizer.format_percent(step.eta),
                neighbor_fraction=localizer.format_percent(step.eta * h),
            )
            return Narration(sentence, self._format_winner_update(current))
        if is_ordering:
            sentence = localizer.format_message(
                "Ordering, input {n}: σ is {sigma:2}, so the winner's next neighbour feels {percentage} of its pull. Pulling together untangles the net.",
                n=step.n,
                sigma=step.sigma,
                percentage=localizer.format_percent(h),
            )
        else:
            sentence = localizer.format_message(
                "Convergence, input {n}: the winner moves a little, and nearly alone. Each neuron settles among the inputs that it wins.",
                n=step.n,
            )
        return Narration(sentence, self._format_progress(step))

    @narrates(Ordered)
    def narrate_end_of_ordering(self, current: StepContext[Ordered]) -> Narration:
        sentence = self.localizer.format_message(
            "Ordering ends at input {n}. From here η and σ stay small, so the net can be tuned, but no longer untangled.",
            n=current.step.n,
        )
        return Narration(sentence, self._format_progress(current.step))

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        topographic_error = self.problem.compute_topographic_error(current.step.w)
        sentence = self.localizer.format_message(
            "The {n} inputs are used up. For {percentage} of the points, the two nearest neurons are apart on the lattice: the lower, the better ordered.",
            n=current.step.n,
            percentage=Highlight(self.localizer.format_percent(topographic_error), "pruned"),
        )
        return Narration(sentence, self._format_progress(current.step))

    def _narrate_isolated_winner(self, current: StepContext[Adapted]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            "Input {n}: σ is so small that the winner moves alone. Nothing draws neighbours together, so the tangle stays.",
            n=step.n,
        )
        if step.n <= DETAILED_INPUTS:
            return Narration(sentence, self._format_winner_update(current))
        h = self._highlight_neighborhood(1, step.sigma)
        return Narration(
            sentence, localizer.format_formula("h = exp(−1 / (2·{sigma}²)) = {h}", sigma=step.sigma, h=h)
        )

    def _highlight_neighborhood(self, distance: int, sigma: float) -> Highlight:
        return Highlight(self.localizer.format_exponential(compute_log_neighborhood(distance, sigma), 3))

    def _format_winner_update(self, current: StepContext[Adapted]) -> Markup:
        localizer, step = self.localizer, current.step
        return localizer.format_formula(
            "w ← w + η (x − w)<br>= {old} + {eta}·({x} − {old})<br>= {new}",
            old=localizer.format_vector(current.find_previous(Cooperated).w[step.i], 2),
            eta=step.eta,
            x=localizer.format_vector(self.x[step.example], 2),
            new=Highlight(localizer.format_vector(step.w[step.i], 2)),
        )

    def _format_progress(self, step: MapStep) -> Markup:
        """The schedule's values and the quantisation error."""
        localizer = self.localizer
        quantization_error = self.problem.compute_quantization_error(step.w)
        return localizer.join_lines(
            localizer.format_formula(
                "η ≈ {eta}{separator} σ ≈ {sigma}",
                eta=step.eta,
                sigma=step.sigma,
                separator=localizer.separator,
            ),
            localizer.format_message(
                "mean distance to the winner ≈ {distance}", distance=Highlight(quantization_error, "done")
            ),
        )
