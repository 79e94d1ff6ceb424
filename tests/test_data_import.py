"""The rules for importing a table, in every lesson that takes one."""

import random

import pytest

from passo.catalogue import LESSONS
from passo.runs.spec import resolve_run_spec
from tests.table_files import post_preview

IMPORT_SLUGS = [slug for slug, lesson in LESSONS.items() if lesson.data_import]
CLASSIFICATION_SLUGS = [
    slug
    for slug in IMPORT_SLUGS
    if any("class" in requirement.kind for requirement in LESSONS[slug].data_import.requirements)
]
# Russell and Norvig, Artificial Intelligence: A Modern Approach, the restaurant examples.
RESTAURANT = """\
Yes,No,No,Yes,Some,$$$,No,Yes,French,0-10,Yes
Yes,No,No,Yes,Full,$,No,No,Thai,30-60,No
No,Yes,No,No,Some,$,No,No,Burger,0-10,Yes
Yes,No,Yes,Yes,Full,$,Yes,No,Thai,10-30,Yes
Yes,No,Yes,No,Full,$$$,No,Yes,French,>60,No
No,Yes,No,Yes,Some,$$,Yes,Yes,Italian,0-10,Yes
No,Yes,No,No,None,$,Yes,No,Burger,0-10,No
No,No,No,Yes,Some,$$,Yes,Yes,Thai,0-10,Yes
No,Yes,Yes,No,Full,$,Yes,No,Burger,>60,No
Yes,Yes,Yes,Yes,Full,$$$,No,Yes,Italian,10-30,No
No,No,No,No,None,$,No,No,Thai,0-10,No
Yes,Yes,Yes,Yes,Full,$,No,No,Burger,30-60,Yes
"""


def create_rows(row_count=40, class_count=2):
    """Seeded rows of two real features and a class index."""
    rng = random.Random(0)
    return [
        [round(rng.gauss(index % class_count, 1), 2), round(rng.gauss(0, 1), 2), index % class_count]
        for index in range(row_count)
    ]


