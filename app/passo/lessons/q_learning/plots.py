"""The learning curves: the return of each episode, and the distance from the optimal utilities."""

from functools import cached_property

import numpy as np

from passo.algorithms.q_learning import QLearningStep
from passo.lessons.q_learning.evaluation import compute_utility_error, compute_utility_errors
from passo.lessons.q_learning.presenter import QLearningPresenter
from passo.lessons.q_learning.step_store import sample_episodes
from passo.sdk import StepContext
from passo.sdk.panels import Axis, Curve, LegendEntry, Line, Marker, PanelState, Plot, PlotMark, Points

CURSOR_SIZE = 11


class LearningCurve(QLearningPresenter):
    """The base class of the plots against the episode number."""

    def create_episode_axis(self) -> Axis:
        return Axis.for_iterations(self.localizer.format_message("episode"), len(self.history.returns))


class ReturnPlot(LearningCurve):
    """The returns, their moving average, and the optimal expected return."""

    @cached_property
    def panel(self) -> Plot:
        localizer, history = self.localizer, self.history
        episodes, x_axis = sample_episodes(len(history.returns)), self.create_episode_axis()
        returns = history.returns[episodes - 1]
        y_values = [returns.min(), returns.max(), history.mean_returns.min(), history.mean_returns.max()]
        legend = []
        static_marks: list[PlotMark] = []
        if history.window > 1:
            label = localizer.format_message("mean of {n}", n=history.window)
            legend.append(LegendEntry("current", label, "line"))
        if self.problem.optimal_utilities is not None:
            G = float(self.problem.optimal_utilities[self.problem.start_states].mean())
            y_values.append(G)
            legend.append(LegendEntry("best", localizer.format_message("optimal"), "dashed"))
            static_marks.append(Line("optimal", [(x_axis.low, G), (x_axis.high, G)], "best", dashed=True))
        return Plot(
            title=localizer.format_message("Return"),
            legend=legend,
            x=x_axis,
            y=Axis.from_values("G", y_values),
            static_marks=static_marks,
            history_marks=[
                Points("each", np.column_stack([episodes, returns]), "muted", size=6),
                Curve("mean", np.column_stack([episodes, history.mean_returns[episodes - 1]]), "current"),
            ],
            max_tick_counts=(4, 7),
        )

    def render(self, current: StepContext[QLearningStep]) -> PanelState:
        episode_count = self.history.count_completed_episodes(current.index)
        if not episode_count:
            return PanelState(focus=(0, 0))
        cursor = (episode_count, float(self.history.mean_returns[episode_count - 1]))
        return PanelState([Marker("now", cursor, size=CURSOR_SIZE)], cursor)


class UtilityErrorPlot(LearningCurve):
    """max |U − U*|, for a problem that has optimal utilities."""

    @cached_property
    def panel(self) -> Plot:
        episodes = np.append(0, sample_episodes(len(self.history.returns)))
        errors = compute_utility_errors(self.problem, self.history.steps.compute_q_tables(episodes.tolist()))
        return Plot(
            title=self.localizer.format_message("Distance from the optimum"),
            x=self.create_episode_axis(),
            y=Axis.from_values("max |U − U*|", errors, include_zero=True),
            history_marks=[Curve("distance", np.column_stack([episodes, errors]), "current")],
            max_tick_counts=(4, 3),
        )

    def render(self, current: StepContext[QLearningStep]) -> PanelState:
        error = compute_utility_error(self.problem, self.history.get_q_table(current.index))
        cursor = (self.history.count_completed_episodes(current.index), error)
        note = self.localizer.format_number(error)
        return PanelState([Marker("now", cursor, size=CURSOR_SIZE)], cursor, note)
