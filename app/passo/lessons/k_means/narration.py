"""The sentence and formula of each step of the initialisation and of Lloyd's algorithm."""

import numpy as np

from passo.algorithms.arrays import Floats, compute_squared_distances, find_ties
from passo.algorithms.k_means.lloyd import compute_distortion, compute_total_distances
from passo.algorithms.k_means.steps import (
    Assigned,
    CentroidDrawn,
    Converged,
    LimitReached,
    Started,
    Stopped,
    Updated,
)
from passo.lessons.k_means.presenter import (
    KMeansPresenter,
    find_most_moved_centroid,
    find_reassigned_rows,
    highlight_centroid,
)
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.formatting import count_distinct_decimals
from passo.sdk.panels import get_class_role

MAX_LISTED_CENTROIDS = 6
MAX_SUM_TERMS = 5
LARGE_TERM_MAGNITUDE = 100  # a sum with such a term is too wide to write out


class KMeansNarrator(KMeansPresenter):
    """A formula shows the arithmetic for one point or one centroid."""

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        mu = current.step.mu
        terms: list[str] = [self.format_centroid(mu, k) for k in range(min(len(mu), MAX_LISTED_CENTROIDS))]
        if len(mu) > MAX_LISTED_CENTROIDS:
            terms.append("…")
        return Narration(self._describe_start(current), self.localizer.concatenate(terms))

    def _describe_start(self, current: StepContext[Started]) -> Markup:
        localizer, k = self.localizer, len(current.step.mu)
        if current.index > 0:
            return localizer.format_message(
                "Start again from other centroids, because the last start may have ended in a local minimum. Its J of {J:2} is remembered.",
                J=current.find_previous(Stopped).J,
            )
        if self.params.centroids:
            return localizer.format_message(
                "Start with K = {k} and the centroids where they were placed. No point belongs to a cluster yet.",
                k=k,
            )
        if self.params.start == "plus-plus":
            return localizer.format_message(
                "K-means++ draws the centroids one at a time. The first is any data point, since nothing is known about the clusters yet."
            )
        return localizer.format_message(
            "Start with K = {k}: each centroid is a data point drawn at random, since nothing is known about the clusters yet.",
            k=k,
        )

    @narrates(CentroidDrawn)
    def narrate_draw(self, current: StepContext[CentroidDrawn]) -> Narration:
        localizer, mu = self.localizer, current.step.mu
        D2 = compute_squared_distances(mu[-1:], mu[:-1]).min()
        total = compute_squared_distances(self.x, mu[:-1]).min(axis=1).sum()
        sentence = localizer.format_message(
            "Draw {mu} at {point}. A point's chance grows with D², its squared distance to the nearest centroid, so far groups tend to get one.",
            mu=highlight_centroid(len(mu) - 1),
            point=Highlight(localizer.format_vector(mu[-1], 2)),
        )
        formula = localizer.format_formula(
            "P = {symbols} = {numbers} = {probability}",
            symbols=localizer.format_fraction("D²", "Σ D²"),
            numbers=localizer.format_fraction(
                localizer.format_formula("{D2:2}", D2=Highlight(D2)), localizer.format_number(total, 2)
            ),
            probability=D2 / total,
        )
        return Narration(sentence, formula)

    @narrates(Assigned)
    def narrate_assignment(self, current: StepContext[Assigned]) -> Narration:
        localizer, mu = self.localizer, current.step.mu
        row, centroids = self.choose_example(current)
        x, y = self.x[row]
        squared_distances = compute_squared_distances(self.x[row : row + 1], mu)[0, centroids]
        decimals = count_distinct_decimals(squared_distances.tolist(), 2)
        lines = [
            localizer.format_formula(
                "‖x − {mu}‖² = ({x:2} − {a:2p})² + ({y:2} − {b:2p})² = {total}",
                mu=highlight_centroid(k),
                x=Highlight(x),
                y=Highlight(y),
                a=mu[k, 0],
                b=mu[k, 1],
                total=Highlight(localizer.format_number(squared_distance, decimals), get_class_role(k)),
            )
            for k, squared_distance in zip(centroids, squared_distances, strict=True)
        ]
        is_tied = bool(find_ties(squared_distances[-1], squared_distances[0]))
        return Narration(
            self._describe_assignment(current, row, centroids, is_tied), localizer.join_lines(*lines)
        )

    def _describe_assignment(
        self, current: StepContext[Assigned], row: int, centroids: list[int], is_tied: bool
    ) -> Markup:
        """`row` and `centroids` come from `choose_example`."""
        localizer, nearest = self.localizer, highlight_centroid(centroids[0])
        if len(centroids) == 1:
            return localizer.format_message(
                "Every point joins {nearest}, because there is no other centroid.", nearest=nearest
            )
        values = {
            "point": Highlight(localizer.format_vector(self.x[row], 2)),
            "nearest": nearest,
            "other": highlight_centroid(centroids[1]),
        }
        if is_tied:
            return localizer.format_message(
                "Each point joins its nearest centroid. {point} is as near to {nearest} as to {other}, and a tie goes to the lower number.",
                **values,
            )
        if current.step.iteration == 1:
            return localizer.format_message(
                "Each point joins its nearest centroid. The closest call is {point}, which is nearer to {nearest} than to {other}.",
                **values,
            )
        return localizer.format_plural(
            "One point changes cluster: {point} is now nearer to {nearest} than to {other}.",
            "{n} points change cluster, because the centroids moved: {point}, for one, is now nearer to {nearest} than to {other}.",
            len(find_reassigned_rows(current)),
            **values,
        )

    @narrates(Updated)
    def narrate_update(self, current: StepContext[Updated]) -> Narration:
        step, previous = current.step, current.find_previous(Assigned)
        k = find_most_moved_centroid(current)
        cluster = self.x[step.labels == k]
        if self.params.method == "medoids":
            formula = self._format_medoid_update(cluster, k, previous.mu[k], step.mu[k])
        else:
            formula = self._format_mean_update(cluster, k, step.mu[k])
        return Narration(self._describe_update(step, previous, k), formula)

    def _describe_update(self, step: Updated, previous: Assigned, most_moved: int) -> Markup:
        localizer, J = self.localizer, Highlight(step.J)
        cluster_sizes = np.bincount(step.labels, minlength=len(step.mu)).tolist()
        if 0 in cluster_sizes:
            return localizer.format_message(
                "{empty} won no points, so it has no centre to go to and stays where it is. The others move to the centres of their clusters.",
                empty=highlight_centroid(cluster_sizes.index(0)),
            )
        if self.params.method == "medoids":
            return localizer.format_message(
                "Each medoid moves to the point of its cluster with the least total distance to the rest, which a far outlier barely sways. J is {after:2}.",
                after=J,
            )
        if np.array_equal(step.mu, previous.mu):
            return localizer.format_message(
                "Each centroid is already the mean of its points, so none moves and J stays at {after:2}.",
                after=J,
            )
        return localizer.format_message(
            "Each centroid moves to the mean of its points, the spot nearest to them all, so J falls from {before:2} to {after:2}. {mu} moves most.",
            before=previous.J,
            after=J,
            mu=highlight_centroid(most_moved),
        )

    def _format_medoid_update(
        self, cluster: Floats, k: int, old_medoid: Floats, new_medoid: Floats
    ) -> Markup:
        localizer = self.localizer
        totals = compute_total_distances(np.array([old_medoid, new_medoid]), cluster)
        decimals = count_distinct_decimals(totals.tolist(), 2)
        old_total, new_total = (localizer.format_number(total, decimals) for total in totals)
        return localizer.join_lines(
            self.format_total_distance(old_medoid, old_total),
            self.format_total_distance(new_medoid, Highlight(new_total, get_class_role(k))),
        )

    def _format_mean_update(self, cluster: Floats, k: int, mean: Floats) -> Markup:
        localizer = self.localizer
        x, y = (localizer.format_fraction(self._format_sum(column), len(cluster)) for column in cluster.T)
        return localizer.format_formula(
            "{mu} = ( {x}{separator} {y} ) = {mean}",
            mu=highlight_centroid(k),
            x=x,
            y=y,
            separator=localizer.separator,
            mean=Highlight(localizer.format_vector(mean, 2), get_class_role(k)),
        )

    def _format_sum(self, terms: Floats) -> Markup:
        """`terms` joined by plus signs, or their total if they would not fit."""
        if len(terms) > MAX_SUM_TERMS or np.abs(terms).max() >= LARGE_TERM_MAGNITUDE:
            return self.localizer.format_formula("{total:2}", total=terms.sum())
        return self.localizer.format_terms(terms.tolist(), "+", MAX_SUM_TERMS, "2p")

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        if len(current.step.mu) == 1:
            sentence = self.localizer.format_message(
                "With one cluster no point can change, so the run has converged: no other centre gives a lower J."
            )
        else:
            sentence = self.localizer.format_message(
                "No point changes cluster, so no centroid would move again: the run has converged, though another start might end with a lower J."
            )
        return Narration(sentence, self._format_distortion(current.step))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        sentence = self.localizer.format_message(
            "Stop: the limit on iterations is reached while points are still changing cluster, so the run has not converged."
        )
        return Narration(sentence, self._format_distortion(current.step))

    def _format_distortion(self, step: Stopped) -> Markup:
        """J as a sum with one term for each cluster."""
        localizer, method = self.localizer, self.params.method
        power, J = "" if method == "medoids" else "²", Highlight(step.J)
        if len(step.mu) == 1:
            return localizer.format_formula("J = Σ ‖x − μ‖{power} = {J:2}", power=power, J=J)
        terms = [
            Highlight(compute_distortion(self.x[step.labels == k], centroid, method), get_class_role(k))
            for k, centroid in enumerate(step.mu)
        ]
        return localizer.format_formula(
            "J = Σ ‖x − μ‖{power} = {terms} = {J:2}",
            power=power,
            terms=localizer.format_terms(terms, max_count=len(terms), spec="2"),
            J=J,
        )
