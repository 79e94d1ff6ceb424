"""The sentence and formula of each feature selection step."""

from passo.algorithms.feature_selection import AttributeScored, Finished, Kept, Started, SubsetStep, Tried
from passo.lessons.feature_selection.presenter import SelectionPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, _, find_steps, narrates

TRIAL_MESSAGES = {
    "forward": _(
        "Try adding {name}: train and test the model, which gets {new} right, against {old} without it."
    ),
    "backward": _(
        "Try removing {name}: train and test the model, which gets {new} right, against {old} with it."
    ),
}
ACCEPTANCE_MESSAGES = {
    "forward": _("Add {name} for good: no other addition beats its {new}."),
    "backward": _("Remove {name} for good: it is missed least, leaving {new}."),
}


class SelectionNarrator(SelectionPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        localizer, step = self.localizer, current.step
        if step.subset:
            sentence = localizer.format_message(
                "With every attribute, nearest neighbours get {new} right. Useless ones blur the distances, so removing some may help.",
                new=self._highlight_accuracy(step),
            )
        else:
            sentence = localizer.format_message(
                "With no attribute, guessing the commonest class gets {new} right. There are {subsets} subsets, and we will try only a few.",
                new=self._highlight_accuracy(step),
                subsets=2 ** len(self.column_names),
            )
        return Narration(sentence, self._format_accuracy(step))

    @narrates(AttributeScored)
    def narrate_merit(self, current: StepContext[AttributeScored]) -> Narration:
        localizer, step = self.localizer, current.step
        name, merit = self.highlight_attribute(step.j), Highlight(step.merit)
        if self.params.merit == "correlation":
            message = _(
                "Taken alone, {name} has a correlation of {merit} with the class. No model is trained, so this is quick."
            )
            formula = localizer.format_formula("|r| ≈ {merit}", merit=merit)
        elif self.params.merit == "gain-ratio":
            message = _(
                "Taken alone, {name} has a gain ratio of {merit}: its gain, over the entropy of the split itself."
            )
            formula = localizer.format_formula("≈ {merit}", merit=merit)
        else:
            message = _(
                "Taken alone, the best split on {name} gains {merit} bits about the class. No model is trained, so this is quick."
            )
            entropy = self.problem.class_entropy
            formula = localizer.format_formula(
                "H(y) − H(y | x) ≈ {old} − {new} ≈ {merit}",
                old=entropy,
                new=entropy - step.merit,
                merit=merit,
            )
        return Narration(localizer.format_message(message, name=name, merit=merit), formula)

    @narrates(Tried)
    def narrate_trial(self, current: StepContext[Tried]) -> Narration:
        localizer, step = self.localizer, current.step
        name, accuracy = self.highlight_attribute(step.j), self._highlight_accuracy(step)
        if self.problem.is_stepwise:
            old_accuracy = localizer.format_percent(self.find_incumbent(current.index).accuracy)
            sentence = localizer.format_message(
                TRIAL_MESSAGES[self.params.method], name=name, new=accuracy, old=old_accuracy
            )
        else:
            sentence = localizer.format_message(
                "Take the ranking down to place {size}, which is {name}. With these, the model gets {new} right.",
                size=len(step.subset),
                name=name,
                new=accuracy,
            )
        return Narration(sentence, self._format_accuracy(step))

    @narrates(Kept)
    def narrate_acceptance(self, current: StepContext[Kept]) -> Narration:
        localizer, step = self.localizer, current.step
        sentence = localizer.format_message(
            ACCEPTANCE_MESSAGES[self.params.method],
            name=self.highlight_attribute(step.j),
            new=self._highlight_accuracy(step),
        )
        trials = self.find_trials(len(step.subset), before=current.index)
        if sum(trial.accuracy == step.accuracy for trial in trials) > 1:
            sentence += " " + localizer.format_message("It was a tie, which goes to the first column.")
        return Narration(sentence, self._format_accuracy(step))

    @narrates(Finished)
    def narrate_result(self, current: StepContext[Finished]) -> Narration:
        localizer, accuracy = self.localizer, self._highlight_accuracy(current.step)
        trial_count = len(find_steps(self.steps, Tried))
        if self.params.method == "filter":
            sentence = localizer.format_message(
                "The filter is done, with {new}. It is quick, but it judged each attribute alone, blind to copies and to teamwork.",
                new=accuracy,
            )
        elif self.params.method == "rank-search":
            sentence = localizer.format_plural(
                "The best cut of the ranking scores {new}. That took only {trials} trial, but it cannot skip an attribute that ranks high.",
                "The best cut of the ranking scores {new}. That took only {trials} trials, but it cannot skip an attribute that ranks high.",
                trial_count,
                new=accuracy,
                trials=trial_count,
            )
        else:
            sentence = localizer.format_plural(
                "No single change improves on {new}, so the search stops after {trials} trial. A pair of changes might have: this is a local optimum.",
                "No single change improves on {new}, so the search stops after {trials} trials. A pair of changes might have: this is a local optimum.",
                trial_count,
                new=accuracy,
                trials=trial_count,
            )
        return Narration(sentence, self._format_accuracy(current.step))

    def _highlight_accuracy(self, step: SubsetStep) -> Highlight:
        return Highlight(self.localizer.format_percent(step.accuracy))

    def _format_accuracy(self, step: SubsetStep) -> Markup:
        """The names in the step's subset, and the calculation of its accuracy."""
        example_count = len(self.problem.evaluation_examples.y)
        calculation = self.localizer.format_message(
            "accuracy = {correct_count} / {n} = {accuracy}",
            correct_count=round(step.accuracy * example_count),
            n=example_count,
            accuracy=step.accuracy,
        )
        return self.localizer.join_lines(self.format_subset(step.subset), calculation)
