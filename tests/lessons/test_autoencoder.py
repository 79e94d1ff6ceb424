import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.decomposition import PCA

from passo.algorithms.autoencoder import Autoencoder
from tests.helpers import (
    apply_edit,
    compute_numerical_gradient,
    get_result,
    get_validation_errors,
    record_lesson,
)


def apply_layer(w, inputs, unit_count):
    """The weighted sums of the layer whose biases and weights start `w`, and the remaining weights."""
    biases, weights, remainder = np.split(w, [unit_count, unit_count * (len(inputs) + 1)])
    return biases + inputs @ weights.reshape(-1, unit_count), remainder


def get_expected_answer(run, index):
    """A forward pass of the followed example in plain numpy, with the weights before the step."""
    problem, kind, w = run.problem, run.params.kind, run.steps[index - 1].w
    x, epsilon = problem.x[problem.example_index], problem.epsilon[problem.example_index]
    code_size = run.params.code or {"sparse": 8, "denoising": 2}.get(kind, 1)
    y = x + run.params.noise * epsilon if kind == "denoising" else x
    if kind in ("linear", "sparse"):
        v, w = apply_layer(w, y, code_size)
        first_layer = z = y = v.clip(0) if kind == "sparse" else v
    else:
        v, w = apply_layer(w, y, 8)
        first_layer = np.tanh(v)
        z, w = apply_layer(w, first_layer, 2 * code_size if kind == "variational" else code_size)
        if kind == "variational":
            z = z[:code_size] + np.exp(z[code_size:]) * epsilon
        v, w = apply_layer(w, z, 8)
        y = np.tanh(v)
    x_hat, _remainder = apply_layer(w, y, 2)
    answers = {"encode": first_layer[0], "sample": z[0], "loss": np.sum((x - x_hat) ** 2)}
    return [answers[run.steps[index].tag]]


@pytest.mark.parametrize("kind", ["plain", "linear", "denoising", "sparse", "variational"])
def test_gradient_matches_finite_differences(kind):
    rng, model = np.random.default_rng(0), Autoencoder(kind, 3, 0.3, 0.7)
    w = rng.normal(0, 0.5, model.encoder.weight_count + model.decoder.weight_count)
    x = rng.normal(size=(5, 2))
    epsilon = model.draw_noise(5, rng)

    def compute_loss(w):
        values = model.forward(w, x, epsilon)
        return (values.error + 0.7 * values.penalty).mean()

    expected = -compute_numerical_gradient(compute_loss, w)
    assert model.backward(w, x, model.forward(w, x, epsilon)) == pytest.approx(expected, abs=1e-6)


def test_kl_divergence_matches_numerical_integration():
    run = record_lesson("autoencoder", preset="vae")
    values = run.problem.model.forward(run.steps[0].w, run.problem.x[:1], np.zeros((1, 1)))
    q = stats.norm(values.encoding.mu[0, 0], values.encoding.sigma[0, 0])
    expected, _error = integrate.quad(lambda z: q.pdf(z) * (q.logpdf(z) - stats.norm.logpdf(z)), -40, 40)
    assert values.penalty[0] == pytest.approx(expected)


def test_linear_autoencoder_matches_pca():
    x = record_lesson("autoencoder", preset="linear").problem.x
    result = get_result("autoencoder", preset="linear")
    reference = PCA(1).fit(x)
    expected = reference.inverse_transform(reference.transform(x))
    assert np.array(result["reconstructions"]) == pytest.approx(expected, abs=1e-3)
    assert result["error"] == pytest.approx(result["pca_error"], rel=1e-4)


def test_each_preset_shows_its_teaching_point():
    results = {
        name: get_result("autoencoder", preset=name)
        for name in ("arc", "copy", "denoising", "sparse", "vae", "collapse")
    }
    assert 10 * results["copy"]["error"] < results["arc"]["error"] < results["arc"]["pca_error"] / 20
    epsilon = record_lesson("autoencoder", preset="denoising").problem.epsilon
    assert results["denoising"]["error"] < 0.7 * ((0.4 * epsilon) ** 2).sum(axis=1).mean()
    sparse_activity, dense_activity = (
        np.mean(np.array(get_result("autoencoder", preset="sparse", beta=beta)["codes"]) > 0.01)
        for beta in (0.1, 0)
    )
    assert sparse_activity < 0.7 * dense_activity
    codes = results["vae"]["codes"]
    assert (np.mean(codes), np.std(codes)) == pytest.approx((0, 1), abs=0.2)
    assert results["vae"]["error"] < 0.3
    assert results["collapse"]["penalty"] < 0.01 < 2 < results["collapse"]["error"]


def test_example_parameter_is_a_row_number():
    params = {"iterations": 1, "omitted_rows": [1, 2], "example": 5}
    assert record_lesson("autoencoder", **params).problem.example_index == 2
    assert apply_edit("autoencoder", "follow", params, targets=[3])["example"] == 6
    assert "example" not in apply_edit("autoencoder", "remove-point", params, targets=[2])
    assert "left out" in get_validation_errors("autoencoder", **params | {"example": 2})["example"]
