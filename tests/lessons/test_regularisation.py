import numpy as np
import pytest
from sklearn.linear_model import ElasticNet, LassoLars, LinearRegression, Ridge
from sklearn.metrics import mean_squared_error

from tests.helpers import get_result, record_lesson
from tests.quizzes import is_marked_correct, list_questions, read_numbers


def split_features(run):
    """The standardised powers of x and the centred y, for the training half and then the validation half."""
    x, y = run.problem.sample.x[run.problem.sample.x[:, 0].argsort()].T
    X = x[:, None] ** np.arange(1, run.params.degree + 1)
    X = (X - X[::2].mean(axis=0)) / X[::2].std(axis=0)
    y = y - y[::2].mean()
    return (X[::2], y[::2]), (X[1::2], y[1::2])


def get_l1_ratio(params):
    return {"lasso": 1, "elastic": params.mix}.get(params.method, 0)


def fit_reference_coefficients(X, y, lam, l1_ratio):
    if lam == 0:
        model = LinearRegression()
    elif l1_ratio == 0:
        model = Ridge(lam)
    elif l1_ratio == 1:
        model = LassoLars(lam / len(y))
    else:
        model = ElasticNet(lam / len(y), l1_ratio=l1_ratio, tol=1e-13, max_iter=10**6)
    theta = model.fit(X, y).coef_
    return np.where(np.abs(theta) < 1e-12, 0, theta)


def select_expected_coefficient(old, new):
    """The last coefficient that became 0, or else the first that left 0, or else the largest."""
    changed = [*np.flatnonzero((new == 0) & (old != 0))[::-1], *np.flatnonzero((new != 0) & (old == 0))]
    return new[changed[0] if changed else np.abs(new).argmax()]


def get_expected_answer(run, index):
    """Computed from the problem's points and the preceding θ, with numpy and scikit-learn."""
    params, step, theta = run.params, run.steps[index], run.steps[index - 1].theta
    (X, y), (X_validation, y_validation) = split_features(run)
    m, rho = len(y), get_l1_ratio(params)
    if step.tag == "shrink":
        return [theta[0] * (1 - params.rate * params.strength / m)]
    if step.tag == "move":
        theta_before_shrink = run.steps[index - 2].theta
        return [theta[0] - params.rate * X[:, 0] @ (X @ theta_before_shrink - y) / m]
    if step.tag == "raise":
        penalty = rho * np.abs(theta).sum() + (1 - rho) * theta @ theta / 2
        return [mean_squared_error(y, X @ theta) / 2 + step.lam / m * penalty]
    if step.tag == "solve":
        solution = fit_reference_coefficients(X, y, run.steps[index - 1].lam, rho)
        return [select_expected_coefficient(theta, solution)] if rho else list(solution)
    errors = {
        lam: mean_squared_error(y_validation, X_validation @ fit_reference_coefficients(X, y, lam, rho))
        for lam in sorted({earlier.lam for earlier in run.steps[:index]})
    }
    return f"λ = {run.lesson.get_localizer('en').format_number(min(errors, key=errors.get))}"


@pytest.mark.parametrize("degree", [2, 5])
@pytest.mark.parametrize("method", ["ridge", "lasso", "elastic"])
def test_paths_match_scikit_learn(method, degree):
    run = record_lesson("regularisation", method=method, degree=degree)
    x, y = run.problem.sample.x[::2].T
    X = x[:, None] ** np.arange(1, degree + 1)
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    for step in (step for step in run.steps if step.tag == "solve"):
        model = (
            Ridge(step.lam)
            if method == "ridge"
            else ElasticNet(step.lam / len(y), l1_ratio=get_l1_ratio(run.params), tol=1e-13, max_iter=10**6)
        )
        assert step.theta == pytest.approx(model.fit(X, y).coef_, abs=1e-6)
        assert run.problem.intercept == pytest.approx(model.intercept_)


def test_descent_converges_to_the_normal_equations_solution():
    solved = next(
        step for step in record_lesson("regularisation").steps if step.tag == "solve" and step.lam == 5
    )
    assert get_result("regularisation", preset="shrink")["coefficients"] == pytest.approx(
        solved.theta, abs=1e-5
    )


def test_each_preset_shows_its_teaching_point():
    def collect_zero_counts(preset):
        return {int((step.theta == 0).sum()) for step in record_lesson("regularisation", preset=preset).steps}

    assert (collect_zero_counts("ridge"), collect_zero_counts("lasso"), collect_zero_counts("elastic")) == (
        {0},
        {0, 1, 2},
        {0, 1, 2},
    )
    assert all(
        get_result("regularisation", preset=name)["lambda"] > 0 for name in ("ridge", "lasso", "elastic")
    )
    run = record_lesson("regularisation", preset="overfit")
    initial_errors, final_errors = (run.problem.compute_errors(run.steps[index].theta) for index in (0, -1))
    assert final_errors.validation < initial_errors.validation / 5
    assert 0 in get_result("regularisation", preset="selection")["coefficients"]
    assert [
        get_result("regularisation", preset=name)["ending"] for name in ("shrink", "too-strong", "slow")
    ] == [
        "converged",
        "diverged",
        "limit",
    ]


@pytest.mark.parametrize("variant", range(1, 6))
def test_the_ridge_questions_follow_from_given_values(variant):
    for rendered in list_questions("regularisation", "solve", variant=variant):
        *gram, b1, b2 = read_numbers(rendered.question.given_values)
        (lam,) = read_numbers(rendered.question.prompt)
        assert is_marked_correct(
            rendered, *np.linalg.solve(np.reshape(gram, (2, 2)) + lam * np.eye(2), [b1, b2])
        )
    for rendered in list_questions("regularisation", "raise", variant=variant):
        sum_of_squares, count, *_, penalty = read_numbers(rendered.question.given_values.split("<br>", 1)[1])
        (lam,) = read_numbers(rendered.question.prompt)
        assert is_marked_correct(rendered, sum_of_squares / (2 * count) + lam / count * penalty)


@pytest.mark.parametrize("preset", ["lasso", "elastic", "selection"])
def test_an_l1_coefficient_follows_from_given_values(preset):
    for rendered in list_questions("regularisation", "solve", preset=preset):
        c, rho, count = read_numbers(rendered.question.given_values.split("<br>")[1])
        (lam,) = read_numbers(rendered.question.prompt)
        assert is_marked_correct(
            rendered, np.sign(c) * max(abs(c) - lam * rho, 0) / (count + lam * (1 - rho))
        )


@pytest.mark.parametrize("preset", ["ridge", "lasso", "overfit"])
def test_the_choice_of_lambda_prints_the_errors(preset):
    (rendered,) = list_questions("regularisation", "choose", preset=preset)
    lambdas, _training, validation = map(read_numbers, rendered.question.given_values.split("<br>"))
    assert [option.is_correct for option in rendered.question.options] == [
        error == min(validation) for error in validation
    ]
    assert lambdas[np.argmin(validation)] == get_result("regularisation", preset=preset)["lambda"]
