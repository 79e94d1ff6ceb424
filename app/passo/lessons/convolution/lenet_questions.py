"""Questions on the shapes of LeNet-5's layers."""

from passo.algorithms.convolution import LENET_KERNEL_SIZE, Convolved, Flattened, LeNetStep, Subsampled
from passo.lessons.convolution.presenter import LeNetPresenter, format_shape
from passo.sdk import Markup, Question, StepContext, asks, create_numeric_question, find_step_indices


class LeNetQuestions(LeNetPresenter):
    @asks(Convolved)
    def ask_convolved_side(self, current: StepContext[Convolved]) -> Question:
        localizer, input_side = self.localizer, self.get_input_volume(current).shape[-1]
        return create_numeric_question(
            localizer.format_message(
                "Next come 5 × 5 kernels, with no padding. What is the side of each new map?"
            ),
            "n",
            current.step.volume.shape[-1],
            self._format_input_shape(current),
            (
                input_side - LENET_KERNEL_SIZE,
                localizer.format_message("The first place counts too: W − F + 1."),
            ),
            previous=input_side,
        )

    @asks(Subsampled)
    def ask_subsampling(self, current: StepContext[Subsampled]) -> Question:
        """The first subsampling asks for a block's mean, and the second for the new side."""
        if current.index == find_step_indices(self.steps, Subsampled)[0]:
            return self._ask_block_mean(current)
        return create_numeric_question(
            self.localizer.format_message("Next comes 2 × 2 pooling. What is the side of each new map?"),
            "n",
            current.step.volume.shape[-1],
            self._format_input_shape(current),
            previous=self.get_input_volume(current).shape[-1],
        )

    @asks(Flattened)
    def ask_vector_size(self, current: StepContext[Flattened]) -> Question:
        prompt = self.localizer.format_message("How many numbers do these maps hold in all?")
        return create_numeric_question(
            prompt, "n", len(current.step.volume), self._format_input_shape(current)
        )

    def _ask_block_mean(self, current: StepContext[Subsampled]) -> Question:
        localizer, block = self.localizer, self.get_central_block(current)
        return create_numeric_question(
            localizer.format_message(
                "Next comes 2 × 2 average pooling. What does it give for the block with these values?"
            ),
            "y",
            float(block.mean()),
            localizer.format_terms(block.tolist(), "; ", spec="3"),
            (float(block.sum()), localizer.format_message("Pooling does not add the block up.")),
        )

    def _format_input_shape(self, current: StepContext[LeNetStep]) -> Markup:
        return self.localizer.format_formula(format_shape(self.get_input_volume(current).shape))
