"""The naive Bayes lesson's parameters, query, features and form."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from passo.algorithms.naive_bayes import CategoricalFeature, Feature, GivenFeature, NumericFeature
from passo.problems import tree_tables
from passo.problems.samples import SOURCES
from passo.problems.table import Table, Variable, format_category
from passo.sdk import LANGUAGES, MAX_MAGNITUDE, Floats, FormField, InputError, _, get_localizer
from passo.sdk.formatting import parse_number
from passo.sdk.tables import TableForm, TableParams, TableProblem, create_dataset_field

DATASETS = {
    "tennis": _("Play tennis"),
    "bells": _("Two measurements"),
    "xor": _("XOR"),
    "test": _("The medical test"),
}
DEFAULT_QUERIES = {"tennis": ["Sunny", "Cool", "High", "Strong"], "bells": ["0.6", "0.2"], "xor": ["1", "1"]}
MEDICAL_TEST_CLASSES = (_("ill"), _("healthy"))

Dataset = Literal["tennis", "bells", "xor", "test"]
Probability = Annotated[float, Field(ge=0, le=1)]


class BayesParams(TableParams):
    dataset: Annotated[Dataset, create_dataset_field(DATASETS, "query")] = "tennis"
    alpha: Annotated[
        float,
        Field(ge=0, le=100),
        FormField(_("Smoothing α"), is_primary=True, slider_step=0.5, slider_range=(0, 5)),
    ] = 0
    query: Annotated[
        Annotated[list[Annotated[str, Field(max_length=200)]], Field(max_length=100)] | None,
        FormField(_("Query"), notation="lines"),
    ] = None
    prevalence: Annotated[Probability, FormField(_("Ill"), is_primary=True)] = 0.01
    sensitivity: Annotated[Probability, FormField(_("Sensitivity"), is_primary=True)] = 0.95
    specificity: Annotated[Probability, FormField(_("Specificity"))] = 0.95
    positives: Annotated[int, Field(ge=1, le=5), FormField(_("Positive tests"), is_primary=True)] = 1


class BayesProblem(TableProblem[BayesParams]):
    @property
    def is_medical_test(self) -> bool:
        """Whether the probabilities come from the parameters. The table is then an unused placeholder."""
        return self.params.dataset == "test" and not self.params.table

    @property
    def has_random_table(self) -> bool:
        return self.params.dataset in ("bells", "xor") and not self.params.table

    @property
    def has_two_numeric_attributes(self) -> bool:
        return [attribute.categories for attribute in self.attributes] == [None, None]

    def load_built_in_table(self) -> Table:
        if not self.has_random_table:
            return tree_tables.load_built_in_table("tennis", 0)
        sample = SOURCES["three" if self.params.dataset == "bells" else "xor"].create_sample(self.params.seed)
        rows = [[*point, "ABC"[label]] for point, label in zip(sample.x.tolist(), sample.y, strict=True)]
        return Table(columns=["x₁", "x₂", _("Class")], rows=rows)

    @cached_property
    def query_codes(self) -> list[float]:
        """The query's value for each attribute: a number, or the index of a category."""
        texts = self.params.query or self._get_default_query()
        if len(texts) != len(self.attributes):
            message = _("The query needs one value for each of the {n} attributes.")
            raise InputError(message, field="query", n=len(self.attributes))
        return [
            self._parse_query_value(attribute, text.strip())
            for attribute, text in zip(self.attributes, texts, strict=True)
        ]

    @property
    def query_texts(self) -> list[str]:
        """The query in its canonical, untranslated spelling."""
        return [
            attribute.categories[int(code)] if attribute.categories else format_category(code)
            for attribute, code in zip(self.attributes, self.query_codes, strict=True)
        ]

    @cached_property
    def priors(self) -> Floats:
        if self.is_medical_test:
            return np.array([self.params.prevalence, 1 - self.params.prevalence])
        return np.bincount(self.y) / len(self.y)

    @cached_property
    def features(self) -> list[Feature]:
        params = self.params
        if self.is_medical_test:
            return [GivenFeature((params.sensitivity, 1 - params.specificity))] * params.positives
        class_masks = [self.y == c for c in range(len(self.priors))]
        features: list[Feature] = []
        for attribute, x in zip(self.attributes, self.query_codes, strict=True):
            class_values = [attribute.codes[mask] for mask in class_masks]
            if attribute.categories:
                features.append(CategoricalFeature(x, class_values, len(attribute.categories), params.alpha))
            else:
                features.append(NumericFeature(x, class_values, float(attribute.codes.var())))
        return features

    def validate(self) -> None:
        super().validate()
        self.query_codes  # noqa: B018 (parsing the query raises InputError if it is invalid)

    def _get_default_query(self) -> Sequence[str]:
        if not self.params.table and self.params.dataset in DEFAULT_QUERIES:
            return DEFAULT_QUERIES[self.params.dataset]
        return [format_category(cell) for cell in self.table.rows[0][:-1]]

    def _parse_query_value(self, attribute: Variable, text: str) -> float:
        code: float | None
        if attribute.categories:
            code = self._find_category(attribute.categories, text)
        else:
            code = parse_number(text, "," if "," in text else ".")
        if code is None or not abs(code) <= MAX_MAGNITUDE:
            message = _("The column {column} has no value like “{value}”.")
            raise InputError(message, field="query", column=attribute.name, value=text[:40])
        return code

    def _find_category(self, categories: Sequence[str], text: str) -> int | None:
        """The index of the category that equals `text`, or else that matches it in any case and language."""
        if text in categories:
            return categories.index(text)
        indices_by_spelling = {
            self.translate_label(name, get_localizer(language)).strip().casefold(): index
            for language in LANGUAGES
            for index, name in enumerate(categories)
        }
        return indices_by_spelling.get(text.casefold())


class BayesForm(TableForm[BayesProblem]):
    def get_hidden_fields(self) -> set[str]:
        if self.problem.is_medical_test:
            return {"alpha", "query", "seed"}
        hidden_fields = {"prevalence", "sensitivity", "specificity", "positives"}
        if not self.problem.has_random_table:
            hidden_fields.add("seed")
        if not any(attribute.categories for attribute in self.problem.attributes):
            hidden_fields.add("alpha")
        return hidden_fields

    def get_display_value(self, name: str) -> Any:
        return self.problem.query_texts if name == "query" else super().get_display_value(name)

    def get_numeric_lines(self, name: str) -> list[int]:
        return [index for index, attribute in enumerate(self.problem.attributes) if not attribute.categories]
