"""scikit-learn's iris, as a user's table."""

from sklearn.datasets import load_iris


def create_iris_table():
    iris = load_iris()
    rows = [[*x, str(iris.target_names[y])] for x, y in zip(iris.data.tolist(), iris.target, strict=True)]
    return {"columns": [*iris.feature_names, "species"], "rows": rows}
