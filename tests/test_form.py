"""Parsing of typed numbers and lists, and the resets and carry-overs that follow a changed setting."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passo.i18n import LANGUAGES, InputError, get_localizer
from passo.i18n.typed_numbers import format_editable_number, parse_number
from passo.runs.changes import describe_side_effects
from passo.runs.errors import RequestError
from passo.runs.spec import find_lesson, resolve_run_spec
from passo.web.form import create_controls, read_form
from tests.helpers import apply_edit, get_result

EDGES = [["S", "A", 3], ["A", "B", 1], ["B", "G", 2], ["S", "G", 9]]
CUSTOM_GRAPH = {"edges": EDGES, "start": "A", "goal": "B", "estimates": {"S": 4, "A": 1, "G": 2}}
LABELED_POINTS = {"points": [[0, 0], [0, 1], [5, 5], [5, 6]], "classes": ["a", "b", "c", "d"], "k": 2}


def submit_form(slug, fields, params=None, language="en"):
    """Returns the new spec and its notices as one string."""
    lesson = find_lesson(slug)
    previous, localizer = resolve_run_spec(lesson, params or {}), lesson.get_localizer(language)
    spec = read_form(previous, fields, localizer)
    return spec, " ".join(describe_side_effects(previous, spec, fields, localizer))


def get_form_errors(slug, fields, params=None, language="en"):
    with pytest.raises(RequestError) as raised:
        submit_form(slug, fields, params, language)
    return raised.value.format_messages(find_lesson(slug).get_localizer("en"))


@pytest.mark.parametrize(
    ("text", "decimal_mark", "expected"),
    [
        ("1.000", ".", 1),
        ("1,000", ",", 1),
        ("1,5", ".", 1.5),
        ("0.125", ",", 0.125),
        ("1,000,000", ".", 1e6),
        ("1.234,5", ",", 1234.5),
        ("1,234.5", ",", 1234.5),
        ("12 500", ".", 12500),
        ("−5", ".", -5),
        (" +2 ", ",", 2),
        (",5", ",", 0.5),
        ("1e-3", ",", 0.001),
    ],
)
def test_an_unambiguous_number_is_parsed(text, decimal_mark, expected):
    assert parse_number(text, decimal_mark) == expected


@pytest.mark.parametrize("text", ["", "1,2,3", "1.2.3", "1 2", "(5)", "5-", "nan", "1e999", "1_000", "٣"])
def test_other_text_is_not_a_number(text):
    with pytest.raises(InputError, match="not a number"):
        parse_number(text, ".")


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(".,"))
def test_a_displayed_number_parses_to_its_value(value, decimal_mark):
    assert parse_number(format_editable_number(value, decimal_mark), decimal_mark) == value
    if 1e-12 < abs(value) < 1e300:
        printed = get_localizer("en" if decimal_mark == "." else "pt-BR").format_number(value)
        assert parse_number(printed, decimal_mark) == pytest.approx(value, rel=0.05)


@pytest.mark.parametrize(
    ("slug", "name", "language", "text", "expected"),
    [
        ("gan", "peaks", "pt-BR", "1,5", [1.5]),
        ("gan", "peaks", "pt-BR", "−0,5", [-0.5]),
        ("gan", "peaks", "pt-BR", "-1,5; 2", [-1.5, 2]),
        ("gan", "peaks", "pt-BR", "-1,5 2,5", [-1.5, 2.5]),
        ("gan", "peaks", "en", "1,2", [1, 2]),
        ("gan", "rounds", "en", "1,000", 1000),
        ("gan", "rounds", "pt-BR", "1.000", 1000),
        ("backpropagation", "hidden", "pt-BR", "8,4", [8, 4]),
        ("perceptron", "weights", "pt-BR", "1,2", [1, 2]),
        ("perceptron", "weights", "en", "(1.5, −2)", [1.5, -2]),
        ("convolution", "kernel", "pt-BR", "1,5; 2;\n0\t-1", [[1.5, 2], [0, -1]]),
        ("search", "edges", "pt-BR", "1.000; 1,5; 2,5", [["1.000", "1,5", 2.5]]),
        ("search", "edges", "en", "S,G,2", [["S", "G", 2]]),
        ("search", "edges", "en", "Los Angeles, Reno, 1 000", [["Los Angeles", "Reno", 1000]]),
        ("value-iteration", "grid", "pt-BR", "S . 1,250\n. # −0.5", ["S . 1.25", ". # -0.5"]),
        ("minimax", "tree", "en", "[[−5, +2], [1.5,3]]", [[-5, 2], [1.5, 3]]),
        ("minimax", "tree", "en", "[[3,12,8],2,[4]]", [[3, 12, 8], 2, [4]]),
        ("minimax", "tree", "pt-BR", "[[1,5; 2]; [3,5]; 4]", [[1.5, 2], [3.5], 4]),
        ("minimax", "tree", "pt-BR", "[[1,5, 2], [3, 4]]", [[1.5, 2], [3, 4]]),
        ("minimax", "tree", "pt-BR", "[[1.5,2],\n [3, -4]]", [[1.5, 2], [3, -4]]),
        ("minimax", "tree", "pt-BR", "[[1,5 2] [3 4]]", [[1.5, 2], [3, 4]]),
    ],
)
def test_typed_values_are_parsed_in_the_page_language(slug, name, language, text, expected):
    spec, _ = submit_form(slug, {name: text}, language=language)
    assert spec.values[name] == expected


@pytest.mark.parametrize(
    ("slug", "name", "language", "text", "expected"),
    [
        ("search", "edges", "en", "S; G; 1,000", "mean 1000 or 1?"),
        ("search", "estimates", "pt-BR", "Arad; 1.500", "mean 1500 or 1,5?"),
        ("value-iteration", "grid", "en", "S . 1,000", "mean 1000 or 1?"),
        ("value-iteration", "step_reward", "en", "-1,000", "mean -1000 or -1?"),
        ("gan", "rounds", "en", "2.000", "mean 2000 or 2?"),
        ("minimax", "tree", "pt-BR", "[[1,5],[2,3]]", "one number or several?"),
        ("minimax", "tree", "pt-BR", "[[1,5,2], [3, 4]]", "one number or several?"),
        ("minimax", "tree", "en", "[1,500, 2]", "one number or several?"),
        ("minimax", "tree", "en", "[1 000]", "one number or several?"),
        ("knn", "points", "pt-BR", "1,5\n2,5", "one number or several?"),
    ],
)
def test_ambiguous_values_are_rejected_with_both_interpretations(slug, name, language, text, expected):
    assert expected in get_form_errors(slug, {name: text}, language=language)[name]


@pytest.mark.parametrize("text", ["[[1, 2]", "[1, 2]]", "[1;; 2]", "[1, a]", "[]", "5", "[" * 5000, "[,]"])
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_malformed_tree_is_rejected(text, language):
    assert get_form_errors("minimax", {"tree": text}, language=language)["tree"]


def test_a_gesture_parses_numbers_by_the_same_rule():
    assert apply_edit("search", "cost", targets=[0], text="1,500", decimal_mark=",")["costs"][0][2] == 1.5
    with pytest.raises(InputError, match="mean"):
        apply_edit("search", "cost", targets=[0], text="1,000")


@pytest.mark.parametrize(("preset", "title"), [("horizon", "Depth limit"), ("best-order", "Move order")])
def test_a_typed_tree_is_searched_as_typed_after_a_preset(preset, title):
    tree = [[[1, 2], [3, 4]], [[5, 60], [7, 8]]]
    spec, notices = submit_form("minimax", {"tree": str(tree)}, {"preset": preset})
    assert get_result("minimax", **spec.values) == get_result("minimax", tree=tree)
    assert title in notices


def test_a_depth_limit_that_the_user_set_is_kept_when_the_tree_changes():
    spec, _ = submit_form("minimax", {"tree": "[[1, 2], [3, 4]]"}, {"preset": "horizon"})
    localizer = spec.lesson.get_localizer("en")
    spec = read_form(read_form(spec, {"horizon": "1"}, localizer), {"tree": "[[1, 2], [3, 5]]"}, localizer)
    assert spec.params.horizon == 1


def test_a_typed_puzzle_is_not_shuffled():
    spec, notices = submit_form("eight-puzzle", {"start": "123 840 765"}, {"variant": 3})
    assert spec.problem.start == "123840765"
    assert "Random moves first" in notices


@pytest.mark.parametrize(
    ("text", "classes", "notice"),
    [
        ("0; 0\n9; 9\n5; 5\n5; 6", "abcd", ""),
        ("0; 0\n5; 5\n5; 6", "acd", ""),
        ("5; 6\n0; 0\n0; 1\n5; 5", "dabc", ""),
        ("0; 0\n0; 1\n5; 5\n5; 6\n5; 7", "abcdd", "nearest neighbour"),
        ("1; 1\n2; 2\n3; 3\n4; 4", "", "True classes"),
    ],
)
def test_k_means_classes_are_carried_over_with_their_points(text, classes, notice):
    spec, notices = submit_form("k-means", {"points": text}, LABELED_POINTS)
    assert "".join(spec.params.classes or ()) == classes
    assert notice in notices
    assert bool(notices) == bool(notice)


def test_row_numbers_are_kept_unless_the_typed_row_count_changes():
    params = LABELED_POINTS | {"omitted_rows": [2]}
    assert apply_edit("k-means", "remove-point", params, targets=[1])["omitted_rows"] == [2, 3]
    assert submit_form("k-means", {"points": "0; 0\n0; 2\n5; 5\n5; 6"}, params)[0].params.omitted_rows == [2]
    assert submit_form("k-means", {"points": "0; 0\n5; 5\n5; 6"}, params)[0].params.omitted_rows is None


def test_a_smaller_k_keeps_the_first_placed_centroids():
    params = {"centroids": [[1, 1], [2, 2], [3, 3]]}
    assert submit_form("k-means", {"k": "2"}, params)[0].values["centroids"] == [[1, 1], [2, 2]]
    assert "Placed centroids" in submit_form("k-means", {"k": "4"}, params)[1]


def test_a_corrected_cost_keeps_the_start_goal_estimates_and_closed_edges():
    params = CUSTOM_GRAPH | {"closed": [["G", "S"]]}
    spec, notices = submit_form("search", {"edges": "S; A; 4\nA; B; 1\nB; G; 2\nS; G; 9"}, params)
    assert spec.changes == params | {"edges": [["S", "A", 4], *EDGES[1:]]}
    assert not notices


def test_removing_a_node_resets_only_the_values_that_name_it():
    spec, notices = submit_form("search", {"edges": "B; G; 2\nS; G; 9"}, CUSTOM_GRAPH)
    assert (spec.params.start, spec.params.goal, spec.params.estimates) == (None, "B", {"S": 4, "G": 2})
    assert "places: A." in notices
    assert "From" in notices


def test_a_new_graph_does_not_inherit_a_presets_estimates():
    spec, notices = submit_form("search", {"edges": "S; X; 1\nX; G; 1"}, {"preset": "inconsistent"})
    assert spec.params.estimates is None
    assert "Estimates h" in notices


def test_a_new_goal_keeps_the_other_estimates():
    spec, notices = submit_form("search", {"goal": "G"}, CUSTOM_GRAPH)
    assert spec.params.estimates == {"S": 4, "A": 1}
    assert "made for B" in notices


def test_a_second_sentence_must_contain_the_selected_word():
    assert "“banco”" in get_form_errors("attention", {"other": "o gato dorme"})["other"]


def test_a_new_sentence_keeps_the_words_that_it_contains():
    params = {"sentence": "o gato viu o rato", "word": "gato", "masked": "rato", "other": "um gato dorme"}
    spec, notices = submit_form("attention", {"sentence": "meu gato viu o cão"}, params)
    assert (spec.params.word, spec.params.masked, spec.params.other) == ("gato", None, "um gato dorme")
    assert "Word to mask" in notices
    spec, notices = submit_form("attention", {"word": "viu"}, params)
    assert spec.params.other is None
    assert "Another sentence" in notices


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_grid_with_decimals_round_trips(language):
    spec = resolve_run_spec(find_lesson("value-iteration"), {"grid": ["S . 1.125", ". # -0.5"]})
    controls = create_controls(spec, spec.lesson.get_localizer(language), {})
    text = next(control.text for control in controls if control.name == "grid")
    assert submit_form("value-iteration", {"grid": text}, language=language)[0].key == spec.key
