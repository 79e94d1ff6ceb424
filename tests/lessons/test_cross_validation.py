import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from passo.algorithms.cross_validation import Averaged, Chosen, Scored, Trained, Tried
from passo.runs.renderer import RunRenderer
from passo.sdk import find_steps
from tests.helpers import get_result, get_validation_errors, record_lesson

SLUG = "cross-validation"


def get_expected_answer(run, index):
    problem, step = run.problem, run.steps[index]
    if isinstance(step, Trained):
        _training, held_out = problem.folds[step.fold_index]
        return [list(np.delete(problem.sample.y, held_out)).count(0)]
    if isinstance(step, Scored):
        return list(compute_errors(problem, [problem.folds[step.fold_index]], run.params.k, 0))
    if isinstance(step, Averaged):
        return [compute_errors(problem, problem.folds, run.params.k, 0).mean()]
    if isinstance(step, Tried):
        return [compute_errors(problem, problem.folds, *step.hyperparameters).mean()]
    mean_errors = [
        compute_errors(problem, problem.folds, *candidate).mean() for candidate in problem.candidates
    ]
    k, power = problem.candidates[np.round(mean_errors, 9).argmin()]
    if isinstance(step, Chosen):
        return f"k = {k}, q = {power:g}"
    return list(compute_errors(problem, [problem.final_split], k, power))


def compute_errors(problem, folds, k, power):
    """The error on each of `folds`, by scikit-learn."""
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(k, weights=lambda d: d**-power))
    return 1 - cross_val_score(model, problem.sample.x, problem.sample.y, cv=folds)


def get_mean_error(preset, **params):
    return get_result(SLUG, preset=preset, **params)["mean"]


@pytest.mark.parametrize(("scheme", "splitter"), [("k-fold", KFold(7)), ("time", TimeSeriesSplit(7))])
def test_errors_match_scikit_learn(scheme, splitter):
    params = {"shape": "noisy", "scheme": scheme, "folds": 7, "shuffle": False}
    expected = compute_errors(record_lesson(SLUG, **params).problem, splitter, k=3, power=0)
    assert get_result(SLUG, **params)["errors"] == pytest.approx(expected)


def test_the_search_matches_scikit_learn_and_excludes_the_test_set():
    run = record_lesson(SLUG, preset="grid")
    problem = run.problem
    grid = [
        {"kneighborsclassifier__n_neighbors": [k], "kneighborsclassifier__weights": [lambda d, q=q: d**-q]}
        for k, q in problem.candidates
    ]
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    search = GridSearchCV(model, grid, cv=problem.folds, refit=False).fit(problem.sample.x, problem.sample.y)
    mean_errors = [trial.mean_error for trial in find_steps(run.steps, Tried)]
    assert mean_errors == pytest.approx(1 - search.cv_results_["mean_test_score"])
    assert run.steps[-1].hyperparameters == problem.candidates[search.best_index_]
    fold_indices = np.concatenate([np.concatenate(fold) for fold in problem.folds])
    assert not set(fold_indices) & set(problem.test_indices)


def test_stratified_folds_balance_each_class_and_cover_every_example():
    problem = record_lesson(SLUG, shape="three", scheme="stratified", folds=4).problem
    held_out_sets = [held_out for _training, held_out in problem.folds]
    assert sorted(np.concatenate(held_out_sets)) == list(range(45))
    assert np.ptp([np.bincount(problem.sample.y[held_out]) for held_out in held_out_sets], axis=0).max() <= 1


def test_each_preset_shows_what_its_title_claims():
    assert get_result(SLUG, preset="sorted")["errors"][-1] == 1
    assert get_mean_error("stratified") < get_mean_error("sorted") / 2
    assert get_mean_error("peeking") < get_mean_error("time") / 2
    sample = record_lesson(SLUG).problem.sample
    data = {"points": sample.x.tolist(), "labels": sample.y.tolist()}
    hold_out_std, five_fold_std = (
        np.std([get_mean_error(preset, seed=seed, **data) for seed in range(20)])
        for preset in ("hold-out", "five-folds")
    )
    assert hold_out_std > 2 * five_fold_std
    grid_k_values, random_k_values = (
        {k for k, _power in record_lesson(SLUG, preset=preset).problem.candidates}
        for preset in ("grid", "random")
    )
    assert len(random_k_values) > 2 * len(grid_k_values)


def test_too_many_folds_are_rejected():
    assert get_validation_errors(SLUG, scheme="time", folds=20) == {
        "folds": "These examples fill at most 19 folds."
    }


def test_the_fold_chart_uses_the_row_numbers():
    view = RunRenderer(record_lesson(SLUG, omitted_rows=[1, 2, 10]), "en").view
    axis = view.create_layout().beside.panel.x
    assert (axis.low, axis.high) == pytest.approx((3 - 0.8, 23 + 0.8))
