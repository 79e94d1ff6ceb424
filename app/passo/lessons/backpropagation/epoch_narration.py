"""The sentence and formula at the start of training, after an epoch, and at the end."""

import numpy as np

from passo.algorithms.backpropagation import (
    BackpropagationStep,
    Converged,
    Diverged,
    EpochCompleted,
    LimitReached,
    Started,
    StoppedEarly,
    TracedStep,
)
from passo.lessons.backpropagation.presenter import NetworkPresenter
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.panels import Role

# Overfitting: the validation error exceeds these multiples of its own minimum, and of the training error.
OVERFITTING_RISE_RATIO, OVERFITTING_GAP_RATIO = 1.25, 2
POOR_FIT_FRACTION = 0.1  # a classifier that misclassifies more of its training rows gets a diagnosis
# A vanishing gradient: the output's δ exceeds this multiple of the first layer's.
VANISHING_RATIO, MIN_VANISHING_HIDDEN_LAYERS = 300, 3
# Oscillation: over the last recorded epochs, the error rose by a fraction of itself in a fraction of them.
OSCILLATION_WINDOW, OSCILLATION_RISE, OSCILLATION_FREQUENCY = 9, 0.01, 0.2
# A plateau: over the last recorded epochs of a long run, the error fell by less than a fraction of itself.
PLATEAU_WINDOW, PLATEAU_DECREASE, MIN_PLATEAU_EPOCHS = 4, 0.02, 100


