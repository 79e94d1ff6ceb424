"""The sentence and formula of each step that grows the tree."""

from passo.algorithms.decision_tree.growing import (
    CandidateStep,
    GainComputed,
    ImpurityMeasured,
    LeafCreated,
    Node,
    NodeSplit,
    ThresholdTried,
)
from passo.algorithms.decision_tree.impurity import GAIN_TOLERANCE, partition_rows
from passo.lessons.decision_tree.presenter import MAX_RANKED_ATTRIBUTES, TreePresenter
from passo.lessons.decision_tree.ranking import list_best_attributes, rank_attributes
from passo.sdk import Highlight, Ints, Markup, Narration, StepContext, narrates

MAX_TERMS = 3  # of a sum in a formula


class GrowthNarrator(TreePresenter):
    @narrates(ImpurityMeasured)
    def narrate_impurity(self, current: StepContext[ImpurityMeasured]) -> Narration:
        localizer, node = self.localizer, current.step.node
        impurity = Highlight(current.step.impurity)
        if self.examples.class_count:
            sentence = localizer.format_message(
                "This node is mixed ({counts}): its impurity {symbol} is {impurity}. Look for the split that lowers it most.",
                counts=self.format_class_counts(node.rows),
                symbol=self.impurity_symbol,
                impurity=impurity,
            )
        else:
            sentence = localizer.format_message(
                "These {n} examples vary around their mean of {mean:2}, with a variance of {impurity}. Look for the split that lowers it most.",
                n=len(node.rows),
                mean=node.prediction,
                impurity=impurity,
            )
        if not node.path and self.problem.incomplete_row_count:
            sentence += " " + localizer.format_plural(
                "One row with a gap is left out.",
                "{n} rows with gaps are left out.",
                self.problem.incomplete_row_count,
            )
        return Narration(sentence, self._format_impurity(node))

    @narrates(ThresholdTried)
    def narrate_threshold(self, current: StepContext[ThresholdTried]) -> Narration:
        step = current.step
        sentence = self.localizer.format_message(
            "Try {name} ≤ {threshold}, half-way between two neighbouring values. The two sides average {remainder} in {symbol}, a gain of {gain}.",
            threshold=Highlight(self.localizer.format_number(step.threshold, 5)),
            **self._create_gain_placeholders(step),
        )
        return Narration(sentence, self._format_gain(step, self._list_parts(step)))

    @narrates(GainComputed)
    def narrate_gain(self, current: StepContext[GainComputed]) -> Narration:
        localizer, step = self.localizer, current.step
        parts = self._list_parts(step)
        if self.examples.is_numeric[step.attribute]:
            sentence = localizer.format_message(
                "The best threshold for {name} is {threshold}: the two sides average {remainder} in {symbol}, a gain of {gain}.",
                threshold=Highlight(localizer.format_number(step.threshold, 5)),
                **self._create_gain_placeholders(step),
            )
        else:
            sentence = localizer.format_message(
                "{name} would make {n} groups. Weighted by size, their {symbol} averages {remainder}, a gain of {gain}.",
                n=len(parts),
                **self._create_gain_placeholders(step),
            )
        formula = self._format_gain(step, parts)
        if self.is_gain_ratio:
            ratio = localizer.format_message(
                "ratio = gain / split information ≈ {gain} / {split_information} ≈ {ratio}",
                gain=step.gain,
                split_information=step.node.scores.split_information[step.attribute],
                ratio=Highlight(step.node.scores.merit[step.attribute]),
            )
            formula = localizer.join_lines(formula, ratio)
        return Narration(sentence, formula)

    @narrates(NodeSplit)
    def narrate_split(self, current: StepContext[NodeSplit]) -> Narration:
        localizer, node = self.localizer, current.step.node
        best_attribute, *tied_attributes = list_best_attributes(node)
        name = Highlight(self.column_names[best_attribute])
        merit = Highlight(node.scores.merit[best_attribute])
        if node.gain <= GAIN_TOLERANCE * node.impurity:
            sentence = localizer.format_message(
                "No attribute gains anything alone. Split on the first, {name}, all the same: the next split may then gain.",
                name=name,
            )
        elif tied_attributes:
            sentence = localizer.format_message(
                "Split on {name}: it ties with {other} for the highest {measure}, {merit}, and a tie goes to the first column.",
                name=name,
                other=self.column_names[tied_attributes[0]],
                measure=self.format_merit_name(),
                merit=merit,
            )
        else:
            sentence = localizer.format_message(
                "Split on {name}: its {measure} of {merit} is the highest, so it tells most about the answer.",
                name=name,
                measure=self.format_merit_name(),
                merit=merit,
            )
        return Narration(sentence, self._format_ranking(node))

    @narrates(LeafCreated)
    def narrate_leaf(self, current: StepContext[LeafCreated]) -> Narration:
        localizer, node = self.localizer, current.step.node
        if current.step.reason == "pure":
            sentence = localizer.format_plural(
                "Only one example is left, so there is nothing to split: this leaf answers {answer}.",
                "All {n} examples here are {answer}, so the node is pure and becomes a leaf.",
                len(node.rows),
                answer=self.highlight_prediction(node),
            )
            return Narration(sentence, localizer.format_formula("{symbol} = 0", symbol=self.impurity_symbol))
        sentence = self._describe_stop_reason(current.step) + " " + self._describe_prediction(node)
        return Narration(sentence, self._format_impurity(node))

    def _describe_stop_reason(self, step: LeafCreated) -> Markup:
        """Why a node that is not pure becomes a leaf."""
        localizer, node, limits = self.localizer, step.node, self.problem.limits
        match step.reason:
            case "max-depth":
                return localizer.format_message(
                    "The depth limit of {depth} is reached, so this node becomes a leaf.",
                    depth=limits.max_depth,
                )
            case "min-samples-split":
                return localizer.format_message(
                    "With {n} examples, fewer than the {min_count} needed to split, this node becomes a leaf.",
                    n=len(node.rows),
                    min_count=limits.min_samples_split,
                )
            case "identical-attributes":
                return localizer.format_message(
                    "These {n} examples agree on every attribute, so no split can tell them apart.",
                    n=len(node.rows),
                )
            case "min-samples-leaf":
                return localizer.format_message(
                    "Every split would leave fewer than {min_count} examples in a branch, so this node becomes a leaf.",
                    min_count=limits.min_samples_leaf,
                )
            case "min-gain":
                return localizer.format_message(
                    "The best gain, {gain}, is below the least allowed, {min_gain}, so this node becomes a leaf.",
                    gain=node.gain,
                    min_gain=limits.min_gain,
                )
        return localizer.format_message(
            "The best split, on {name}, would make more than {max_leaves} leaves, so this node becomes one.",
            name=self.column_names[node.attribute],
            max_leaves=limits.max_leaves,
        )

    def _describe_prediction(self, node: Node) -> Markup:
        localizer, answer = self.localizer, self.highlight_prediction(node)
        if not self.examples.class_count:
            return localizer.format_message("It answers their mean, {answer}.", answer=answer)
        counts = self.count_all_classes(node.rows)
        if counts.count(max(counts)) > 1:
            return localizer.format_message(
                "The classes tie, and {answer} wins by coming first in the table.", answer=answer
            )
        return localizer.format_message("It answers the commonest class, {answer}.", answer=answer)

    def _format_impurity(self, node: Node) -> Markup:
        localizer, n, impurity = self.localizer, len(node.rows), Highlight(node.impurity)
        if not self.examples.class_count:
            return localizer.format_formula(
                "Var = Σ (y − ȳ)² / n = {total} / {n} = {impurity}",
                total=node.impurity * n,
                n=n,
                impurity=impurity,
            )
        if self.examples.criterion == "gini":
            template, term_template = "Gini = 1{terms}", " − ({p})²"
        else:
            template, term_template = "H ={terms}", " − {p} log₂ {p}"
        proportions = [
            Highlight(localizer.format_fraction(count, n), self.get_target_role(class_index))
            for class_index, count in self.count_present_classes(node.rows).items()
        ]
        if len(proportions) > MAX_TERMS:
            template += " − …"
        terms = [localizer.format_formula(term_template, p=p) for p in proportions[:MAX_TERMS]]
        return localizer.format_formula(
            template + " = {impurity}", terms=localizer.concatenate(terms, ""), impurity=impurity
        )

    def _list_parts(self, step: CandidateStep) -> list[Ints]:
        """The rows in each branch of the step's split."""
        return list(partition_rows(self.examples, step.node.rows, step.attribute, step.threshold).values())

    def _create_gain_placeholders(self, step: CandidateStep) -> dict[str, object]:
        return {
            "name": Highlight(self.column_names[step.attribute]),
            "symbol": self.impurity_symbol,
            "remainder": step.node.impurity - step.gain,
            "gain": Highlight(step.gain),
        }

    def _format_gain(self, step: CandidateStep, parts: list[Ints]) -> Markup:
        localizer = self.localizer
        terms = [
            localizer.format_formula(
                "{fraction}·{impurity}",
                fraction=localizer.format_fraction(len(rows), len(step.node.rows)),
                impurity=self.examples.compute_impurity(rows),
            )
            for rows in parts[:MAX_TERMS]
        ]
        ellipsis = " + …" if len(parts) > MAX_TERMS else ""
        return localizer.format_message("gain") + localizer.format_formula(
            " = {impurity} − ({terms}" + ellipsis + ") = {gain}",
            impurity=step.node.impurity,
            terms=localizer.concatenate(terms, " + "),
            gain=Highlight(step.gain),
        )

    def _format_ranking(self, node: Node) -> Markup:
        """One line for each of the highest merits at `node`."""
        localizer, decimals = self.localizer, self.count_merit_decimals(node)
        lines = []
        for attribute in rank_attributes(node, MAX_RANKED_ATTRIBUTES):
            merit = localizer.format_number(node.scores.merit[attribute], decimals)
            line = localizer.format_formula(
                "{measure}({name}) = {merit}",
                measure=self.format_merit_name(),
                name=self.column_names[attribute],
                merit=Highlight(merit) if attribute == node.attribute else merit,
            )
            lines.append(line)
        return localizer.join_lines(*lines)
