"""The sentence and formula of each fold and each trial."""

import math

from passo.algorithms.cross_validation import (
    Averaged,
    Chosen,
    FinalModelScored,
    Reserved,
    Scored,
    Split,
    Trained,
    Tried,
)
from passo.lessons.cross_validation.presenter import ERROR_TOLERANCE, HELD_OUT_ROLE, ValidationPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, find_steps, narrates

MAX_LISTED_CLASSES = 3  # a formula has at most three lines


class FoldNarrator(ValidationPresenter):
    @narrates(Split)
    def narrate_split(self, current: StepContext[Split]) -> Narration:
        localizer, n, folds = self.localizer, len(self.y), Highlight(self.params.folds)
        match self.params.scheme:
            case "hold-out":
                sentence = localizer.format_message(
                    "Set 30% of the {n} examples aside. A model must be judged on examples that it did not learn from.",
                    n=n,
                )
            case "stratified":
                sentence = localizer.format_message(
                    "Deal each class out to the {folds} folds like cards, so that every fold has about the same mix as the whole.",
                    folds=folds,
                )
            case "time":
                sentence = localizer.format_message(
                    "Keep the {n} examples in order, and cut {folds} folds from the end. Each will be predicted from its past alone.",
                    n=n,
                    folds=folds,
                )
            case "k-fold":
                sentence = localizer.format_message(
                    "Cut the {n} examples into {folds} folds. Each example will be held out exactly once, and trained on the rest of the time.",
                    n=n,
                    folds=folds,
                )
        return Narration(
            sentence, localizer.format_message("model: nearest neighbours, k = {k}", k=self.params.k)
        )

    @narrates(Trained)
    def narrate_training(self, current: StepContext[Trained]) -> Narration:
        localizer, fold_index = self.localizer, current.step.fold_index
        training, held_out = self.problem.folds[fold_index]
        fold_number = Highlight(fold_index + 1)
        missing_classes = set(self.y[held_out].tolist()) - set(self.y[training].tolist())
        if missing_classes:
            sentence = localizer.format_message(
                "Fold {i} leaves no example of class {name} to train on, so its model cannot ever give that answer.",
                i=fold_number,
                name=self.highlight_class(min(missing_classes)),
            )
        elif self.params.scheme == "time":
            sentence = localizer.format_plural(
                "Fold {i}: train on the first example only. As in real use, the model knows nothing of what comes next.",
                "Fold {i}: train on the first {training} examples only. As in real use, the model knows nothing of what comes next.",
                len(training),
                i=fold_number,
                training=len(training),
            )
        else:
            sentence = localizer.format_plural(
                "Fold {i}: hide its one example, and train a new model on the other {training}.",
                "Fold {i}: hide its {held_out} examples, and train a new model on the other {training}.",
                len(held_out),
                i=fold_number,
                held_out=Highlight(len(held_out), HELD_OUT_ROLE),
                training=len(training),
            )
        class_counts = [
            localizer.format_message(
                "{name}: {training} to train, {held_out} held out",
                name=self.highlight_class(class_index),
                training=(self.y[training] == class_index).sum(),
                held_out=(self.y[held_out] == class_index).sum(),
            )
            for class_index in range(min(MAX_LISTED_CLASSES, len(self.class_names)))
        ]
        return Narration(sentence, localizer.join_lines(*class_counts))

    @narrates(Scored)
    def narrate_score(self, current: StepContext[Scored]) -> Narration:
        localizer, step = self.localizer, current.step
        _training, held_out = self.problem.folds[step.fold_index]
        counts = {
            "misclassified": Highlight(len(step.misclassified), "pruned"),
            "held_out": Highlight(len(held_out), HELD_OUT_ROLE),
        }
        if self.problem.has_temporal_leakage:
            sentence = localizer.format_message(
                "The model gets {misclassified} of the {held_out} held-out examples wrong. But it trained on the days around them, so it knew the rule in force.",
                **counts,
            )
        else:
            sentence = localizer.format_plural(
                "The model gets {misclassified} of {held_out} held-out example wrong. It never saw it, so this is a fair test.",
                "The model gets {misclassified} of the {held_out} held-out examples wrong. It never saw them, so this is a fair test.",
                len(held_out),
                **counts,
            )
        formula = localizer.format_formula(
            "E<sub>{i}</sub> = {misclassified} / {held_out} = {E}",
            i=Highlight(step.fold_index + 1),
            E=step.errors[-1],
            **counts,
        )
        return Narration(sentence, formula)

    @narrates(Averaged)
    def narrate_mean(self, current: StepContext[Averaged]) -> Narration:
        localizer, errors, E = self.localizer, current.step.errors, Highlight(current.step.mean_error)
        if self.problem.has_temporal_leakage:
            sentence = localizer.format_message(
                "The estimate is {E}, and it is too good: each model saw the days after its test, which no real forecast can.",
                E=E,
            )
        elif self.params.scheme == "time":
            sentence = localizer.format_message(
                "The estimate is {E}: the error of predicting what comes next. It is high wherever the rule changed after training.",
                E=E,
            )
        elif len(errors) == 1:
            sentence = localizer.format_message(
                "The estimate is {E}, from one split alone. Another seed holds out other examples, and can give a very different figure.",
                E=E,
            )
        elif min(errors) == max(errors):
            sentence = localizer.format_message(
                "The estimate is the mean, {E}. Every fold gave the same error, so here it does not depend on the split.",
                E=E,
            )
        else:
            sentence = localizer.format_message(
                "The estimate is the mean, {E}. Single folds gave from {low} to {high}, which shows how little one split can be trusted.",
                E=E,
                low=min(errors),
                high=max(errors),
            )
        return Narration(sentence, self.format_mean_error(current.step))


