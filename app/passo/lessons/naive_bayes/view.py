"""The naive Bayes lesson's views, which differ in how they show and edit the data."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np

from passo.algorithms.naive_bayes import (
    BayesStep,
    CategoricalFeature,
    GivenFeature,
    Normalized,
    NumericFeature,
    compute_log_density,
    count_with_smoothing,
    fit_gaussian,
    naive_bayes,
    normalize_scores,
)
from passo.lessons.naive_bayes.density_plot import DensityPlot
from passo.lessons.naive_bayes.narration import BayesNarrator
from passo.lessons.naive_bayes.population import PopulationDiagram
from passo.lessons.naive_bayes.presenter import BayesPresenter
from passo.lessons.naive_bayes.problem import BayesProblem
from passo.lessons.naive_bayes.questions import BayesQuestions
from passo.lessons.naive_bayes.tables import ExampleTable, LikelihoodTable, PosteriorTable
from passo.sdk import (
    CodeListing,
    ComparisonSpec,
    Component,
    Layout,
    Metric,
    ParamUpdates,
    Quiz,
    StepContext,
    Tool,
    create_point_tools,
    create_query_tool,
    find_last_step,
)
from passo.sdk.panels import Slot, shorten_names
from passo.sdk.points import MAX_ADD_TOOLS
from passo.sdk.tables import TableView

PSEUDOCODE_VARIANTS = {CategoricalFeature: "counts", NumericFeature: "bells", GivenFeature: "given"}
MAX_TOOL_NAME_LENGTH = 18


def compute_first_class_posterior(problem: BayesProblem, current: StepContext[BayesStep]) -> float:
    return float(normalize_scores(current.step.scores)[0])


class BayesView(BayesPresenter, TableView[BayesProblem, BayesStep]):
    comparison_slot: ClassVar[Slot] = "beside"

    @abstractmethod
    def create_data_component(self) -> Component:
        """The main panel, which shows the data that the likelihoods come from."""

    def create_layout(self) -> Layout:
        return Layout(
            main=self.create_data_component(),
            beside=LikelihoodTable(self.context),
            side=PosteriorTable(self.context),
            main_width_fraction=0.58,
        )

    def get_code_listing(self) -> CodeListing:
        variants = {PSEUDOCODE_VARIANTS[type(feature)] for feature in self.problem.features}
        return CodeListing([naive_bayes, count_with_smoothing, fit_gaussian, compute_log_density], variants)

    def create_narrators(self) -> Sequence[object]:
        return [BayesNarrator(self.context)]

    def create_quiz(self) -> Quiz:
        return BayesQuestions(self.context).create_quiz()

    def create_comparison_spec(self) -> ComparisonSpec:
        posterior = find_last_step(self.steps, Normalized).posterior
        return ComparisonSpec(
            Metric(f"P({self.class_names[0]})", compute_first_class_posterior),
            lambda current: current.step.scores.logs.tobytes(),
            dict(zip(self.class_names, map(self.localizer.format_number, posterior), strict=True)),
            self.comparison_slot,
        )

    def create_table_update(self, rows: Sequence[Sequence[Any]]) -> ParamUpdates:
        """Also sets the query, which would otherwise default to the edited table's first row."""
        query = [self.translate_label(text) for text in self.problem.query_texts]
        return {**super().create_table_update(rows), "query": query}


class PopulationView(BayesView):
    comparison_slot = "main"

    def create_data_component(self) -> Component:
        return PopulationDiagram(self.context)


class ExampleTableView(BayesView):
    def create_data_component(self) -> Component:
        return ExampleTable(self.context)

    def create_tools(self) -> Sequence[Tool]:
        return [self.create_cell_tool()]


class DensityView(BayesView):
    def create_data_component(self) -> Component:
        return DensityPlot(self.context)

    def create_tools(self) -> Sequence[Tool]:
        localizer, labels = self.localizer, [row[-1] for row in self.copy_translated_rows()]

        def create_updates(points: Sequence[Sequence[float]], new_labels: Sequence[Any]) -> ParamUpdates:
            rows = [[*point, label] for point, label in zip(points, new_labels, strict=True)]
            return self.create_table_update(rows)

        def replace_points(points: Sequence[Sequence[float]], kept_indices: Sequence[int]) -> ParamUpdates:
            updates = create_updates(points, [labels[index] for index in kept_indices])
            return {**updates, "omitted_rows": self.params.omit_rows(kept_indices, len(labels))}

        short_names = shorten_names(self.full_class_names, MAX_TOOL_NAME_LENGTH)
        add_callbacks = {}
        for name, short_name in zip(self.full_class_names[:MAX_ADD_TOOLS], short_names, strict=False):
            tool_label = localizer.format_text("Add to class {name}", name=short_name)
            add_callbacks[tool_label] = partial(create_updates, new_labels=[*labels, name])
        points = np.column_stack([attribute.codes for attribute in self.problem.attributes]).tolist()
        query_x, query_y = self.problem.query_codes
        return [
            create_query_tool((query_x, query_y), localizer),
            *create_point_tools(points, localizer, replace_points, add_callbacks),
        ]


def select_view_type(problem: BayesProblem) -> type[BayesView]:
    if problem.is_medical_test:
        return PopulationView
    return DensityView if problem.has_two_numeric_attributes else ExampleTableView
