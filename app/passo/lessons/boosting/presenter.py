"""What the presenters of AdaBoost and of gradient boosting share."""

from passo.algorithms.boosting import BoostingStep, CorrectionFitted, LearnerFitted
from passo.algorithms.decision_tree.growing import Node, list_split_nodes
from passo.lessons.boosting.problem import BoostingProblem
from passo.sdk import Highlight, ViewContext
from passo.sdk.points import PointPresenter, format_split

BoostingContext = ViewContext[BoostingProblem, BoostingStep]


class BoostingPresenter(PointPresenter[BoostingProblem, BoostingStep]):
    def highlight_tree(self, tree: Node) -> Highlight:
        """A description of `tree` by its first split."""
        localizer = self.localizer
        if not tree.children:
            return Highlight(localizer.format_message("no split"))
        first_split = format_split(tree, self.axis_names, self.x, localizer)
        if len(list_split_nodes(tree)) > 1:
            return Highlight(localizer.format_message("{first}, and more splits", first=first_split))
        return Highlight(first_split)

    def list_thresholds(self, axis: int) -> list[float]:
        """The distinct thresholds of all the run's trees on the attribute `axis`, ascending."""
        trees = [step.tree for step in self.steps if isinstance(step, LearnerFitted | CorrectionFitted)]
        return sorted(
            {node.threshold for tree in trees for node in list_split_nodes(tree) if node.attribute == axis}
        )
