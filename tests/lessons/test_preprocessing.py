from typing import get_args

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import pearsonr
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler, TargetEncoder

from passo.algorithms.preprocessing import (
    Encoding,
    Imputed,
    Inspected,
    OutliersTreated,
    Scored,
    Split,
    compute_correlations,
    create_codebook,
)
from passo.importers import read_sheet
from tests.helpers import get_result, record_lesson

SLUG = "preprocessing"


def split_train_test(rows):
    is_test = np.arange(len(rows)) % 4 == 3
    return rows[~is_test], rows[is_test]


def get_expected_answer(run, index):
    step, previous, params, y = run.steps[index], run.steps[index - 1], run.params, run.problem.y
    train_rows, test_rows = split_train_test(previous.rows)
    if isinstance(step, Split):
        return [len(train_rows)]
    if isinstance(step, Scored):
        features = np.hstack(list(previous.table.values()))
        distances = cdist(features[test_rows], features[train_rows]).round(12)
        neighbor_classes = y[train_rows][distances.argsort(kind="stable")[:, :5]]
        return [np.mean([np.bincount(classes).argmax() for classes in neighbor_classes] == y[test_rows])]
    column = previous.table[step.j]
    if isinstance(step, Inspected):
        return [np.nanstd(column)]
    fitted_values = column[previous.rows if params.leak else train_rows]
    if isinstance(step, OutliersTreated):
        q1, q3 = np.nanquantile(fitted_values, [0.25, 0.75])
        return [2.5 * q3 - 1.5 * q1]
    if isinstance(step, Imputed):
        return list(SimpleImputer(strategy=params.fill).fit(fitted_values).statistics_)
    scaler = StandardScaler() if params.scaling == "z-score" else MinMaxScaler()
    return list(scaler.fit(fitted_values).transform(column)[0])


@pytest.mark.parametrize(
    ("fill", "scaling", "scaler_type", "encoding"),
    [("median", "z-score", StandardScaler, "one-hot"), ("mean", "min-max", MinMaxScaler, "dummy")],
)
def test_features_match_scikit_learn(fill, scaling, scaler_type, encoding):
    params = {"fill": fill, "scaling": scaling, "encoding": encoding, "outliers": "keep"}
    x, result = record_lesson(SLUG, **params).problem.x, get_result(SLUG, **params)
    assert result["rows"] == [0, 1, 2, 3, *range(5, 13)]
    train_rows, _test_rows = split_train_test(np.array(result["rows"]))
    numeric_pipeline = make_pipeline(SimpleImputer(strategy=fill), scaler_type()).fit(x[train_rows, :2])
    categorical_pipeline = make_pipeline(
        SimpleImputer(strategy="most_frequent"),
        OneHotEncoder(sparse_output=False, drop="first" if encoding == "dummy" else None),
    ).fit(x[train_rows, 2:])
    expected = np.hstack([numeric_pipeline.transform(x[:, :2]), categorical_pipeline.transform(x[:, 2:])])
    assert np.array(result["features"]) == pytest.approx(expected[result["rows"]])


def test_target_encoding_matches_scikit_learn():
    run = record_lesson(SLUG, preset="leak", leak=False)
    postcodes, y, last_step = run.problem.x[:, 1:], run.problem.y, run.steps[-1]
    train_rows, _test_rows = split_train_test(last_step.rows)
    encoder = TargetEncoder(smooth=0).fit(postcodes[train_rows], y[train_rows])
    assert last_step.table[1] == pytest.approx(encoder.transform(postcodes))


def test_accuracy_matches_scikit_learn():
    run = record_lesson(SLUG, dataset="age")
    features, y = np.hstack(list(run.steps[-1].table.values())), run.problem.y
    train_rows, test_rows = split_train_test(run.steps[-1].rows)
    model = KNeighborsClassifier(5).fit(features[train_rows], y[train_rows])
    assert run.result.values["accuracy"] == pytest.approx(model.score(features[test_rows], y[test_rows]))


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("label", [[0], [1], [2]]),
        ("binary", [[0, 0], [0, 1], [1, 0]]),
        ("frequency", [[0.5], [0.25], [0.25]]),
    ],
)
def test_codebook_has_the_encoding_of_each_category(encoding, expected):
    codebook = create_codebook(np.array([0, 1, 0, 2]), "abc", np.ones(4, dtype=bool), encoding)
    assert codebook.tolist() == expected


def test_correlations_ignore_rows_with_missing_values():
    x = record_lesson(SLUG).problem.x[:, :2]
    complete_rows = x[~np.isnan(x).any(axis=1)]
    assert compute_correlations(x)[0, 1] == pytest.approx(pearsonr(*complete_rows.T).statistic)


@pytest.mark.parametrize("encoding", get_args(Encoding))
def test_a_test_row_affects_training_features_only_with_leakage(encoding):
    def get_training_features(**params):
        return get_result(SLUG, table=table, encoding=encoding, **params)["features"][:3]

    table = record_lesson(SLUG).problem.table.model_dump()
    original_features, original_leaked_features = get_training_features(), get_training_features(leak=True)
    table["rows"][3] = [44, 4000, "Natal", "no"]
    assert get_training_features() == original_features
    assert get_training_features(leak=True) not in (original_features, original_leaked_features)


def test_import_keeps_missing_values():
    data_import = record_lesson(SLUG).lesson.data_import
    sheet = read_sheet(b"a;b;y\n1,5;p;no\n;q;yes\n7;;no\n4;P;yes\n")
    updates = data_import.convert_to_params(sheet, data_import.suggest_columns(sheet))[0]
    assert updates["table"]["rows"][1:3] == [(None, "q", "yes"), (7, None, "no")]


def test_an_outlier_compresses_min_max_scaled_values():
    assert np.median(np.array(get_result(SLUG, preset="outlier")["features"])[:, 0]) < 0.2


def test_scaling_raises_accuracy():
    assert get_result(SLUG, preset="unscaled")["accuracy"] < 0.7
    assert get_result(SLUG, dataset="age")["accuracy"] > 0.9


def test_leakage_inflates_accuracy_on_random_classes():
    assert get_result(SLUG, preset="leak", leak=False)["accuracy"] < 0.6
    assert get_result(SLUG, preset="leak")["accuracy"] > 0.75
