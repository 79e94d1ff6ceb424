"""The sentence and formula of each preprocessing step."""

import numpy as np

from passo.algorithms.preprocessing import (
    FENCE_FACTOR,
    NEIGHBOR_COUNT,
    Correlated,
    DuplicatesFound,
    Encoded,
    Imputed,
    Inspected,
    OutliersTreated,
    Scaled,
    Scored,
    Split,
    Started,
    split_rows,
)
from passo.lessons.preprocessing.presenter import PreprocessingPresenter
from passo.sdk import Highlight, Narration, StepContext, _, narrates

SKEW_THRESHOLD = 0.2  # the distance from the mean to the median, in standard deviations
MAX_ENCODING_EXAMPLES = 3

OUTLIER_MESSAGES = {
    "gap": _("Treat them as errors, and blank them."),
    "clip": _("Pull them in to the fence."),
    "keep": _("They are kept as they are."),
}
IMPUTATION_MESSAGES = {
    "mode": _("Fill the gaps in {column} with its commonest value, {value}: categories have no average."),
    "median": _(
        "Fill the gaps in {column} with its median, {value}. Unlike the mean, it is not dragged by extreme values."
    ),
    "mean": _(
        "Fill the gaps in {column} with its mean, {value}. The mean stays as it was, but the spread shrinks."
    ),
}
ENCODING_MESSAGES = {
    "label": _(
        "Number the categories of {column}. This invents an order and distances, so it suits only categories that have them."
    ),
    "one-hot": _(
        "Give each category of {column} a column of its own, {n} in all. No order is invented: all are equally far apart."
    ),
    "dummy": _(
        "Give each category of {column} but the first a column. The first is all zeros, so no column is implied by the others."
    ),
    "target": _(
        "Replace each category of {column} by its share of “{name}”. For a rare category, that all but copies the answer."
    ),
    "frequency": _(
        "Replace each category of {column} by its share of the rows. One column serves, but equally common categories merge."
    ),
    "binary": _(
        "Number the categories of {column}, and write each number in bits. The columns needed are only {n}."
    ),
    "hash": _(
        "Hash each name in {column} into one of {n} columns. New names need no new column, but two names may collide."
    ),
}


