import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import correlate2d

from tests.helpers import apply_edit, get_result, get_sentences, get_validation_errors, render_frames
from tests.quizzes import list_question_texts, render_quiz


def get_expected_lenet_answer(run, index):
    """Computed from the previous layer's output."""
    tag, volume = run.steps[index].tag, run.steps[index - 1].volume
    if tag == "flatten":
        return volume.size
    if tag == "convolve":
        return len(correlate2d(volume[0], np.ones((5, 5)), "valid"))
    if volume.shape == (6, 28, 28):
        return volume[0, 14:16, 14:16].mean()
    return volume.shape[-1] // 2


def get_expected_answer(run, index):
    """Computed from the image and the kernel with scipy."""
    params, step = run.params, run.steps[index]
    if params.lenet:
        return [get_expected_lenet_answer(run, index)]
    padded_image = np.pad(run.problem.image, params.padding)
    feature_map = correlate2d(padded_image, run.problem.kernel, "valid")[:: params.stride, :: params.stride]
    if step.tag == "slide":
        return [feature_map[step.row, step.column]]
    if params.relu:
        feature_map = feature_map.clip(0)
    top, left = step.row * params.block, step.column * params.block
    block = feature_map[top : top + params.block, left : left + params.block]
    return [block.max() if params.pooling == "max" else block.mean()]


@given(st.integers(0, 999), st.integers(1, 3), st.integers(0, 2), st.sampled_from(["max", "average"]))
def test_layer_matches_scipy(seed, stride, padding, pooling):
    rng = np.random.default_rng(seed)
    image, kernel = rng.normal(size=rng.integers(9, 13, 2)), rng.normal(size=rng.integers(1, 6, 2))
    result = get_result(
        "convolution",
        image=image.tolist(),
        kernel=kernel.tolist(),
        stride=stride,
        padding=padding,
        pooling=pooling,
    )
    expected = correlate2d(np.pad(image, padding), kernel, "valid")[::stride, ::stride]
    assert np.array(result["convolved"]) == pytest.approx(expected, abs=1e-8)
    row_count, column_count = np.array(expected.shape) // 2
    blocks = expected[: 2 * row_count, : 2 * column_count].clip(0).reshape(row_count, 2, column_count, 2)
    assert np.array(result["output"]) == pytest.approx(
        (np.max if pooling == "max" else np.mean)(blocks, axis=(1, 3)), abs=1e-8
    )


def test_lenet_has_the_expected_shapes_and_weight_counts():
    result = get_result("convolution", preset="lenet")
    assert result["shapes"] == [
        [1, 32, 32],
        [6, 28, 28],
        [6, 14, 14],
        [16, 10, 10],
        [16, 5, 5],
        [400],
        [120],
        [84],
        [10],
    ]
    assert [count for count in result["weights"] if count] == [156, 2416, 48120, 10164, 850]


def test_each_preset_shows_its_teaching_point():
    maps = {
        name: np.array(get_result("convolution", preset=name)["convolved"])
        for name in ("edges", "horizontal", "padding", "stride", "missed")
    }
    assert maps["edges"][1, 5] == maps["edges"].max() == 3
    assert maps["horizontal"][1, 1] == maps["horizontal"].max() == 3
    assert (maps["padding"].shape, maps["stride"].shape) == ((8, 8), (4, 4))
    assert not maps["missed"].any()
    assert np.any(get_result("convolution", preset="missed", stride=1)["output"])


def test_tools_edit_the_image_and_the_kernel():
    assert apply_edit("convolution", "draw", targets=[0, 1])["image"][0][:3] == [1, 1, 0]
    assert apply_edit("convolution", "weight", targets=[4], text="2,5")["kernel"][1] == [1, 2.5, -1]


def test_kernel_larger_than_the_image_is_rejected():
    assert "larger than the image" in get_validation_errors("convolution", image=[[1]])["padding"]


def test_every_cell_with_a_fractional_value_has_a_label():
    marks = render_frames("convolution", preset="padding")[-1].panels["beside"].marks
    assert sum("<text" in mark for mark in marks) == 8 * 8 + 4 * 4


def test_kernel_with_one_weight_uses_the_singular():
    first, *_, last = get_sentences("convolution", image=[[1, 2], [3, 4]], kernel=[[1]])
    assert first.startswith("The same weight will")
    assert last.startswith("Done, with 1 shared weight.")


@pytest.mark.parametrize(("pooling", "expected"), [("max", 6), ("average", 3)])
def test_pooling_question_states_the_pooling_type_and_the_block(pooling, expected):
    params = {"image": [[1, 2], [3, 6]], "kernel": [[1]], "pooling": pooling}
    question = list_question_texts("convolution", **params)[-1]
    assert f"{pooling} pooling" in question
    assert question.endswith("(1, 2); (3, 6)")
    assert render_quiz("convolution", **params)[1][-1].question.numeric_answers[0].value == expected


def test_kernel_question_states_the_weights():
    assert (
        "w: (0.1, 0.1, 0.1); (0.1, 0.2, 0.1); (0.1, 0.1, 0.1)"
        in list_question_texts("convolution", preset="padding")[0]
    )
