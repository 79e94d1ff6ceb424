"""Questions on a point's assignment, a centroid's update, and the choice of K."""

import numpy as np

from passo.algorithms.arrays import Floats, compute_squared_distances, find_ties
from passo.algorithms.k_means.lloyd import compute_total_distances
from passo.algorithms.k_means.steps import Assigned, KChosen, KTried, Updated
from passo.lessons.k_means.presenter import (
    KMeansPresenter,
    find_most_moved_centroid,
    format_centroid_name,
    highlight_centroid,
)
from passo.sdk import (
    CommonMistake,
    Highlight,
    NumericAnswer,
    Option,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_last_step,
    find_step_indices,
    find_steps,
)
from passo.sdk.formatting import count_distinct_decimals
from passo.sdk.panels import Marker, PanelState

MAX_OPTIONS = 6
MAX_LISTED_POINTS = 6
MAX_MEDOID_OPTIONS = 3
MAX_DECIMALS = 15


class KMeansQuestions(KMeansPresenter):
    def create_quiz(self) -> Quiz:
        if self.problem.is_k_sweep:
            return collect_questions(self, range(1, len(self.steps)))
        return collect_questions(self, find_step_indices(self.steps, Assigned, Updated))

    @asks(Assigned)
    def ask_assignment(self, current: StepContext[Assigned]) -> Question:
        localizer, mu = self.localizer, current.step.mu
        row, _centroids = self.choose_example(current)
        point = self.x[row].tolist()
        squared_distances = compute_squared_distances(self.x[[row]], mu)[0]
        candidates = sorted(squared_distances.argsort(kind="stable")[:MAX_OPTIONS].tolist())
        decimals = _count_required_decimals(self.x[[row]], mu)
        ring = Marker("asked", (point[0], point[1]), size=35, hollow=True)
        return Question(
            localizer.format_message(
                "Which centroid takes the ringed point, {point}?",
                point=Highlight(localizer.format_vector(point, decimals)),
            ),
            [self._create_centroid_option(current, row, k, squared_distances) for k in candidates],
            given_values=localizer.concatenate(self.format_centroid(mu, k, decimals) for k in candidates),
            # The regions are omitted, because they could reveal the answer.
            panel_states={"main": PanelState([*self.create_points_and_centroids(current.index - 1), ring])},
        )

    def _create_centroid_option(
        self, current: StepContext[Assigned], row: int, k: int, squared_distances: Floats
    ) -> Option:
        """Centroid `k` as an answer for the point at `row`, which has these `squared_distances` to all K."""
        localizer, step = self.localizer, current.step
        feedback = localizer.format_message(
            "Its squared distance to {mu} is {distance:2}, but to the nearest it is {min_distance:2}.",
            mu=highlight_centroid(k),
            distance=squared_distances[k],
            min_distance=squared_distances.min(),
        )
        if step.iteration > 1 and current.find_previous(Updated).labels[row] == k:
            feedback = (
                localizer.format_message("That was its cluster, but the centroids have moved.")
                + " "
                + feedback
            )
        is_correct = bool(find_ties(squared_distances[k], squared_distances.min()))
        x, y = step.mu[k].tolist()
        return Option(format_centroid_name(k), is_correct, feedback, (x, y))

    @asks(Updated)
    def ask_update(self, current: StepContext[Updated]) -> Question:
        k = find_most_moved_centroid(current)
        cluster = self.x[current.step.labels == k]
        old_center, new_center = current.find_previous(Assigned).mu[k], current.step.mu[k]
        if self.params.method == "medoids":
            return self._create_medoid_question(cluster, k, old_center, new_center)
        return self._create_mean_question(cluster, k, old_center, new_center)

    def _create_mean_question(self, cluster: Floats, k: int, old_center: Floats, mean: Floats) -> Question:
        localizer, mu, total = self.localizer, highlight_centroid(k), cluster.sum(axis=0)
        if len(cluster) <= MAX_LISTED_POINTS:
            prompt = localizer.format_message("These are the points of {mu}. Where does it move?", mu=mu)
            given_values = localizer.concatenate(
                localizer.format_formula(
                    '<span class="term">{point}</span>', point=localizer.format_vector(point)
                )
                for point in cluster
            )
        else:
            prompt = localizer.format_message(
                "The n points of {mu} have this sum. Where does it move?", mu=mu
            )
            given_values = localizer.format_formula(
                "Σ x = {total}<br>n = {n}", total=localizer.format_vector(total), n=len(cluster)
            )
        answers = [
            NumericAnswer(label, value, previous)
            for label, value, previous in zip(("x₁", "x₂"), mean.tolist(), old_center.tolist(), strict=True)
        ]
        feedback = localizer.format_message("That is their sum. Divide by the number of points.")
        mistake = CommonMistake(total.tolist(), feedback)
        return Question(prompt, numeric_answers=answers, common_mistakes=[mistake], given_values=given_values)

    def _create_medoid_question(
        self, cluster: Floats, k: int, old_center: Floats, medoid: Floats
    ) -> Question:
        localizer = self.localizer
        candidates = _select_medoid_candidates(cluster, old_center, medoid)
        totals = compute_total_distances(candidates, cluster)
        decimals = max(count_distinct_decimals(column, 2) for column in candidates.T.tolist())
        total_decimals = count_distinct_decimals(totals.tolist(), 2)
        prompt = localizer.format_message(
            "Each sum is over the cluster of {mu}. Which point is its medoid?", mu=highlight_centroid(k)
        )
        feedback = localizer.format_message(
            "A medoid is the point with the least total distance to the rest of its cluster."
        )
        options = [
            Option(localizer.format_vector(point, decimals), bool(is_correct), feedback)
            for point, is_correct in zip(candidates, find_ties(totals, totals.min()), strict=True)
        ]
        lines = [
            self.format_total_distance(point, localizer.format_number(total, total_decimals), decimals)
            for point, total in zip(candidates, totals, strict=True)
        ]
        return Question(prompt, options, given_values=localizer.join_lines(*lines))

    @asks(KTried)
    def ask_distortion_drop(self, current: StepContext[KTried]) -> Question:
        localizer, k = self.localizer, len(current.step.mu)
        J, previous_J = current.step.J, current.find_previous(KTried).J
        return create_numeric_question(
            localizer.format_message(
                "The elbow is where J stops falling quickly. How much does it fall from K = {previous_k} to K = {k}?",
                previous_k=k - 1,
                k=k,
            ),
            f"J({k - 1}) − J({k})",
            previous_J - J,
            localizer.format_formula(
                "J({previous_k}) = {before}<br>J({k}) = {J}", previous_k=k - 1, k=k, before=previous_J, J=J
            ),
        )

    @asks(KChosen)
    def ask_best_k(self, current: StepContext[KChosen]) -> Question:
        localizer, chosen = self.localizer, find_last_step(self.steps, KChosen)
        silhouettes = {len(trial.mu): trial.silhouette for trial in find_steps(self.steps, KTried)}
        decimals = count_distinct_decimals(sorted(silhouettes.values())[-2:], 2)
        terms = [
            localizer.format_formula(
                '<span class="term">S({k}) = {S}</span>', k=k, S=localizer.format_number(S, decimals)
            )
            for k, S in silhouettes.items()
        ]
        return create_choice_question(
            localizer.format_message(
                "Every K has been tried, with these mean silhouettes. Which one is kept?"
            ),
            {f"K = {k}": chosen.silhouette == S for k, S in silhouettes.items()},
            localizer.format_message(
                "J always falls as K grows, so it cannot choose. The silhouette is highest at K = {k}.",
                k=len(chosen.mu),
            ),
            localizer.concatenate(terms),
        )