class EpochNarrator(NetworkPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer, weight_count = self.localizer, self.network.weight_count
        if self.context.is_compact:
            sentence = localizer.format_message(
                "The network starts with {n} untrained weights, so its answers mean nothing yet.",
                n=weight_count,
            )
        elif self.problem.standardizer.is_rescaling:
            sentence = localizer.format_message(
                "The data are standardised, and the {n} weights start small. Each square shows what a unit answers across the plane.",
                n=weight_count,
            )
        else:
            sentence = localizer.format_message(
                "The network starts with {n} untrained weights. Each square shows what one unit answers across the plane.",
                n=weight_count,
            )
        return Narration(sentence, self._format_errors(current.step))

    @narrates(EpochCompleted)
    def narrate_epoch(self, current: StepContext[EpochCompleted]) -> Narration:
        localizer, step = self.localizer, current.step
        previous_step = current.find_previous(BackpropagationStep)
        decimal_count = _choose_decimal_count(step)
        old_error = localizer.format_number(previous_step.E, decimal_count)
        new_error = Highlight(localizer.format_number(step.E, decimal_count), "done")
        if self._is_overfitting(step):
            sentence = localizer.format_message(
                "Epoch {epoch}: the training error is {E}, but the validation error has risen. The network is learning noise.",
                epoch=step.epoch,
                E=Highlight(step.E, "done"),
            )
        elif previous_step.epoch == step.epoch - 1:
            sentence = localizer.format_message(
                "Epoch {epoch}: every example has pulled on the weights again. The training error goes from {old} to {new}.",
                epoch=step.epoch,
                old=old_error,
                new=new_error,
            )
        else:
            sentence = localizer.format_message(
                "Epoch {epoch}: every example keeps pulling on the weights. Since epoch {since}, the training error has gone from {old} to {new}.",
                epoch=step.epoch,
                since=previous_step.epoch,
                old=old_error,
                new=new_error,
            )
        return Narration(sentence, self._format_errors(step))

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        sentence = self.localizer.format_message(
            "Converged in epoch {epoch}: the training error has fallen below the goal of {goal}.",
            epoch=current.step.epoch,
            goal=self.params.goal,
        )
        return Narration(sentence, self._format_errors(current.step))

    @narrates(Diverged)
    def narrate_divergence(self, current: StepContext[Diverged]) -> Narration:
        sentence = self.localizer.format_message(
            "Diverged in epoch {next}: each step overshot further than the last, and a weight passed a million. Lower the rate.",
            next=current.step.epoch + 1,
        )
        return Narration(sentence, self._format_errors(current.step))

    @narrates(StoppedEarly)
    def narrate_early_stop(self, current: StepContext[StoppedEarly]) -> Narration:
        sentence = self.localizer.format_message(
            "The validation error has not improved since epoch {best}. Stop early, and go back to that epoch's weights.",
            best=current.step.best_epoch,
        )
        return Narration(sentence, self._format_errors(current.step))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        localizer, step = self.localizer, current.step
        error = Highlight(step.E, "done")
        if self._is_overfitting(step):
            sentence = localizer.format_message(
                "Out of epochs, and overfitted: the training error fell to {E}, but validation was best in epoch {best}.",
                E=error,
                best=step.best_epoch,
            )
        elif self._is_poor_fit(step.w) and (diagnosis := self._diagnose_poor_fit(step)):
            sentence = diagnosis
        else:
            sentence = localizer.format_message(
                "Out of epochs: after {epoch}, the training error is {E}. It began at {first}.",
                epoch=step.epoch,
                E=error,
                first=self.steps[0].E,
            )
        return Narration(sentence, self._format_errors(step))

    def _is_overfitting(self, step: BackpropagationStep) -> bool:
        """Whether the validation error has risen well above its minimum while the training error fell."""
        history = (earlier for earlier in self.steps if earlier.epoch <= step.epoch)
        best_step = min(history, key=lambda earlier: earlier.validation_error)
        return (
            step.validation_error > OVERFITTING_RISE_RATIO * best_step.validation_error
            and step.E < best_step.E
            and step.validation_error > OVERFITTING_GAP_RATIO * step.E
        )

    def _is_poor_fit(self, w: Floats) -> bool:
        if self.problem.is_regression:
            return False
        training_mistakes, _validation_mistakes = self.problem.count_mistakes(w)
        return training_mistakes > POOR_FIT_FRACTION * len(self.dataset.training_rows)

    def _diagnose_poor_fit(self, step: LimitReached) -> Markup | None:
        """The sentence for the first cause that applies, or None."""
        localizer, params, network = self.localizer, self.params, self.network
        hidden_layer_count = len(network.sizes) - 2
        if params.inputs == "plain" and (params.activation == "linear" or hidden_layer_count == 0):
            if self.problem.is_regression:
                return localizer.format_message(
                    "Out of epochs. With no hidden unit that bends, the network can only fit a straight line."
                )
            return localizer.format_message(
                "Out of epochs. With no hidden unit that bends, the network is one linear map, so its boundaries are straight."
            )

        forward_pass = network.forward(step.w, self.dataset.x)
        deltas = network.backward(step.w, forward_pass, self.dataset.d - forward_pass.output).delta
        first_delta, output_delta = float(np.abs(deltas[0]).mean()), float(np.abs(deltas[-1]).mean())
        if hidden_layer_count >= MIN_VANISHING_HIDDEN_LAYERS and first_delta < output_delta / VANISHING_RATIO:
            return localizer.format_message(
                "Out of epochs. The gradient vanishes: the first layer's δ is only {ratio} of the output's, so it hardly learns.",
                ratio=Highlight(localizer.format_compact(first_delta / output_delta), "pruned"),
            )

        errors = [earlier.E for earlier in self.steps if not isinstance(earlier, TracedStep)]
        has_risen = np.diff(errors[-OSCILLATION_WINDOW:]) > OSCILLATION_RISE * step.E
        if np.mean(has_risen) > OSCILLATION_FREQUENCY:
            return localizer.format_message(
                "Out of epochs, with the error at {E} and still jumping up and down. Try a lower rate, or less momentum.",
                E=Highlight(step.E, "done"),
            )
        if step.epoch >= MIN_PLATEAU_EPOCHS and errors[-PLATEAU_WINDOW] - step.E < PLATEAU_DECREASE * step.E:
            return localizer.format_message(
                "Out of epochs. The error is stuck at {E}, in a local minimum or on a plateau. Try another seed, or more units.",
                E=Highlight(step.E, "done"),
            )
        return None

    def _format_errors(self, step: BackpropagationStep) -> Markup:
        """A line for the training rows, and one for any validation rows: the error and the mistake count."""
        localizer, problem = self.localizer, self.problem
        decimal_count = _choose_decimal_count(step)
        mistake_counts = None if problem.is_regression else problem.count_mistakes(step.w)
        subsets: list[tuple[Markup, float, Role, int]] = [
            (localizer.format_message("training"), step.E, "done", len(self.dataset.training_rows))
        ]
        if problem.has_validation_rows:
            row_count = len(self.dataset.validation_rows)
            subsets.append(
                (localizer.format_message("validation"), step.validation_error, "pruned", row_count)
            )
        lines = []
        for subset_index, (name, error, role, row_count) in enumerate(subsets):
            error_text = Highlight(localizer.format_number(error, decimal_count), role)
            line = localizer.format_formula("{name}: E = {E}", name=name, E=error_text)
            if mistake_counts:
                line += localizer.format_message(
                    "; {mistake_count} of {n} wrong", mistake_count=mistake_counts[subset_index], n=row_count
                )
            lines.append(line)
        return localizer.join_lines(*lines)


def _choose_decimal_count(step: BackpropagationStep) -> int:
    """The decimals of the printed errors. Convergence needs more, to show that E is below the goal."""
    if isinstance(step, Converged):
        return 6
    return 4 if step.E < 100 else 0
