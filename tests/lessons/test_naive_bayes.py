import numpy as np
import pytest
from scipy.stats import norm
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from passo.algorithms.naive_bayes import Normalized
from tests.helpers import (
    TEXTBOOK,
    apply_edit,
    get_panel_text,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
    render_frames,
    to_plain_text,
)
from tests.quizzes import is_marked_correct, list_questions, read_numbers

SLUG = "naive-bayes"
POPULATION_SIZE = 2000


def compute_likelihood(problem, j, c):
    attribute, x, alpha = problem.attributes[j], problem.query_codes[j], problem.params.alpha
    values = attribute.codes[problem.y == c]
    if attribute.categories:
        return (np.sum(values == x) + alpha) / (len(values) + alpha * len(attribute.categories))
    return norm.pdf(x, values.mean(), values.std())


def get_expected_answer(run, index):
    step, params, problem = run.steps[index], run.params, run.problem
    if params.dataset == "test":
        class_sizes = POPULATION_SIZE * np.array([params.prevalence, 1 - params.prevalence])
        positive_rates = np.array([params.sensitivity, 1 - params.specificity])
        if isinstance(step, Normalized):
            positive_counts = class_sizes * positive_rates**params.positives
            return [positive_counts[0] / positive_counts.sum()]
        return [class_sizes[step.c] * positive_rates[step.c] ** (step.j + 1)]
    if isinstance(step, Normalized):
        scores = [
            class_size * np.prod([compute_likelihood(problem, j, c) for j in range(len(problem.attributes))])
            for c, class_size in enumerate(np.bincount(problem.y))
        ]
        return [max(scores) / sum(scores)]
    return [compute_likelihood(problem, step.j, step.c)]


@pytest.mark.parametrize(("alpha", "case"), [(0, "no_smoothing"), (1, "laplace_alpha_1")])
def test_weather_example_matches_the_textbook(alpha, case):
    actual, expected = get_result(SLUG, alpha=alpha), TEXTBOOK["naive_bayes_weather"]["expected"][case]
    assert actual["scores"] == pytest.approx(expected["score"], abs=1e-10)
    assert actual["posterior"] == pytest.approx(expected["posterior"], abs=1e-6)
    table_text = get_panel_text(render_frames(SLUG, alpha=alpha)[-1], "beside")
    for no, yes in zip(expected["likelihoods"]["No"], expected["likelihoods"]["Yes"], strict=True):
        assert f"{no} {yes}" in table_text


def test_medical_test_matches_the_textbook():
    expected = TEXTBOOK["bayes_medical_test"]["expected"]["p_disease_given_positive"]
    assert get_result(SLUG, preset="test")["posterior"]["ill"] == pytest.approx(expected, abs=1e-6)
    last_sentence = get_sentences(SLUG, preset="test")[-1]
    assert "Of the 118 people expected to have this result, 19 are ill" in last_sentence


@pytest.mark.parametrize(("preset", "model"), [("laplace", CategoricalNB(alpha=1)), ("bells", GaussianNB())])
def test_posterior_matches_scikit_learn(preset, model):
    problem = record_lesson(SLUG, preset=preset).problem
    model.fit(np.column_stack([attribute.codes for attribute in problem.attributes]), problem.y)
    actual = list(get_result(SLUG, preset=preset)["posterior"].values())
    assert actual == pytest.approx(model.predict_proba([problem.query_codes])[0])


def test_query_is_parsed_in_any_case_and_language():
    assert get_result(SLUG, query=["sunny", "Cool", "Alta", "Forte"]) == get_result(SLUG)


def test_query_with_an_unknown_category_is_rejected():
    errors = get_validation_errors(SLUG, query=["Foggy", "Cool", "High", "Weak"])
    assert "no value like “Foggy”" in errors["query"]


def test_there_is_no_prediction_when_every_score_is_zero():
    table = {"columns": ["a", "b", "y"], "rows": [["p", "r", "A"], ["q", "s", "B"]]}
    assert get_result(SLUG, table=table, query=["p", "s"])["prediction"] is None
    assert "nothing to divide" in get_sentences(SLUG, table=table, query=["p", "s"])[-1]


def test_smoothing_removes_a_zero_posterior():
    assert get_result(SLUG, preset="zero")["posterior"]["No"] == 0
    assert get_result(SLUG, preset="laplace")["posterior"]["No"] > 0.3


def test_xor_posterior_is_near_one_half():
    assert 0.3 < get_result(SLUG, preset="xor")["posterior"]["A"] < 0.7


def test_two_positive_tests_predict_illness():
    assert get_result(SLUG, preset="second-test")["prediction"] == "ill"


def test_a_small_variance_is_not_printed_as_zero():
    table = {"columns": ["x", "y"], "rows": [[1e-7, "a"], [3e-7, "a"], [6e-7, "b"], [9e-7, "b"]]}
    formula = to_plain_text(render_frames(SLUG, table=table, query=["4e-7"])[1].formula)
    assert "/ (2·1×10⁻¹⁴)) / √(2π·1×10⁻¹⁴) ≈ 5.399×10⁵" in formula


def test_underflowed_scores_are_not_printed_as_zero():
    rows = [[7, x, "a" if x <= 3 else "b"] for x in range(1, 8)]
    params = {"table": {"columns": ["dose", "x", "y"], "rows": rows}, "query": ["8", "2"]}
    *likelihood_frames, last_frame = render_frames(SLUG, **params)[1:]
    assert all(0 not in read_numbers(frame.formula) for frame in likelihood_frames)
    assert to_plain_text(last_frame.formula) == "P(a | x) ≈ 1 / (1 + 0.0073) ≈ 0.993"
    (rendered,) = list_questions(SLUG, "normalise", **params)
    scores = read_numbers(rendered.question.given_values)
    assert is_marked_correct(rendered, scores[0] / sum(scores))


@pytest.mark.parametrize("variant", range(1, 6))
def test_density_is_computable_from_the_given_values(variant):
    for rendered in list_questions(SLUG, "bell", preset="bells", variant=variant):
        x, mean, variance = read_numbers(rendered.question.given_values)
        assert is_marked_correct(rendered, norm.pdf(x, mean, np.sqrt(variance)))


@pytest.mark.parametrize("variant", range(1, 5))
def test_a_variant_of_the_zero_preset_keeps_its_zero_count(variant):
    assert get_result(SLUG, preset="zero", variant=variant)["posterior"]["No"] == 0


def test_removing_a_point_keeps_the_other_row_numbers():
    assert apply_edit(SLUG, "remove-point", {"preset": "bells"}, targets=[2])["omitted_rows"] == [3]


def test_medical_test_names_its_classes_in_every_panel():
    frame = render_frames(SLUG, dataset="test")[-1]
    for slot in frame.panels:
        assert "ill" in get_panel_text(frame, slot)
        assert "healthy" in get_panel_text(frame, slot)
