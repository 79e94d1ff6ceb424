"""A decision tree fitted to a user's table fits on a projector."""

from sklearn.datasets import load_iris

from passo.catalogue import LESSONS
from passo.runs.links import write_link
from passo.runs.spec import resolve_run_spec
from scripts.harness import get_step_count, scrub_to


def test_the_iris_tree_is_not_cropped(page, open_player):
    iris = load_iris()
    rows = [
        [*row, str(iris.target_names[class_index])]
        for row, class_index in zip(iris.data.tolist(), iris.target, strict=True)
    ]
    spec = resolve_run_spec(
        LESSONS["decision-tree"], {"table": {"columns": [*iris.feature_names, "species"], "rows": rows}}
    )
    page.set_viewport_size({"width": 1280, "height": 720})
    open_player(f"/lessons/decision-tree?{write_link(spec).query_string}")
    scrub_to(page, get_step_count(page) - 1)
    assert page.locator(".panel.main .node").count() == 17
    assert page.locator(".panel.main .diagram.cropped").count() == 0