class SearchNarrator(ValidationPresenter):
    @narrates(Reserved)
    def narrate_test_set(self, current: StepContext[Reserved]) -> Narration:
        sentence = self.localizer.format_plural(
            "Lock {n} example away for a final test. The search will choose by validation error, which makes that error optimistic.",
            "Lock {n} examples away for a final test. The search will choose by validation error, which makes that error optimistic.",
            len(self.problem.test_indices),
        )
        model = self.localizer.format_message(
            "model: k neighbours, with votes of {weight}", weight=Markup("1/d<sup>q</sup>")
        )
        return Narration(sentence, model)

    @narrates(Tried)
    def narrate_trial(self, current: StepContext[Tried]) -> Narration:
        localizer, step = self.localizer, current.step
        k, power = step.hyperparameters
        values = {"k": Highlight(k), "q": Highlight(power), "E": Highlight(step.mean_error)}
        earlier_trials = find_steps(self.steps[: current.index], Tried)
        best_error = min((trial.mean_error for trial in earlier_trials), default=math.inf)
        if step.mean_error < best_error - ERROR_TOLERANCE:
            sentence = localizer.format_message(
                "Try k = {k} and q = {q} on every fold. Its mean error of {E} is the lowest so far.", **values
            )
        else:
            sentence = localizer.format_message(
                "Try k = {k} and q = {q} on every fold. Its mean error of {E} does not beat {best}.",
                best=Highlight(best_error, "best"),
                **values,
            )
        return Narration(sentence, self.format_mean_error(step))

    @narrates(Chosen)
    def narrate_choice(self, current: StepContext[Chosen]) -> Narration:
        best_k, best_power = current.step.hyperparameters
        sentence = self.localizer.format_message(
            "Choose k = {k} and q = {q}, the first with the lowest error. The {trials} trials tested {distinct} different values of k.",
            k=Highlight(best_k),
            q=Highlight(best_power),
            trials=len(self.problem.candidates),
            distinct=len({k for k, _power in self.problem.candidates}),
        )
        return Narration(sentence, self.format_mean_error(current.step))

    @narrates(FinalModelScored)
    def narrate_test(self, current: StepContext[FinalModelScored]) -> Narration:
        step = current.step
        error = Highlight(step.test_error, "pruned")
        sentence = self.localizer.format_message(
            "On the locked examples the error is {error}. Report this, not {E}: they had no part in the choice.",
            error=error,
            E=Highlight(step.mean_error),
        )
        formula = self.localizer.format_formula(
            "{misclassified} / {n} = {error}",
            misclassified=len(step.misclassified),
            n=len(self.problem.test_indices),
            error=error,
        )
        return Narration(sentence, formula)
