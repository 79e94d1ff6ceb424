"""The sentence and formula of each GAN step."""

from functools import lru_cache, partial

import numpy as np

from passo.algorithms.gan import (
    BATCH_SIZE,
    BatchDrawn,
    BatchStep,
    D,
    DiscriminatorUpdated,
    Finished,
    G,
    GanStep,
    GeneratorUpdated,
    Started,
)
from passo.lessons.gan.probe import Probe, create_probe
from passo.lessons.gan.problem import PLOT_LIMIT, GanProblem
from passo.sdk import Floats, Highlight, Markup, Narration, Presenter, StepContext, ViewContext, narrates

# In a mode collapse, one peak has more than the first fraction of the fakes, and another less than the second.
DOMINANT_PEAK_FRACTION = 0.8
EMPTY_PEAK_FRACTION = 0.02
SATURATED_OUTPUT = 0.02  # of D, on the fakes
EQUILIBRIUM_TOLERANCE = 0.06  # between D's mean output and ½
CONVERGED_DISTANCE = 0.2


def _compute_mean_log_sigmoid(v: Floats) -> float:
    return -float(np.logaddexp(0, -v).mean())


def _compute_fake_logits(step: BatchStep) -> Floats:
    return D.forward(step.d, G.predict(step.g, step.z)).v[-1]


