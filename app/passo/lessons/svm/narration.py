"""The sentence and formula of each SVM step."""

import numpy as np

from passo.algorithms.svm.machines import REST
from passo.algorithms.svm.training import (
    Combined,
    Converged,
    LimitReached,
    MovesSummarized,
    PairMoved,
    PairPicked,
    PrecisionLost,
    Started,
    SvmStep,
)
from passo.lessons.svm.presenter import SvmPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.formatting import format_vector_within_tolerance, format_within_tolerance

OUTPUT_TOLERANCE = 0.002
CLIPPING_TOLERANCE = 1e-9  # relative; a move that falls short of δ by less was not clipped
KERNEL_TEMPLATES = {
    "linear": "x·x′",
    "polynomial": "({gamma:6} x·x′ + {r:6p})<sup>{degree}</sup>",
    "rbf": "exp(−{gamma:6} ‖x − x′‖²)",
    "sigmoid": "tanh({gamma:6} x·x′ + {r:6p})",
}


class SvmNarrator(SvmPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer, step = self.localizer, current.step
        machine = self.get_machine(step)
        if self.problem.is_regression:
            sentence = localizer.format_message(
                "Every multiplier α starts at 0, so the fit is flat. The aim is the flattest tube of radius ε that holds the points."
            )
        elif len(self.class_names) == 2:
            sentence = localizer.format_message(
                "Every multiplier α starts at 0, so there is no boundary yet. Class {positive} is +1, and class {negative} is −1.",
                positive=self.highlight_class(machine.positive_class),
                negative=self.highlight_class(machine.negative_class),
            )
        elif machine.negative_class == REST:
            sentence = localizer.format_message(
                "One machine knows only two sides, so machine {n} sets class {positive} against all the rest.",
                n=step.machine_index + 1,
                positive=self.highlight_class(machine.positive_class),
            )
        else:
            sentence = localizer.format_message(
                "One machine knows only two sides, so machine {n} sets class {positive} against class {negative}, and ignores the rest.",
                n=step.machine_index + 1,
                positive=self.highlight_class(machine.positive_class),
                negative=self.highlight_class(machine.negative_class),
            )
        return Narration(sentence, self._format_kernel())

    @narrates(PairPicked)
    def narrate_pick(self, current: StepContext[PairPicked]) -> Narration:
        localizer, step = self.localizer, current.step
        i, j = (Highlight(self.get_example_number(step, index)) for index in step.pair)
        lower, upper = step.bias_candidates
        values = {"i": i, "j": j, "lower": lower, "upper": upper}
        if self.problem.is_regression:
            sentence = localizer.format_message(
                "To keep to the tube, example {i} needs b to be at least {lower}, but example {j} needs at most {upper}. So f must change.",
                **values,
            )
        else:
            sentence = localizer.format_message(
                "To respect the margin, example {i} needs b to be at least {lower}, but example {j} needs at most {upper}. So f must change.",
                **values,
            )
        formula = localizer.format_formula(
            "b ≥ {lower}{separator} b ≤ {upper}<br>{lower} − {upper:p} = {gap} > 0",
            lower=lower,
            upper=upper,
            gap=Highlight(lower - upper),
            separator=localizer.separator,
        )
        return Narration(sentence, formula)

    @narrates(PairMoved)
    def narrate_move(self, current: StepContext[PairMoved]) -> Narration:
        localizer, step = self.localizer, current.step
        old_alpha = current.find_previous(PairPicked).alpha
        lower, upper = step.bias_candidates
        unclipped_delta = (lower - upper) / step.curvature
        i, _j = step.pair
        delta = abs(step.alpha[i] - old_alpha[i])
        if delta < unclipped_delta * (1 - CLIPPING_TOLERANCE):
            sentence = localizer.format_message(
                "They would agree after a move of {unclipped}, but a multiplier must stay between 0 and C, so both move by only {delta}.",
                unclipped=unclipped_delta,
                delta=Highlight(delta),
            )
        else:
            sentence = localizer.format_message(
                "Move both multipliers by {delta}, which makes the two agree about b. Moving them together keeps Σ α y at 0.",
                delta=Highlight(delta),
            )
        delta_line = localizer.format_formula(
            "δ = {gap} / (K<sub>ii</sub> + K<sub>jj</sub> − 2K<sub>ij</sub>) ≈ {gap} / {curvature} ≈ {delta}",
            gap=lower - upper,
            curvature=step.curvature,
            delta=unclipped_delta,
        )
        changes = [
            localizer.format_formula(
                "{name}: {old} → {new}",
                name=self.format_multiplier_name(step, index),
                old=old_alpha[index],
                new=Highlight(step.alpha[index]),
            )
            for index in step.pair
        ]
        return Narration(sentence, localizer.join_lines(delta_line, localizer.format_terms(changes, "; ")))

    @narrates(MovesSummarized)
    def narrate_progress(self, current: StepContext[MovesSummarized]) -> Narration:
        step = current.step
        sentence = self.localizer.format_message(
            "After move {t}, the dual objective is up to {W}, and the worst disagreement about b is {gap}.",
            t=step.t,
            W=Highlight(step.W),
            gap=max(step.gap, 0),
        )
        return Narration(sentence, self._format_model(step))

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        localizer, step = self.localizer, current.step
        support_count = Highlight(np.count_nonzero(step.alpha))
        bound_count = (step.alpha == self.params.c).sum()
        if self.problem.is_regression:
            sentence = localizer.format_message(
                "Converged. Points inside the tube cost nothing and have α = 0. The support vectors, {support} in all, are on its walls or outside.",
                support=support_count,
            )
        elif bound_count:
            sentence = localizer.format_message(
                "Converged, with {support} support vectors. C caps {bound} of them, which may stay inside the margin or on the wrong side.",
                support=support_count,
                bound=Highlight(bound_count, "pruned"),
            )
        else:
            sentence = localizer.format_message(
                "Converged: one b suits every example. The {support} support vectors lie on the margin, and they alone fix the boundary.",
                support=support_count,
            )
        return Narration(sentence, self._format_model(step))

    @narrates(PrecisionLost)
    def narrate_precision_loss(self, current: StepContext[PrecisionLost]) -> Narration:
        sentence = self.localizer.format_message(
            "Stopped after move {t}: the kernel's values are so large that rounding errors hide the optimum. Standardise the features.",
            t=current.step.t,
        )
        return Narration(sentence, self._format_model(current.step))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        sentence = self.localizer.format_message(
            "Stopped at the limit of {t} moves, short of the optimum. A smaller C, or standardised features, make it easier.",
            t=current.step.t,
        )
        return Narration(sentence, self._format_model(current.step))

    @narrates(Combined)
    def narrate_combination(self, current: StepContext[Combined]) -> Narration:
        localizer, machine_count = self.localizer, len(self.problem.machines)
        if self.params.scheme == "rest":
            sentence = localizer.format_message(
                "Ask all {n} machines, and take the class whose machine gives the highest output.",
                n=machine_count,
            )
            return Narration(sentence, localizer.format_formula("argmax<sub>k</sub> f<sub>k</sub>(x)"))
        sentence = localizer.format_message(
            "Each of the {n} machines votes for one of its two classes, and the class with the most votes wins.",
            n=machine_count,
        )
        formula = localizer.format_formula(
            "{class_count}·{other_count} / 2 = {n}",
            class_count=len(self.class_names),
            other_count=len(self.class_names) - 1,
            n=machine_count,
        )
        return Narration(sentence, formula)

    def _format_kernel(self) -> Markup:
        kernel = self.problem.kernel
        return self.localizer.format_formula(
            "f(x) = Σ α y K(x′{separator} x) + b<br>K(x′{separator} x) = " + KERNEL_TEMPLATES[kernel.name],
            gamma=kernel.gamma,
            r=kernel.r,
            degree=kernel.degree,
            separator=self.localizer.separator,
        )

    def _format_model(self, step: SvmStep) -> Markup:
        """With the printed w and b, each term of f is within `OUTPUT_TOLERANCE` on every row."""
        localizer, problem = self.localizer, self.problem
        tolerance = OUTPUT_TOLERANCE
        if problem.is_regression:
            target_range = float(np.ptp(self.x[:, 1])) or 1
            tolerance *= min(1, target_range)
        b = format_within_tolerance(step.b, tolerance, localizer)
        if not problem.is_linear:
            return localizer.join_lines(self._format_kernel(), localizer.format_formula("b ≈ {b}", b=b))
        magnitudes = np.abs(problem.features).max(axis=0).tolist()
        tolerances = [tolerance / (magnitude or 1) for magnitude in magnitudes]
        w = format_vector_within_tolerance(step.w.tolist(), tolerances, localizer)
        model = localizer.format_formula("w = Σ α y x ≈ {w}<br>b ≈ {b}", w=w, b=b)
        if not self.has_margin(step):
            return model
        width = Highlight(2 / np.linalg.norm(step.w))
        return localizer.join_lines(
            model, localizer.format_message("margin = 2 / ‖w‖ ≈ {width}", width=width)
        )