def _count_required_decimals(point: Floats, mu: Floats) -> int:
    """The fewest decimals, from 2, at which rounding makes no other centroid nearest to the one-row `point`."""
    exact_distances = compute_squared_distances(point, mu)[0]
    is_nearest = find_ties(exact_distances, exact_distances.min())
    for decimals in range(2, MAX_DECIMALS):
        rounded_distances = compute_squared_distances(point.round(decimals), mu.round(decimals))[0]
        if is_nearest[find_ties(rounded_distances, rounded_distances.min())].all():
            return decimals
    return MAX_DECIMALS


def _select_medoid_candidates(cluster: Floats, old_center: Floats, medoid: Floats) -> Floats:
    """Distinct points of `cluster`, sorted: `medoid`, `old_center` if it is one, and those nearest the mean."""
    points = [medoid]
    if (cluster == old_center).all(axis=1).any():
        points.append(old_center)
    squared_distances = compute_squared_distances(cluster, cluster.mean(axis=0)[None])[:, 0]
    points.extend(cluster[squared_distances.argsort(kind="stable")[:MAX_OPTIONS]])
    distinct_points = list(dict.fromkeys(tuple(point.tolist()) for point in points))
    return np.array(sorted(distinct_points[:MAX_MEDOID_OPTIONS]))
