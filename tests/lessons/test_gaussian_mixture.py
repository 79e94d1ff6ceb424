import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.cluster import KMeans
from sklearn.mixture import GaussianMixture

from tests.helpers import get_sentences, record_lesson
from tests.quizzes import read_numbers, render_quiz

SLUG = "gaussian-mixture"


def get_expected_answer(run, index):
    """Computed with scipy from the parameters before the step."""
    step, previous, x = run.steps[index], run.steps[index - 1], run.problem.sample.x
    components = zip(previous.pi, previous.mu, previous.Sigma, strict=True)
    log_joint = [np.log(pi) + multivariate_normal(mu, Sigma).logpdf(x) for pi, mu, Sigma in components]
    gamma = softmax(log_joint, axis=0)
    if step.tag == "expect":
        return [gamma.max(axis=0).min()]
    means = np.array([np.average(x, axis=0, weights=weights) for weights in gamma])
    k = np.linalg.norm(means - previous.mu, axis=1).argmax()
    return [gamma[k].mean()] if step.t % 2 else list(means[k])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("preset", "iterations"), [("twelve", 3), ("slanted", 2), ("slanted", 12)])
def test_iterations_match_scikit_learn(preset, iterations):
    run = record_lesson(SLUG, preset=preset, iterations=iterations)
    first, last, x = run.steps[0], run.steps[-1], run.problem.sample.x
    model = GaussianMixture(
        len(first.pi),
        tol=0,
        reg_covar=0,
        max_iter=last.t,
        weights_init=first.pi,
        means_init=first.mu,
        precisions_init=np.linalg.inv(first.Sigma),
    ).fit(x)
    assert last.mu == pytest.approx(model.means_)
    assert last.Sigma == pytest.approx(model.covariances_)
    assert pytest.approx(model.score(x) * len(x)) == last.L


def test_tiny_fixed_covariance_matches_k_means():
    run = record_lesson(SLUG, preset="k-means", epsilon=1e-6)
    assert run.steps[-1].mu == pytest.approx(
        KMeans(3, init=run.problem.initial_means, tol=0).fit(run.problem.sample.x).cluster_centers_
    )


def test_each_preset_shows_its_teaching_point():
    best, local = record_lesson(SLUG, preset="slanted").steps, record_lesson(SLUG, preset="local").steps
    assert np.diff([step.L for step in best]).min() > -1e-9
    assert (best[-1].gamma.argmax(axis=1) == np.arange(120) % 3).mean() > 0.95
    assert local[-1].tag == "converged"
    assert local[-1].L < best[-1].L - 20
    assert record_lesson(SLUG, preset="collapse").steps[-1].tag == "collapsed"
    assert "no share of any" in get_sentences(SLUG, means=[[2, 2], [1000, 1000]])[-1]


def test_an_answer_is_explained_for_the_component_that_was_asked():
    renderer, questions = render_quiz("gaussian-mixture", preset="slanted")
    for rendered in questions:
        explained = read_numbers(renderer.render_frame(rendered.answer_step_index).formula)
        for answer in rendered.question.numeric_answers:
            assert pytest.approx(answer.value, abs=1e-3) in explained