class PreprocessingNarrator(PreprocessingPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        size = self.localizer.format_plural(
            "The table has {rows} rows and one gap.",
            "The table has {rows} rows and {n} gaps.",
            int(np.isnan(self.problem.x).sum()),
            rows=len(self.problem.y),
        )
        advice = self.localizer.format_message(
            "A model needs complete numbers on comparable scales, so look before you feed it."
        )
        return Narration(size + " " + advice)

    @narrates(Inspected)
    def narrate_inspection(self, current: StepContext[Inspected]) -> Narration:
        step = current.step
        missing_count = int(np.isnan(step.table[step.j]).sum())
        if self.is_categorical(step):
            return self._describe_categories(step, missing_count)
        return self._describe_numbers(step, missing_count)

    def _describe_categories(self, step: Inspected, missing_count: int) -> Narration:
        counts = np.bincount(step.known_values.astype(int))
        sentence = self.localizer.format_message(
            "The column {column} holds categories, {k} of them. They have no order or size, so they will need encoding.",
            column=self.highlight_column(step),
            k=len(counts),
        )
        formula = self.localizer.format_plural(
            "mode: {mode}, in {n} row; gaps: {missing_count}",
            "mode: {mode}, in {n} rows; gaps: {missing_count}",
            int(counts.max()),
            mode=self.format_cell(step.j, int(counts.argmax())),
            missing_count=missing_count,
        )
        return Narration(sentence, formula)

    def _describe_numbers(self, step: Inspected, missing_count: int) -> Narration:
        localizer, values = self.localizer, step.known_values
        mean, median, std = values.mean(), np.median(values), values.std()
        value_range = localizer.format_message(
            "The column {column} runs from {low} to {high}.",
            column=self.highlight_column(step),
            low=values.min(),
            high=values.max(),
        )
        if abs(mean - median) > SKEW_THRESHOLD * std:
            skew = localizer.format_message(
                "Its mean is far from its median: a long tail or an outlier is pulling it."
            )
        else:
            skew = localizer.format_message("Its mean is near its median, so it is not lopsided.")
        formula = localizer.join_lines(
            localizer.format_message("mean ≈ {mean:2}; median = {median:2}", mean=mean, median=median),
            localizer.format_message(
                "σ ≈ {sigma:2}; gaps: {missing_count}", sigma=std, missing_count=missing_count
            ),
        )
        return Narration(value_range + " " + skew, formula)

    @narrates(Correlated)
    def narrate_correlation(self, current: StepContext[Correlated]) -> Narration:
        localizer, step = self.localizer, current.step
        if not step.attributes:
            return Narration(
                localizer.format_message("No column holds numbers, so there is no correlation to measure.")
            )
        names, class_correlations = self.get_correlated_names(step), step.r[-1, :-1]
        strongest_index = int(np.abs(class_correlations).argmax())
        sentence = localizer.format_message(
            "Of the numbers, {column} goes most with the answer “{name}”, with r = {r:2}. But r sees only straight lines, and outliers distort it.",
            column=Highlight(names[strongest_index]),
            name=names[-1],
            r=Highlight(class_correlations[strongest_index]),
        )
        formula = localizer.format_formula(
            "r = cov(a{separator} b) / (σ<sub>a</sub> σ<sub>b</sub>)", separator=localizer.separator
        )
        return Narration(sentence, formula)

    @narrates(DuplicatesFound)
    def narrate_duplicates(self, current: StepContext[DuplicatesFound]) -> Narration:
        localizer, step = self.localizer, current.step
        if not len(step.duplicate_rows):
            return Narration(
                localizer.format_message("No row repeats an earlier one, so there is nothing to drop.")
            )
        finding = localizer.format_plural(
            "Row {row} repeats an earlier row.",
            "{n} rows repeat earlier ones.",
            len(step.duplicate_rows),
            row=Highlight(self.params.get_row_number(int(step.duplicate_rows[0])), "pruned"),
        )
        if self.params.duplicates:
            action = localizer.format_message(
                "Keep only the first: a copy could land in the test, where the model would know it already."
            )
        else:
            action = localizer.format_message("They stay, so the test may hold rows that the model has seen.")
        formula = localizer.format_formula("{old} → {new}", old=len(self.problem.y), new=len(step.rows))
        return Narration(finding + " " + action, formula)

    @narrates(Split)
    def narrate_split(self, current: StepContext[Split]) -> Narration:
        localizer = self.localizer
        train_rows, test_rows = split_rows(current.step.rows)
        if self.params.leak:
            sentence = localizer.format_message(
                "Every fourth row is for testing. But the statistics below will be measured on all the rows, so the test leaks into them."
            )
        else:
            sentence = localizer.format_message(
                "Set every fourth row aside for testing, now. Each statistic from here on is measured on the training rows alone."
            )
        formula = localizer.format_message(
            "{train} to train, {test} to test",
            train=len(train_rows),
            test=Highlight(len(test_rows), "frontier"),
        )
        return Narration(sentence, formula)

    @narrates(OutliersTreated)
    def narrate_outliers(self, current: StepContext[OutliersTreated]) -> Narration:
        localizer, step = self.localizer, current.step
        q1, q3, low, high = step.fences
        finding = localizer.format_message(
            "Values of {column} outside the fences {low:2} and {high:2} are outliers: {n} in all, such as {old}.",
            column=self.highlight_column(step),
            low=low,
            high=high,
            n=Highlight(len(step.changed_rows), "pruned"),
            old=self.get_input_values(current)[step.changed_rows[0]],
        )
        action = localizer.format_message(OUTLIER_MESSAGES[self.params.outliers])
        formula = localizer.format_formula(
            "Q₃ − Q₁ = {q3} − {q1:p} = {iqr}<br>{q1} − {k}·{iqr} = {low}<br>{q3} + {k}·{iqr} = {high}",
            q1=q1,
            q3=q3,
            low=low,
            high=high,
            iqr=q3 - q1,
            k=FENCE_FACTOR,
        )
        return Narration(finding + " " + action, formula)

    @narrates(Imputed)
    def narrate_imputation(self, current: StepContext[Imputed]) -> Narration:
        localizer, step = self.localizer, current.step
        message = IMPUTATION_MESSAGES["mode" if self.is_categorical(step) else self.params.fill]
        value = Highlight(self.format_cell(step.j, step.fill_value))
        sentence = localizer.format_message(message, column=self.highlight_column(step), value=value)
        return Narration(sentence, localizer.format_formula("— → {value}", value=value))

    @narrates(Scaled)
    def narrate_scaling(self, current: StepContext[Scaled]) -> Narration:
        localizer, step = self.localizer, current.step
        scaled_values, example_row = step.table[step.j][:, 0], step.rows[0]
        if self.params.scaling == "z-score":
            definition = "z = (x − μ) / σ"
            sentence = localizer.format_message(
                "Standardise {column}: measure it in deviations from its mean. The shape stays, and the unit no longer matters.",
                column=self.highlight_column(step),
            )
        else:
            definition = "z = (x − min) / (max − min)"
            sentence = localizer.format_message(
                "Squeeze {column} between 0 and 1. Its two extremes set the scale, and its median lands at {median:2}.",
                column=self.highlight_column(step),
                median=Highlight(np.median(scaled_values[step.rows])),
            )
        formula = localizer.format_formula(
            definition + "<br>≈ ({old} − {origin:2p}) / {unit:2} ≈ {new}",
            old=self.get_input_values(current)[example_row],
            origin=step.origin,
            unit=step.unit,
            new=Highlight(scaled_values[example_row]),
        )
        return Narration(sentence, formula)

    @narrates(Encoded)
    def narrate_encoding(self, current: StepContext[Encoded]) -> Narration:
        localizer, step = self.localizer, current.step
        codes, encoded = self.get_input_values(current), step.table[step.j]
        sentence = localizer.format_message(
            ENCODING_MESSAGES[self.params.encoding],
            column=self.highlight_column(step),
            n=encoded.shape[1],
            name=self.highlight_class(len(self.class_names) - 1),
        )
        _codes, first_rows = np.unique(codes, return_index=True)
        lines = [
            localizer.format_formula(
                "{old} → ({new})",
                old=self.format_cell(step.j, codes[i]),
                new=localizer.format_terms(encoded[i].tolist(), localizer.separator + " ", 6),
            )
            for i in first_rows[:MAX_ENCODING_EXAMPLES]
        ]
        return Narration(sentence, localizer.join_lines(*lines))

    @narrates(Scored)
    def narrate_score(self, current: StepContext[Scored]) -> Narration:
        localizer, step = self.localizer, current.step
        score = Highlight(localizer.format_percent(step.accuracy))
        if self.params.leak:
            sentence = localizer.format_message(
                "The test says {score}, but its rows helped to prepare the features. Done honestly, the same recipe scores {leak_free_score}.",
                score=score,
                leak_free_score=Highlight(localizer.format_percent(self.problem.leak_free_accuracy), "best"),
            )
        else:
            sentence = localizer.format_message(
                "The table is ready. A vote of the {k} nearest neighbours gets {score} of the test rows right, and they shaped none of it.",
                k=NEIGHBOR_COUNT,
                score=score,
            )
        formula = localizer.format_message(
            "accuracy = {correct_count} / {n} = {accuracy}",
            correct_count=step.correct_count,
            n=step.test_count,
            accuracy=step.accuracy,
        )
        return Narration(sentence, formula)