def format_csv(rows, header="u,v,passed"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def get_column_names(changes):
    return changes["table"]["columns"] if "table" in changes else [name for name in changes["axes"] if name]


@pytest.mark.parametrize("slug", IMPORT_SLUGS)
def test_a_row_keeps_its_number_when_earlier_rows_are_omitted(client, slug):
    rows = create_rows()
    rows[3] = rows[10] = ["NA", "NA", "NA"]
    preview = post_preview(client, slug, "A title\n\n" + format_csv(rows))
    assert "38 rows will be used. 2 rows have missing values and are left out: rows 4, 11." in preview.text
    params = resolve_run_spec(LESSONS[slug], preview.changes).params
    index = params.find_row_index(25, 38, "row")
    assert (params.table.rows if "table" in preview.changes else params.points)[index][0] == rows[24][0]


@pytest.mark.parametrize("slug", IMPORT_SLUGS)
def test_a_complete_table_clears_the_omitted_rows(client, slug):
    assert post_preview(client, slug, format_csv(create_rows())).changes["omitted_rows"] is None


@pytest.mark.parametrize("slug", IMPORT_SLUGS)
@pytest.mark.parametrize(("row_count", "class_count"), [(1, 1), (3, 2), (12, 1), (12, 3), (24, 9)])
def test_data_that_the_preview_accepts_are_accepted_by_the_lesson(client, slug, row_count, class_count):
    preview = post_preview(client, slug, format_csv(create_rows(row_count, class_count)))
    assert bool(preview.errors) != ("will be used" in preview.text)
    if not preview.errors:
        assert client.post(f"/lessons/{slug}", data={"changes": preview.packed_changes}).status_code == 200


@pytest.mark.parametrize("slug", IMPORT_SLUGS)
def test_identifiers_and_dates_are_not_suggested(client, slug):
    enrollment_numbers = random.Random(0).sample(range(20_190_000, 20_240_000), 40)
    rows = [
        [101 + index, enrollment_numbers[index], 7 * index, *row, f"2024-03-{index % 4 + 1:02}"]
        for index, row in enumerate(create_rows())
    ]
    preview = post_preview(client, slug, format_csv(rows, "a,b,StudentID,u,v,passed,when"))
    assert {"u"} <= set(get_column_names(preview.changes)) <= {"u", "v", "passed"}
    assert "Not used by default, as identifiers or dates: a, b, StudentID, when." in preview.text


@pytest.mark.parametrize("slug", CLASSIFICATION_SLUGS)
def test_a_last_column_of_small_integers_is_the_class(client, slug):
    changes = post_preview(client, slug, format_csv(create_rows(), header="")).changes
    if "table" in changes:
        assert changes["table"]["columns"] == ["A", "B", "C"]
    else:
        assert set(map(str, changes["classes"])) == {"0", "1"}


@pytest.mark.parametrize("slug", IMPORT_SLUGS)
@pytest.mark.parametrize("cell", ["s/d", '"7,5h"', "#REF!", "#NUM!"])
def test_a_typo_in_a_column_of_few_numbers_is_named(client, slug, cell):
    rows = [[index % 3 + 6, *row[1:]] for index, row in enumerate(create_rows(10))]
    rows[6][0] = cell
    text = cell.strip('"')
    [error] = post_preview(client, slug, format_csv(rows)).errors
    assert error.startswith(
        f"The column u should hold numbers, but row 7 on line 8 has “{text}”. Correct the cell"
    )


def test_a_typo_can_be_read_as_missing_or_as_a_category(client):
    rows = create_rows()
    rows[17][0] = "l7"
    content = format_csv(rows)
    assert post_preview(client, "decision-tree", content, "missing=l7").changes["omitted_rows"] == [18]
    assert post_preview(client, "decision-tree", content, "type=u:text").changes["omitted_rows"] is None


def test_categories_that_include_numbers_are_not_a_typo(client):
    rows = [[["2", "4", "more"][index % 3], *row[1:]] for index, row in enumerate(create_rows())]
    assert post_preview(client, "decision-tree", format_csv(rows)).changes["table"]["rows"][2][0] == "more"


def test_the_restaurant_table_without_a_header_gives_the_textbook_gain(client):
    changes = post_preview(client, "decision-tree", RESTAURANT).changes
    result = client.post("/api/lessons/decision-tree/run", json=changes).json()["result"]
    assert max(result["gains"].values()) == result["gains"]["E"] == pytest.approx(0.541, abs=5e-4)


def test_preprocessing_keeps_missing_features_and_omits_missing_classes(client):
    rows = create_rows()
    rows[1][0], rows[2][2] = "", ""
    changes = post_preview(client, "preprocessing", format_csv(rows)).changes
    assert (changes["table"]["rows"][1][0], changes["omitted_rows"]) == (None, [3])


def test_changed_settings_are_announced(client):
    title = LESSONS["backpropagation"].params_type.get_form_field("hidden").title
    content = format_csv(create_rows())
    assert f"{title}: 8" in post_preview(client, "backpropagation", content).text
    assert title not in post_preview(client, "backpropagation", content, link="preset=spirals").text


def test_the_data_are_validated_against_the_current_settings(client):
    content = "x,y\n5,2\n3,4"
    assert "Close this dialog to change “Clusters K”" in post_preview(client, "k-means", content).errors[0]
    assert not post_preview(client, "k-means", content, link="k=2").errors


@pytest.mark.parametrize(("first_value", "expected"), [(1, "a"), (101, "a"), (2024001, "a"), (2020, "n")])
def test_a_row_counter_is_not_suggested_but_years_are(client, first_value, expected):
    rows = [[first_value + index, *row[:2]] for index, row in enumerate(create_rows(6))]
    assert post_preview(client, "pca", format_csv(rows, "n,a,b")).changes["axes"][0] == expected


def test_a_counter_is_a_feature_if_there_is_no_other(client):
    rows = [[index + 1, *row[1:]] for index, row in enumerate(create_rows(8))]
    changes = post_preview(client, "knn", format_csv(rows)).changes
    assert (changes["axes"], changes["classes"]) == (["u", "v"], ["0", "1"])


def test_a_class_in_the_first_column_is_detected(client):
    content = format_csv([row[::-1] for row in create_rows()], header="")
    assert post_preview(client, "naive-bayes", content).changes["table"]["columns"] == ["B", "C", "A"]


def test_spellings_that_differ_in_case_are_one_class_unless_the_type_is_text(client):
    content = "a;b;c\n1;5;Sim\n4;2;sim\n3;3;Não\n9;4;NÃO\n"
    preview = post_preview(client, "perceptron", content)
    assert preview.changes["labels"] == [1, 1, -1, -1]
    assert "“sim” is read as “Sim”" in preview.text
    assert "4 different values" in post_preview(client, "perceptron", content, "type=c:text").errors[0]


def test_a_typo_in_the_class_column_does_not_select_a_regression(client):
    rows = create_rows()
    rows[4][2] = "s/d"
    assert "row 5 on line 6 has “s/d”" in post_preview(client, "knn", format_csv(rows)).errors[0]


@pytest.mark.parametrize("slug", IMPORT_SLUGS)
def test_a_shuffled_unnamed_index_is_not_suggested(client, slug):
    indices = random.Random(0).sample(range(300), 40)
    rows = [[index, *row] for index, row in zip(indices, create_rows(), strict=True)]
    assert "A" not in get_column_names(post_preview(client, slug, format_csv(rows, ",u,v,passed")).changes)


@pytest.mark.parametrize(("name", "expected"), [("hours", "hours"), ("Student", "u"), ("Day", "u")])
def test_a_short_sequence_is_a_feature_unless_it_is_named_like_an_id_or_date(client, name, expected):
    rows = [[index + 1, *row] for index, row in enumerate(create_rows(12))]
    changes = post_preview(client, "decision-tree", format_csv(rows, f"{name},u,v,passed")).changes
    assert get_column_names(changes)[0] == expected


@pytest.mark.parametrize(
    "slug",
    ["gradient-descent", "regularisation", "learning-curves", "knn", "svm", "boosting", "backpropagation"],
)
def test_a_regression_predicts_the_last_quantity(client, slug):
    rows = [[50 + 7 * index, index % 4 + 1, 900 + 130 * index, 2020 + index % 5] for index in range(40)]
    changes = post_preview(client, slug, format_csv(rows, "area,rooms,price,year")).changes
    assert changes["axes"] == ["area", "price"]


@pytest.mark.parametrize("slug", IMPORT_SLUGS)
def test_a_first_column_of_class_codes_is_never_a_feature_in_a_file_with_no_header(client, slug):
    changes = post_preview(client, slug, format_csv([row[::-1] for row in create_rows()], header="")).changes
    if "table" in changes:
        assert changes["table"]["columns"] == ["B", "C", "A"]
    else:
        assert "A" not in changes["axes"]
        assert slug not in CLASSIFICATION_SLUGS or set(map(str, changes["classes"])) == {"0", "1"}


@pytest.mark.parametrize("slug", [slug for slug in IMPORT_SLUGS if slug != "decision-tree"])
def test_a_column_beyond_the_magnitude_limit_is_named_and_not_suggested(client, slug):
    rows = [[1_700_000_000_123 + index % 7, *row] for index, row in enumerate(create_rows())]
    preview = post_preview(client, slug, format_csv(rows, "ms,u,v,passed"))
    assert "ms" not in get_column_names(preview.changes)
    assert (
        "The column ms cannot be used: row 1 has 1700000000123, beyond the limit of ±1×10¹²." in preview.text
    )


def test_choosing_a_column_beyond_the_magnitude_limit_names_its_row(client):
    preview = post_preview(client, "pca", "a,b\n1,2\n-3e12,5\n4,1", "chosen=yes&column-x=0&column-y=1")
    assert "column a cannot be used: row 2 has -3000000000000" in preview.errors[0]


def test_the_preview_shows_the_last_rows_with_every_digit(client):
    rows = [[1_700_000_000 + 3 * index, index + 0.123456789] for index in range(40)]
    text = post_preview(client, "pca", format_csv(rows, "a,b")).text
    assert "1700000000 0.123456789" in text
    assert "40 1700000117 39.123456789" in text
    assert "1700000060" not in text


def test_codes_with_prefixes_among_numbers_are_an_identifier(client):
    rows = [
        [f"PC {900 + index}" if index % 4 == 0 else 5000 + index, *row]
        for index, row in enumerate(create_rows())
    ]
    changes = post_preview(client, "decision-tree", format_csv(rows, "ticket,u,v,passed")).changes
    assert get_column_names(changes) == ["u", "v", "passed"]


@pytest.mark.parametrize("label", ["5more", "5+", ">4", "5-9", "5 ou mais"])
def test_a_range_label_among_small_integers_is_a_category(client, label):
    rows = [[index % 3 + 2, *row[1:]] for index, row in enumerate(create_rows(8))]
    rows[3][0] = label
    assert post_preview(client, "decision-tree", format_csv(rows)).changes["table"]["rows"][3][0] == label


def test_a_typo_is_reported_once_with_each_remedy(client):
    rows = create_rows()
    rows[17][0] = "l7"
    preview = post_preview(client, "decision-tree", format_csv(rows))
    assert all(remedy in preview.errors[0] for remedy in ("missing value", "type to text", "deselect"))
    assert preview.text.count("row 18 on line 19") == 1


@pytest.mark.parametrize("slug", ["perceptron", "logistic-regression", "naive-bayes"])
def test_a_constant_class_column_is_named(client, slug):
    query = "chosen=yes&column-x=0&column-y=1&column-class=2&column-target=2&column-attributes=0"
    preview = post_preview(client, slug, format_csv(create_rows(12, class_count=1)), query)
    assert "The column passed has only one value" in preview.errors[0]
