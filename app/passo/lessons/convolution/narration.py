"""The sentence and formula of each step of a single layer."""

import numpy as np

from passo.algorithms.convolution import BlockPooled, Finished, KernelApplied, Padded, Rectified, Started
from passo.lessons.convolution.presenter import LayerPresenter, format_shape
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates
from passo.sdk.panels import get_weight_role

MAX_TERMS = 6


class LayerNarrator(LayerPresenter):
    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_plural(
            "The same weight will slide over the whole image, and give a feature map of {shape}.",
            "The same {n} weights will slide over the whole image, and give a feature map of {shape}.",
            self.kernel.size,
            shape=format_shape(self.problem.output_shape),
        )
        return Narration(sentence, self._format_output_width())

    @narrates(Padded)
    def narrate_padding(self, current: StepContext[Padded]) -> Narration:
        sentence = self.localizer.format_message(
            "A border of zeros, {P} wide, lets the kernel reach further over the image's edges.",
            P=self.params.padding,
        )
        return Narration(sentence, self._format_output_width())

    @narrates(KernelApplied)
    def narrate_kernel(self, current: StepContext[KernelApplied]) -> Narration:
        localizer, step = self.localizer, current.step
        value = Highlight(step.value)
        nonzero_products = [
            localizer.format_formula("{w:p}·{x:p}", w=Highlight(w, get_weight_role(w)), x=x)
            for w, x in zip(self.kernel.ravel().tolist(), self.get_patch(step).ravel().tolist(), strict=True)
            if w and x
        ]
        if not nonzero_products:
            sentence = localizer.format_message(
                "Here every weight lies on a 0, or is 0 itself, so the output is 0."
            )
            return Narration(sentence, localizer.format_formula("Σ w x = {value}", value=value))
        if step.value == 0:
            sentence = localizer.format_message(
                "Here the positive and negative products cancel, so the output is 0."
            )
        elif step.value < 0:
            sentence = localizer.format_message(
                "The sum is {value}: this patch looks like the opposite of the kernel.", value=value
            )
        else:
            sentence = localizer.format_message(
                "Multiply each pixel by the weight over it, and add. The sum is {value}: the larger, the better the match.",
                value=value,
            )
        terms = localizer.format_terms(nonzero_products, max_count=MAX_TERMS)
        return Narration(
            sentence, localizer.format_formula("Σ w x = {terms}<br>= {value}", terms=terms, value=value)
        )

    @narrates(Rectified)
    def narrate_relu(self, current: StepContext[Rectified]) -> Narration:
        localizer = self.localizer
        sentence = localizer.format_message(
            "ReLU keeps the matches, and sets every negative output to 0. That changes {n} of them.",
            n=int(np.sum(self.maps.convolved < 0)),
        )
        return Narration(
            sentence, localizer.format_formula("y = max(0{separator} v)", separator=localizer.separator)
        )

    @narrates(BlockPooled)
    def narrate_pooling(self, current: StepContext[BlockPooled]) -> Narration:
        localizer, value = self.localizer, Highlight(current.step.value)
        block = self.get_block(current.step).ravel().tolist()
        if self.params.pooling == "max":
            sentence = localizer.format_message(
                "Max pooling keeps the block's strongest response, {value}, and forgets exactly where it was.",
                value=value,
            )
            terms = localizer.format_terms(block, f"{localizer.separator} ", MAX_TERMS, spec="3")
            return Narration(
                sentence, localizer.format_formula("max({terms}) = {value}", terms=terms, value=value)
            )
        sentence = localizer.format_message(
            "Average pooling replaces the block with its mean, {value}. It has no weights to learn.",
            value=value,
        )
        formula = localizer.format_formula(
            "({terms}) / {n} = {value}", terms=localizer.format_terms(block), n=len(block), value=value
        )
        return Narration(sentence, formula)

    @narrates(Finished)
    def narrate_finish(self, current: StepContext[Finished]) -> Narration:
        localizer, convolved = self.localizer, current.step.convolved
        if convolved.any():
            sentence = localizer.format_plural(
                "Done, with {count} shared weight. A fully connected layer from this image to that map would need {dense}.",
                "Done, with {count} shared weights. A fully connected layer from this image to that map would need {dense}.",
                self.kernel.size,
                count=Highlight(self.kernel.size),
                dense=self.image.size * convolved.size,
            )
        elif self.params.stride > self.kernel.shape[1]:
            sentence = localizer.format_message(
                "The feature map is empty: wherever the kernel stopped, it found nothing. A stride longer than the kernel skips pixels."
            )
        else:
            sentence = localizer.format_message(
                "The feature map is empty: wherever the kernel stopped, it found nothing."
            )
        shapes = [self.image.shape, convolved.shape]
        if self.problem.has_pooling:
            shapes.append(current.step.pooled.shape)
        return Narration(sentence, localizer.format_formula(" → ".join(map(format_shape, shapes))))

    def _format_output_width(self) -> Markup:
        return self.localizer.format_formula(
            "⌊(W − F + 2P) / S⌋ + 1<br>= ⌊({W} − {F} + 2·{P}) / {S}⌋ + 1 = {width}",
            W=self.image.shape[1],
            F=self.kernel.shape[1],
            P=self.params.padding,
            S=self.params.stride,
            width=self.problem.output_shape[1],
        )
