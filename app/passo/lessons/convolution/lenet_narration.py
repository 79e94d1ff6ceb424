"""The sentence and formula of each layer of LeNet-5."""

from passo.algorithms.convolution import (
    LENET_KERNEL_SIZE,
    Convolved,
    Flattened,
    FullyConnected,
    ImageRead,
    Subsampled,
)
from passo.lessons.convolution.presenter import LENET_LAYER_NAMES, LeNetPresenter, format_shape
from passo.sdk import Highlight, Narration, StepContext, find_steps, narrates


class LeNetNarrator(LeNetPresenter):
    @narrates(ImageRead)
    def narrate_input(self, current: StepContext[ImageRead]) -> Narration:
        sentence = self.localizer.format_message(
            "LeNet-5 reads one grey image of 32 × 32. Its weights here are random: the shapes are the point, not the answer."
        )
        return Narration(sentence, self.localizer.format_formula(format_shape(current.step.volume.shape)))

    @narrates(Convolved)
    def narrate_convolution(self, current: StepContext[Convolved]) -> Narration:
        input_map_count, input_side, _column_count = self.get_input_volume(current).shape
        map_count, side, _column_count = current.step.volume.shape
        sentence = self.localizer.format_message(
            "{name} slides {n} kernels of 5 × 5, each as deep as its input. With no padding, the side shrinks from {input_side} to {side}.",
            name=Highlight(LENET_LAYER_NAMES[current.index]),
            n=map_count,
            input_side=input_side,
            side=side,
        )
        formula = self.localizer.format_formula(
            "{input_side} − {F} + 1 = {side}<br>{n}·({m}·{F}·{F} + 1) = {weight_count}",
            input_side=input_side,
            F=LENET_KERNEL_SIZE,
            side=side,
            n=map_count,
            m=input_map_count,
            weight_count=Highlight(current.step.weight_count),
        )
        return Narration(sentence, formula)

    @narrates(Subsampled)
    def narrate_subsampling(self, current: StepContext[Subsampled]) -> Narration:
        localizer, volume, block = self.localizer, current.step.volume, self.get_central_block(current)
        sentence = localizer.format_message(
            "{name} averages each 2 × 2 block. There are still {n} maps, with half the side.",
            name=Highlight(LENET_LAYER_NAMES[current.index]),
            n=len(volume),
        )
        formula = localizer.format_formula(
            "{input_side} / 2 = {side}<br>({terms}) / 4 = {mean}",
            input_side=self.get_input_volume(current).shape[-1],
            side=volume.shape[-1],
            terms=localizer.format_terms(block.tolist(), spec="2p"),
            mean=localizer.format_number(block.mean(), 2),
        )
        return Narration(sentence, formula)

    @narrates(Flattened)
    def narrate_flattening(self, current: StepContext[Flattened]) -> Narration:
        map_count, side, _column_count = self.get_input_volume(current).shape
        size = len(current.step.volume)
        sentence = self.localizer.format_message(
            "The {m} small maps are laid out as one vector of {n} numbers. Nothing is computed.",
            m=map_count,
            n=size,
        )
        return Narration(
            sentence, self.localizer.format_formula("{m}·{side}·{side} = {n}", m=map_count, side=side, n=size)
        )

    @narrates(FullyConnected)
    def narrate_full_connection(self, current: StepContext[FullyConnected]) -> Narration:
        localizer, weight_count = self.localizer, Highlight(current.step.weight_count)
        unit_count, input_count = len(current.step.volume), len(self.get_input_volume(current))
        if current.index < len(self.steps) - 1:
            sentence = localizer.format_message(
                "{name} connects each of its {n} units to all {m} numbers before it. Nothing is shared, so it takes {weights} weights.",
                name=Highlight(LENET_LAYER_NAMES[current.index]),
                n=unit_count,
                m=input_count,
                weights=weight_count,
            )
        else:
            sentence = localizer.format_message(
                "The last layer has a unit for each digit. Of {total} weights in all, the sliding kernels hold only {shared}.",
                total=sum(step.weight_count for step in self.steps),
                shared=Highlight(sum(step.weight_count for step in find_steps(self.steps, Convolved))),
            )
        formula = localizer.format_formula(
            "{n}·({m} + 1) = {weights}", n=unit_count, m=input_count, weights=weight_count
        )
        return Narration(sentence, formula)
