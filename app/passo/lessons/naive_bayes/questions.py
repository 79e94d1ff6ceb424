"""Questions on the next likelihood, and on the posterior."""

import math

from passo.algorithms.naive_bayes import (
    BayesStep,
    DensityApplied,
    FrequencyApplied,
    GivenLikelihoodApplied,
    LikelihoodStep,
    Normalized,
)
from passo.lessons.naive_bayes.presenter import (
    MAX_EXPONENT,
    BayesPresenter,
    compute_expected_count,
    get_printable_logs,
)
from passo.lessons.naive_bayes.tables import ExampleTable
from passo.sdk import (
    Highlight,
    Markup,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_numeric_question,
    create_rng,
    find_step_indices,
)
from passo.sdk.formatting import format_list, format_within_tolerance

MAX_LIKELIHOOD_QUESTIONS = 6
MAX_COUNTED_ROWS = 20  # that a student is asked to count in the table
MAX_STANDARD_SCORE = 6  # further from the mean, a density is too small to be worth computing
# The exponent of a density magnifies the rounding errors of the given values.
MEAN_TOLERANCE = 2e-4  # in standard deviations
VARIANCE_TOLERANCE = 5e-5  # relative


class BayesQuestions(BayesPresenter):
    def create_quiz(self) -> Quiz:
        indices = [
            index
            for index, step in enumerate(self.steps)
            if isinstance(step, LikelihoodStep) and not self._is_negligible_density(step)
        ]
        if len(indices) > MAX_LIKELIHOOD_QUESTIONS:
            order = create_rng(self.params.seed, "algorithm").random(len(indices)).argsort()
            indices = sorted(indices[position] for position in order[:MAX_LIKELIHOOD_QUESTIONS])
        if not self.steps[-1].scores.is_impossible:
            indices += find_step_indices(self.steps, Normalized)
        return collect_questions(self, indices)

    def _is_negligible_density(self, step: LikelihoodStep) -> bool:
        if not isinstance(step, DensityApplied):
            return False
        distance = abs(self.problem.query_codes[step.j] - step.mean)
        return distance > MAX_STANDARD_SCORE * math.sqrt(step.variance)

    @asks(FrequencyApplied)
    def ask_frequency(self, current: StepContext[FrequencyApplied]) -> Question:
        localizer, problem, step = self.localizer, self.problem, current.step
        joint_count = round(step.numerator - self.params.alpha)
        value_count = int((problem.attributes[step.j].codes == problem.query_codes[step.j]).sum())
        return create_numeric_question(
            localizer.format_message(
                "From the table, what is P({column} = {x} | {name})?",
                column=self.column_names[step.j],
                x=Highlight(self.format_query_value(step.j)),
                name=self.highlight_class(step.c),
            ),
            "P",
            step.numerator / step.denominator,
            self._format_frequency_values(step, joint_count, value_count),
            (
                joint_count / value_count,
                localizer.format_message(
                    "That is the class given the value. Divide by the size of the class instead."
                ),
            ),
            (
                joint_count / len(problem.y),
                localizer.format_message("Count within the class, not over the whole table."),
            ),
            # The first step's table, in which no rows are highlighted.
            panel_states={"main": ExampleTable(self.context).render(self.context.get_step_context(0))},
        )

    def _format_frequency_values(self, step: FrequencyApplied, joint_count: int, value_count: int) -> Markup:
        """The smoothing, and the counts if the student cannot count them in the table."""
        localizer, name = self.localizer, self.highlight_class(step.c)
        if self.params.alpha:
            smoothing = localizer.format_message(
                "smoothing α = {alpha}; possible values: {n}",
                alpha=self.params.alpha,
                n=len(self.problem.attributes[step.j].categories or ()),
            )
        else:
            smoothing = localizer.format_message("no smoothing")
        if len(self.problem.y) <= MAX_COUNTED_ROWS and step.j in self.get_visible_columns(0):
            return smoothing
        return localizer.join_lines(
            smoothing,
            localizer.format_message("rows of {name}: {n}", name=name, n=self.count_examples(step.c)),
            localizer.format_message(
                "rows with {x}: {n}, of which {name}: {count}",
                x=Highlight(self.format_query_value(step.j)),
                n=value_count,
                name=name,
                count=joint_count,
            ),
        )

    @asks(DensityApplied)
    def ask_density(self, current: StepContext[DensityApplied]) -> Question:
        localizer, step = self.localizer, current.step
        density, tolerance = math.exp(step.log_p), MEAN_TOLERANCE * math.sqrt(step.variance)
        return create_numeric_question(
            localizer.format_message(
                "In class {name}, {column} has this mean and variance. What is its normal density at x?",
                name=self.highlight_class(step.c),
                column=self.column_names[step.j],
            ),
            "p(x)",
            density,
            localizer.format_formula(
                "x = {x}<br>μ = {mean}<br>σ² = {variance}",
                x=format_within_tolerance(self.problem.query_codes[step.j], tolerance, localizer),
                mean=format_within_tolerance(step.mean, tolerance, localizer),
                variance=format_within_tolerance(
                    step.variance, VARIANCE_TOLERANCE * step.variance, localizer
                ),
            ),
            (
                density * math.sqrt(2 * math.pi * step.variance),
                localizer.format_message("Divide that by √(2πσ²)."),
            ),
        )

    @asks(GivenLikelihoodApplied)
    def ask_positive_count(self, current: StepContext[GivenLikelihoodApplied]) -> Question:
        localizer, step = self.localizer, current.step
        tested_count = compute_expected_count(current.find_previous(BayesStep), step.c)
        positive_count = compute_expected_count(step, step.c)
        sensitivity = localizer.format_untranslated("{p:4}%", p=100 * self.params.sensitivity)
        specificity = localizer.format_untranslated("{p:4}%", p=100 * self.params.specificity)
        return create_numeric_question(
            localizer.format_message(
                "How many of these people are expected to be positive in test {j}?", j=step.j + 1
            ),
            localizer.format_text("people"),
            positive_count,
            localizer.join_lines(
                localizer.format_formula("{name}: {n}", name=self.highlight_class(step.c), n=tested_count),
                localizer.format_message("sensitivity: {rate}", rate=sensitivity),
                localizer.format_message("specificity: {rate}", rate=specificity),
            ),
            (
                tested_count - positive_count,
                localizer.format_message("That is the number who test negative."),
            ),
            previous=tested_count,
        )

    @asks(Normalized)
    def ask_posterior(self, current: StepContext[Normalized]) -> Question:
        localizer, step = self.localizer, current.step
        explained_class, logs = self.select_explained_class(step), get_printable_logs(step.scores)
        named_scores = [
            localizer.format_formula(
                "{name}: {score}", name=self.highlight_class(c), score=self.format_score(log, 5)
            )
            for c, log in enumerate(logs)
        ]
        return create_numeric_question(
            localizer.format_message(
                "From these scores, what is the probability of {name}?",
                name=self.highlight_class(explained_class),
            ),
            "P",
            float(step.posterior[explained_class]),
            format_list(named_scores, localizer, 3),
            (
                math.exp(min(logs[explained_class], MAX_EXPONENT)),
                localizer.format_message("That is its score. Divide it by the sum of all the scores."),
            ),
        )
