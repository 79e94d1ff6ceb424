import numpy as np
import pytest
from scipy.special import softmax

from passo.algorithms.attention import (
    PADDING,
    Model,
    Normalized,
    Summed,
    Trained,
    backpropagate,
    compute_attention,
)
from passo.lessons.attention.run import get_batch_key
from passo.sdk import find_last_step, find_step_indices, find_steps
from tests.helpers import (
    compute_numerical_gradient,
    get_panel_text,
    get_result,
    get_sentences,
    get_validation_errors,
    record_lesson,
    to_plain_text,
)
from tests.quizzes import render_quiz
from tests.test_run_axis import assert_batch_equals_single_runs


def compute_reference_projection(run):
    """Q, K and V of the main sentence, from the trained weights: 6 for each word, then a 6×6 matrix."""
    w, vocabulary = find_last_step(run.steps, Trained).w, run.problem.vocabulary
    embeddings, W = np.split(w[: 6 * (len(vocabulary) + 6)].reshape(-1, 6), [len(vocabulary)])
    x = embeddings[[vocabulary.index(word) for word in run.problem.words]]
    return x @ W[:, :2], x @ W[:, 2:4], x @ W[:, 4:]


def get_expected_answer(run, index):
    """Computed from the trained weights with numpy and scipy."""
    step = run.steps[index]
    Q, K, _V = compute_reference_projection(run)
    scores = K @ Q[step.i]
    if step.tag == "score":
        return [scores[step.j]]
    if run.params.scaled:
        scores = scores / np.sqrt(2)
    return [scores.max() if step.tag == "scale" else softmax(scores).max()]


def compute_context_distance(result, word):
    """The distance between the outputs of `word` in the main sentence and in the other one."""
    main_output = result["outputs"][result["words"].index(word)]
    other_output = result["other_outputs"][result["other_words"].index(word)]
    return np.linalg.norm(np.subtract(main_output, other_output))


def test_gradient_matches_finite_differences():
    model, rng = Model(5), np.random.default_rng(0)
    w = rng.normal(0, 0.6, model.projection.weight_count + model.output_layer.weight_count)
    sentences, targets = np.array([[1, 0, 3, 1], [0, 4, PADDING, PADDING]]), np.array([2, 3])
    expected = -compute_numerical_gradient(lambda w: backpropagate(model, w, sentences, targets)[0], w)
    _loss, actual = backpropagate(model, w, sentences, targets)
    assert actual == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize(
    "shared", [{}, {"corpus": "bank"}, {"text": ["a b c d e f g h i j", "b a", "c j k"]}]
)
def test_batch_equals_single_runs(shared):
    settings = [{"seed": 1}, {"seed": 2, "scaled": False}, {"seed": 3}]
    assert_batch_equals_single_runs(
        "attention", [params | shared | {"iterations": 70} for params in settings]
    )


def test_batch_key_depends_on_the_training_text():
    texts = (["a b c", "b a"], ["a b c", "a b"], ["a b", "c b a"])
    problems = [record_lesson("attention", text=text, iterations=1).problem for text in texts]
    assert len(set(map(get_batch_key, problems))) == len(texts)


def test_padding_does_not_change_outputs():
    model = Model(5)
    w = np.random.default_rng(0).normal(size=model.projection.weight_count)
    actual = compute_attention(model, w, np.array([1, 2, PADDING])).Z[:2]
    assert actual == pytest.approx(compute_attention(model, w, np.array([1, 2])).Z)


def test_outputs_match_scaled_dot_product_formula():
    result = get_result("attention")
    Q, K, V = (np.array(result[name]) for name in ("queries", "keys", "values"))
    assert np.array(result["outputs"]) == pytest.approx(softmax(Q @ K.T / np.sqrt(2), axis=1) @ V)


def test_each_word_records_its_weights_and_output():
    run = record_lesson("attention")
    Q, K, V = compute_reference_projection(run)
    A = softmax(Q @ K.T / np.sqrt(2), axis=1)
    word_order = [4, 0, 1, 2, 3, 5, 6]  # "banco" is first
    assert np.array([step.alpha for step in find_steps(run.steps, Normalized)]) == pytest.approx(
        A[word_order]
    )
    assert np.array([step.z for step in find_steps(run.steps, Summed)]) == pytest.approx(A[word_order] @ V)


@pytest.mark.parametrize(
    ("preset", "word", "masked_word"),
    [("banco", "banco", "dinheiro"), ("bank", "bank", "money"), ("masked", "banco", "praça")],
)
def test_ambiguous_word_attends_to_its_context(preset, word, masked_word):
    result = get_result("attention", preset=preset)
    assert sum(result["weights"][result["words"].index(word)][-2:]) > 0.85
    assert result["guesses"][masked_word] > 0.6
    assert compute_context_distance(result, word) > 3


def test_untrained_model_misses_masked_word():
    assert get_result("attention", preset="untrained")["guesses"]["dinheiro"] < 0.2


def test_word_order_does_not_change_outputs():
    result = get_result("attention", preset="order")
    assert compute_context_distance(result, "banco") == pytest.approx(0)
    assert result["outputs"] == get_result("attention")["outputs"]


def test_unscaled_scores_sharpen_softmax():
    unscaled_weights = get_result("attention", scaled=False)["weights"][4]
    assert max(unscaled_weights) > max(get_result("attention")["weights"][4])


def test_custom_sentence_is_tokenized_and_validated():
    result = get_result("attention", sentence="O Gato subiu no telhado!")
    assert result["words"] == ["o", "gato", "subiu", "no", "telhado"]
    assert "from 2 to 12" in get_validation_errors("attention", sentence="oi")["sentence"]


def test_narration_reports_word_that_training_never_masked():
    assert "never practised “cliente”" in get_sentences("attention", masked="cliente")[-1]


def test_narration_reports_sentence_added_to_training_text():
    assert "has seen this sentence" in get_sentences("attention", sentence="o gato comeu o rato")[-1]


def test_training_frame_hides_quiz_answer():
    renderer, questions = render_quiz("attention")
    weight = questions[-1].question.numeric_answers[0].value
    frame = renderer.render_frame(find_step_indices(renderer.run.steps, Trained)[-1])
    assert f"{weight:.2f}" not in get_panel_text(frame)
    assert "%" not in to_plain_text(frame.sentence)