class GanNarrator(Presenter[GanProblem, GanStep]):
    def __init__(self, context: ViewContext[GanProblem, GanStep]) -> None:
        super().__init__(context)
        # Both narrations of a round use these values from after D's update.
        self._get_probe = lru_cache(maxsize=1)(partial(create_probe, loss=self.params.loss))
        self._get_fake_logits = lru_cache(maxsize=1)(_compute_fake_logits)

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "G turns noise into fakes, and never sees the real data. D gives the probability that a point is real. Both start at random."
        )
        formula = self.localizer.format_formula(
            "min<sub>G</sub> max<sub>D</sub> V<br>V = E ln D(x) + E ln(1 − D(G(z)))"
        )
        return Narration(sentence, formula)

    @narrates(BatchDrawn)
    def narrate_batch(self, current: StepContext[BatchDrawn]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            "Round {t}: draw {n} real points, and pass {n} noises through G to make as many fakes.",
            t=step.t,
            n=BATCH_SIZE,
        )
        fake = Highlight(G.predict(step.g, step.z)[0, 0], "class-1")
        return Narration(sentence, localizer.format_formula("G({z}) = {x}", z=step.z[0, 0], x=fake))

    @narrates(DiscriminatorUpdated)
    def narrate_discriminator_update(self, current: StepContext[DiscriminatorUpdated]) -> Narration:
        localizer, step = self.localizer, current.step
        real_mean, fake_mean = self.problem.estimate_mean_outputs(step)
        sentence = localizer.format_message(
            "Round {t}, D's turn: it learns to rise over real points and fall over fakes. On average it gives them {real:2} and {fake:2}.",
            t=step.t,
            real=Highlight(real_mean, "class-0"),
            fake=Highlight(fake_mean, "class-1"),
        )
        real_term = _compute_mean_log_sigmoid(D.forward(step.d, step.real).v[-1])
        fake_term = _compute_mean_log_sigmoid(-self._get_fake_logits(step))
        formula = localizer.format_formula(
            "V = E ln D(x) + E ln(1 − D(G(z)))<br>= {real} + {fake:p} = {V}<br>{probe}",
            real=Highlight(real_term, "class-0"),
            fake=Highlight(fake_term, "class-1"),
            V=real_term + fake_term,
            probe=self._format_probe_value(self._get_probe(step)),
        )
        return Narration(sentence, formula)

    @narrates(GeneratorUpdated)
    def narrate_generator_update(self, current: StepContext[GeneratorUpdated]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            "Round {t}, G's turn: with D held still, each fake is pulled up D's slope. They are now {distance:2} from the real data.",
            t=step.t,
            distance=self.problem.compute_distance(step.g),
        )
        previous_step = current.find_previous(DiscriminatorUpdated)
        before, after = self._get_fake_logits(previous_step), _compute_fake_logits(step)
        if self.params.loss == "minimax":
            objective, before, after = "E ln(1 − D(G(z)))", -before, -after
        else:
            objective = "E ln D(G(z))"
        formula = localizer.format_formula(
            objective + ": {old} → {new}<br>{probe}",
            old=_compute_mean_log_sigmoid(before),
            new=Highlight(_compute_mean_log_sigmoid(after), "class-1"),
            probe=self._format_probe_gradient(self._get_probe(previous_step)),
        )
        return Narration(sentence, formula)

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        real_mean, fake_mean = self.problem.compute_mean_outputs(current.step)
        formula = self.localizer.format_formula(
            "E D(x) = {real}<br>E D(G(z)) = {fake}",
            real=Highlight(real_mean, "class-0"),
            fake=Highlight(fake_mean, "class-1"),
        )
        return Narration(self._describe_outcome(current.step.g, real_mean, fake_mean), formula)

    def _describe_outcome(self, g: Floats, real_mean: float, fake_mean: float) -> Markup:
        """How the training ended, given the generator's final weights and D's mean outputs."""
        localizer = self.localizer
        distance, peak_fractions = self.problem.compute_distance(g), self.problem.compute_peak_fractions(g)
        real, fake = Highlight(real_mean, "class-0"), Highlight(fake_mean, "class-1")
        if np.median(np.abs(self.problem.generate_fakes(g))) > PLOT_LIMIT:
            return localizer.format_message(
                "G has overshot: the fakes are {distance:2} from the real data, and off the picture. Lower G's rate.",
                distance=distance,
            )
        if peak_fractions.max() > DOMINANT_PEAK_FRACTION and peak_fractions.min() < EMPTY_PEAK_FRACTION:
            return localizer.format_message(
                "Mode collapse: {percentage} of the fakes sit on one peak, and another has none. G found one way to fool D, and lost its variety.",
                percentage=Highlight(localizer.format_percent(peak_fractions.max()), "class-1"),
            )
        if fake_mean < SATURATED_OUTPUT and self.params.loss == "minimax":
            return localizer.format_message(
                "D has won: it gives the fakes {fake}. Its curve is flat there, so G gets almost no gradient.",
                fake=fake,
            )
        is_equilibrium = max(abs(real_mean - 0.5), abs(fake_mean - 0.5)) < EQUILIBRIUM_TOLERANCE
        if is_equilibrium and distance < CONVERGED_DISTANCE:
            return localizer.format_message(
                "Close to equilibrium: where the data lie, D can do little better than guess. It gives {real:2} to the real, and {fake:2} to the fakes.",
                real=real,
                fake=fake,
            )
        if distance < CONVERGED_DISTANCE:
            return localizer.format_message(
                "The fakes have reached the data, to within {distance:2}. D has not settled at ½: it gives {real:2} to the real, and {fake:2} to the fakes.",
                distance=distance,
                real=real,
                fake=fake,
            )
        return localizer.format_message(
            "Out of rounds, with the fakes {distance:2} from the real data. More rounds may help, but nothing promises an equilibrium.",
            distance=distance,
        )

    def _format_probe_value(self, probe: Probe) -> Markup:
        if not probe.is_printable:
            return Markup()
        return self.localizer.format_message(
            "one pair: ln {d_real:2} + ln(1 − {d_fake:2}) = {value:2}",
            d_real=probe.d_real,
            d_fake=probe.d_fake,
            value=probe.value,
        )

    def _format_probe_gradient(self, probe: Probe) -> Markup:
        if not probe.is_printable:
            return Markup()
        if self.params.loss == "minimax":
            html = "D′ / (1 − D)<br>= {slope} / (1 − {d_fake}) = {gradient:2}"
        else:
            html = "D′ / D<br>= {slope} / {d_fake} = {gradient:2}"
        quotient = self.localizer.format_formula(
            html, slope=probe.slope, d_fake=probe.d_fake, gradient=probe.gradient
        )
        return self.localizer.format_message(
            "pull at {fake:2}: {quotient}", fake=probe.fake, quotient=quotient
        )
