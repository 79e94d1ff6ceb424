"""The sentence and formula of each naive Bayes step."""

import math

import numpy as np

from passo.algorithms.arrays import find_ties
from passo.algorithms.naive_bayes import (
    BayesStep,
    DensityApplied,
    FrequencyApplied,
    GivenLikelihoodApplied,
    LikelihoodStep,
    Normalized,
    PriorsAssigned,
)
from passo.lessons.naive_bayes.presenter import (
    ILL_CLASS,
    POPULATION_SIZE,
    BayesPresenter,
    compute_expected_count,
    get_printable_logs,
    is_underflow,
)
from passo.sdk import Highlight, Markup, Narration, StepContext, _, narrates
from passo.sdk.panels import get_class_role

MAX_LISTED_PRIORS = 3


class BayesNarrator(BayesPresenter):
    @narrates(PriorsAssigned)
    def narrate_priors(self, current: StepContext[PriorsAssigned]) -> Narration:
        return (
            self._describe_prevalence()
            if self.problem.is_medical_test
            else self._describe_class_frequencies()
        )

    def _describe_prevalence(self) -> Narration:
        localizer = self.localizer
        sentence = localizer.format_message(
            "Picture {n} people. Before any test, {ill:1} of them are ill: that share is the prior.",
            n=POPULATION_SIZE,
            ill=Highlight(POPULATION_SIZE * self.params.prevalence, get_class_role(ILL_CLASS)),
        )
        lines = [
            localizer.format_formula("P({name}) = {p:6}", name=self.highlight_class(c), p=prior)
            for c, prior in enumerate(self.problem.priors)
        ]
        return Narration(sentence, localizer.join_lines(*lines))

    def _describe_class_frequencies(self) -> Narration:
        localizer, example_count = self.localizer, len(self.problem.y)
        sentence = localizer.format_message(
            "Before looking at the query, each class is as likely as its share of the {n} examples. These priors start the scores.",
            n=example_count,
        )
        lines = [
            localizer.format_formula(
                "P({name}) = {count}/{n} = {p}",
                name=self.highlight_class(c),
                count=self.count_examples(c),
                n=example_count,
                p=prior,
            )
            for c, prior in enumerate(self.problem.priors[:MAX_LISTED_PRIORS])
        ]
        return Narration(sentence, localizer.join_lines(*lines))

    @narrates(FrequencyApplied)
    def narrate_frequency(self, current: StepContext[FrequencyApplied]) -> Narration:
        localizer, step, alpha = self.localizer, current.step, self.params.alpha
        count = round(step.numerator - alpha)
        ratio = "({count} + {alpha}) / ({n} + {alpha}·{category_count})" if alpha else "{count}/{n}"
        formula = localizer.format_formula(
            "P({x} | {name}) = " + ratio + " = {p}",
            x=Highlight(self.format_query_value(step.j)),
            name=self.highlight_class(step.c),
            count=count,
            alpha=alpha,
            n=self.count_examples(step.c),
            category_count=len(self.problem.attributes[step.j].categories or ()),
            p=Highlight(self.format_score(step.log_p, 3)),
        )
        return Narration(self._describe_count(step, count), self._append_product(formula, current))

    def _describe_count(self, step: FrequencyApplied, count: int) -> Markup:
        localizer, class_size = self.localizer, self.count_examples(step.c)
        names = {
            "name": self.highlight_class(step.c),
            "column": self.column_names[step.j],
            "x": Highlight(self.format_query_value(step.j)),
        }
        if step.numerator == 0:
            return localizer.format_message(
                "No example of {name} has {column} = {x}. That one zero wipes out the score, whatever the other clues say.",
                **names,
            )
        if self.params.alpha:
            return localizer.format_plural(
                "In the one example of {name}, the count with {column} = {x} is {count}. Smoothing adds {alpha} to each value's count, so none is 0.",
                "Of the {n} examples of {name}, the count with {column} = {x} is {count}. Smoothing adds {alpha} to each value's count, so none is 0.",
                class_size,
                count=count,
                alpha=self.params.alpha,
                **names,
            )
        return localizer.format_plural(
            "In the one example of {name}, the count with {column} = {x} is {count}. Multiply by that share, as if the clues were independent.",
            "Of the {n} examples of {name}, the count with {column} = {x} is {count}. Multiply by that share, as if the clues were independent.",
            class_size,
            count=count,
            **names,
        )

    @narrates(DensityApplied)
    def narrate_density(self, current: StepContext[DensityApplied]) -> Narration:
        localizer, step = self.localizer, current.step
        x, density = Highlight(self.format_query_value(step.j)), Highlight(self.format_score(step.log_p, 3))
        sentence = localizer.format_message(
            "In class {name}, {column} has mean {mean:2} and deviation {deviation:2}. That bell curve's height at {x} is {p}.",
            name=self.highlight_class(step.c),
            column=self.column_names[step.j],
            mean=step.mean,
            deviation=step.variance**0.5,
            x=x,
            p=density,
        )
        formula = localizer.format_formula(
            "exp(−({x} − {mean:2p})² / (2·{variance})) / √(2π·{variance})<br>≈ {p}",
            x=x,
            mean=step.mean,
            variance=step.variance,
            p=density,
        )
        return Narration(sentence, self._append_product(formula, current))

    @narrates(GivenLikelihoodApplied)
    def narrate_test_result(self, current: StepContext[GivenLikelihoodApplied]) -> Narration:
        localizer, step = self.localizer, current.step
        if step.c == ILL_CLASS:
            message = _("Test {j} is positive for {rate} of the ill: it catches {new:1} of these {old:1}.")
        else:
            message = _(
                "Test {j} is also positive for {rate} of the healthy. From {old:1} people, that makes {new:1} false alarms."
            )
        likelihood = math.exp(step.log_p)
        sentence = localizer.format_message(
            message,
            j=step.j + 1,
            rate=localizer.format_percent(likelihood),
            old=compute_expected_count(current.find_previous(BayesStep), step.c),
            new=Highlight(compute_expected_count(step, step.c), get_class_role(step.c)),
        )
        formula = localizer.format_formula(
            "P(+ | {name}) = {p:6}", name=self.highlight_class(step.c), p=likelihood
        )
        return Narration(sentence, self._append_product(formula, current))

    def _append_product(self, formula: Markup, current: StepContext[LikelihoodStep]) -> Markup:
        """`formula`, then a line that multiplies the class's score by the step's likelihood."""
        step, previous = current.step, current.find_previous(BayesStep)
        product = self.localizer.format_message(
            "score ≈ {old}·{factor} ≈ {new}",
            old=self.format_score(previous.scores.logs[step.c]),
            factor=self.format_likelihood(step),
            new=Highlight(self.format_score(step.scores.logs[step.c]), get_class_role(step.c)),
        )
        return self.localizer.join_lines(formula, product)

    @narrates(Normalized)
    def narrate_posterior(self, current: StepContext[Normalized]) -> Narration:
        localizer, step = self.localizer, current.step
        if step.scores.is_impossible:
            sentence = localizer.format_message(
                "Every class has a score of 0, so there is nothing to divide: by these figures, such a case cannot occur."
            )
            return Narration(sentence, localizer.format_formula("0 / 0"))
        c = self.select_explained_class(step)
        scores = [self.format_score(log) for log in get_printable_logs(step.scores)]
        formula = localizer.format_formula(
            "P({name} | {x}) ≈ {score} / ({terms})<br>≈ {posterior}",
            name=self.highlight_class(c),
            x="+" if self.problem.is_medical_test else "x",
            score=scores[c],
            terms=localizer.format_terms(scores, max_count=3),
            posterior=Highlight(step.posterior[c]),
        )
        return Narration(self._describe_posterior(step, c), formula)

    def _describe_posterior(self, step: Normalized, c: int) -> Markup:
        localizer = self.localizer
        probability = Highlight(localizer.format_percent(step.posterior[c]))
        if self.problem.is_medical_test:
            return localizer.format_message(
                "Of the {total:1} people expected to have this result, {ill:1} are ill. So the chance of being ill, given the result, is {p}.",
                total=POPULATION_SIZE * np.exp(step.scores.logs).sum(),
                ill=Highlight(compute_expected_count(step, ILL_CLASS), get_class_role(ILL_CLASS)),
                p=probability,
            )
        if find_ties(step.posterior, step.posterior[c]).sum() > 1:
            message = _(
                "The top scores are tied at {p}, so the first of those classes is the answer: {name}."
            )
        elif is_underflow(step.scores.logs.max()):
            message = _(
                "The scores are too small to add, so first divide each by the highest. The answer is {name}, with {p}."
            )
        else:
            message = _(
                "Divide by the sum, so that the scores become probabilities. The answer is the highest: {name}, with {p}."
            )
        return localizer.format_message(message, name=self.highlight_full_class_name(c), p=probability)
