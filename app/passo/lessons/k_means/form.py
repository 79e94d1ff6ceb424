"""The K-means form. It keeps the placed centroids and the true classes across edits where it can."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from typing import Any, Self

from passo.algorithms.arrays import Floats
from passo.lessons.k_means.problem import KMeansProblem
from passo.sdk import Localizer, ParamUpdates, _
from passo.sdk.points import PointForm


class KMeansForm(PointForm[KMeansProblem]):
    def get_hidden_fields(self) -> set[str]:
        """`seed` is always shown, because it also draws the initial centroids."""
        return {"score"} if self.problem.is_k_sweep else set()

    def get_custom_data_labels(self) -> Mapping[str, str]:
        labels = dict(super().get_custom_data_labels())
        if self.params.centroids:
            labels["start"] = _("Placed by hand")
        return labels

    def get_display_value(self, name: str) -> Any:
        problem = self.problem
        effective_values = {
            "k": problem.cluster_count,
            "restarts": problem.start_count,
            "elbow": problem.is_k_sweep,
        }
        if name in effective_values:
            return effective_values[name]
        return super().get_display_value(name)

    def carry_over(self, previous: Self, changed_names: Collection[str]) -> ParamUpdates:
        k, centroids, classes = self.params.k, previous.params.centroids, previous.params.classes
        if set(changed_names) == {"k"} and centroids and k < len(centroids):
            return {"centroids": centroids[:k]}
        if "points" not in changed_names or not self.params.points or not classes:
            return {}
        x = self.problem.sample.x
        old_indices = _match_points(x, previous.problem.sample.x)
        if old_indices is None:
            return {}
        for index, point in enumerate(x):
            if index not in old_indices:
                old_indices[index] = previous.problem.find_nearest_row(point)
        return {"classes": [classes[old_indices[index]] for index in range(len(x))]}

    def describe_carry_over(self, previous: Self, localizer: Localizer) -> list[str]:
        if not self.params.classes or not previous.params.classes:
            return []
        x = self.problem.sample.x
        old_indices = _match_points(x, previous.problem.sample.x)
        if old_indices is not None and len(old_indices) < len(x):
            return [localizer.format_text("Each new point takes the class of its nearest neighbour.")]
        return []


def _match_points(x: Floats, old_x: Floats) -> dict[int, int] | None:
    """Index in `x` -> index in `old_x`, for each point that is unchanged or was edited in place.

    None if fewer than half of the points are unchanged, so that `x` is a new data set.
    """
    candidates: dict[tuple[float, ...], deque[int]] = defaultdict(deque)
    for old_index, point in enumerate(map(tuple, old_x.tolist())):
        candidates[point].append(old_index)
    old_indices = {}
    for index, point in enumerate(map(tuple, x.tolist())):
        if candidates[point]:
            old_indices[index] = candidates[point].popleft()
    if 2 * len(old_indices) < min(len(x), len(old_x)):
        return None
    # An edited point has the same predecessor as the unmatched point that it replaces.
    unmatched = set(range(len(old_x))) - set(old_indices.values())
    for index in range(len(x)):
        old_index = old_indices.get(index - 1, -1) + 1
        if index not in old_indices and old_index in unmatched:
            old_indices[index] = old_index
            unmatched.remove(old_index)
    return old_indices
