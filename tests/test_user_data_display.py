"""Users' long names, row numbers, units and scales are shown unambiguously."""

import numpy as np
import pytest

from passo.algorithms.pca import compute_unit_vector
from passo.i18n import InputError
from passo.panels.names import shorten_names
from passo.sdk.tools import Gesture
from tests.helpers import apply_edit, get_panel_text, get_sentences, render_frames

CLASSES = ["Reprovado por frequência", "Reprovado por nota"]
TABLE = {
    "columns": ["a", "b", "c"],
    "rows": [["x", "u", CLASSES[0]], ["x", None, CLASSES[0]], ["y", "u", CLASSES[1]], ["y", "v", CLASSES[1]]],
}


def test_colliding_names_keep_the_words_that_differ():
    assert shorten_names([*CLASSES, "Aprovado por média"], 14) == (
        "Rep…frequência",
        "Reprovado…nota",
        "Aprovado por …",
    )


@pytest.mark.parametrize("max_length", range(4, 16))
def test_shortened_names_are_distinct_and_within_the_limit(max_length):
    rng = np.random.default_rng(max_length)
    for _ in range(50):
        names = {"".join(rng.choice(["aaaa", "a", "b", " ", "…1"], 6)) for _ in range(30)}
        labels = shorten_names(names, max_length)
        assert len(set(labels)) == len(names)
        assert max(map(len, labels)) <= max_length


def test_concluding_sentences_use_the_full_class_name():
    knn = get_sentences("knn", points=[[0, 0], [9, 9]], labels=[0, 1], classes=CLASSES, k=1, query=[8, 8])
    assert f"The answer is {CLASSES[1]}," in " ".join(knn)
    assert CLASSES[1] in " ".join(get_sentences("decision-tree", table=TABLE))
    complete_table = {**TABLE, "rows": [row for row in TABLE["rows"] if None not in row]}
    assert CLASSES[1] in get_sentences("naive-bayes", table=complete_table, query=["y", "v"])[-1]


def test_tree_examples_have_source_row_numbers_and_distinct_classes():
    actual = get_panel_text(render_frames("decision-tree", table=TABLE)[0], "beside")
    assert actual == "# a b c 1 x u R…frequência 3 y u Reprova…nota 4 y v Reprova…nota"
    changes = apply_edit("decision-tree", "cell", {"table": TABLE}, cell=("row 1 1", 1), text="z")
    assert changes["table"]["rows"][2][0] == "z"
    with pytest.raises(InputError):
        apply_edit("decision-tree", "cell", {"table": TABLE}, cell=("row 1 1", 0), text="9")


@pytest.mark.parametrize(("scale", "expected"), [(1, False), (1e5, True)])
def test_an_unsolved_run_names_unequal_scales(scale, expected):
    points = [
        [scale * x, y] for x, y in [(1, 0.1), (1.3, 0.7), (1.7, 0.2), (0.8, 0.9), (1.1, 0.8), (1.2, 0.85)]
    ]
    perceptron = get_sentences("perceptron", points=points, labels=[-1, 1, -1, 1, 1, -1], epochs=2)
    neuron = get_sentences("neuron", model="delta", points=points, labels=[0, 1, 0, 1, 1, 0], epochs=2)
    assert ["different scales" in sentences[-1] for sentences in (perceptron, neuron)] == [expected, expected]


@pytest.mark.parametrize(
    ("text", "decimal_mark", "expected"),
    [("75%", ".", 0.75), ("7,5 %", ",", 0.075), ("R$ 10,00", ",", 10), ("-$1,234.50", ".", -1234.5)],
)
def test_a_typed_value_may_have_a_percent_or_currency_sign(text, decimal_mark, expected):
    assert Gesture(text=text, decimal_mark=decimal_mark).number == expected


@pytest.mark.parametrize(("text", "expected"), [("R$ 1.500", "mean"), ("5 kg", "not a number")])
def test_an_ambiguous_amount_or_unknown_unit_is_rejected(text, expected):
    with pytest.raises(InputError, match=expected):
        _ = Gesture(text=text, decimal_mark=",").number


def test_pca_directions_are_exact_at_right_angles():
    assert [compute_unit_vector(angle).tolist() for angle in (90, 180)] == [[0, 1], [-1, 0]]
