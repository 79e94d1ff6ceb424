"""What the autoencoder lesson's components, narrator and questions share."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from passo.algorithms.arrays import subsample_evenly
from passo.algorithms.autoencoder import AutoencoderPass, AutoencoderStep
from passo.lessons.autoencoder.problem import AutoencoderProblem
from passo.sdk import Floats, Markup, ViewContext
from passo.sdk.points import PointPresenter

AutoencoderContext = ViewContext[AutoencoderProblem, AutoencoderStep]
MAX_DRAWN_RECONSTRUCTIONS = 150
MAX_POINT_SIZE = 11  # pixels
ACTIVATION_FORMULAS = {"tanh": "tanh({v})", "relu": "max(0{separator} {v})", "linear": "{v}"}


def _create_pass_cache(
    problem: AutoencoderProblem, steps: Sequence[AutoencoderStep]
) -> Callable[[int], AutoencoderPass]:
    """Step index -> forward pass of all the points. The presenters of one frame share a single pass."""
    return lru_cache(maxsize=1)(lambda index: problem.propagate_rows(steps[index].w))


class AutoencoderPresenter(PointPresenter[AutoencoderProblem, AutoencoderStep]):
    def __init__(self, context: AutoencoderContext) -> None:
        super().__init__(context)
        self.model = self.problem.model
        self.example_index = self.problem.example_index
        self.get_forward_pass = context.get_cached(_create_pass_cache)
        self.drawn_rows = subsample_evenly(np.arange(len(self.x)), MAX_DRAWN_RECONSTRUCTIONS)
        self.point_size = min(self.point_size, MAX_POINT_SIZE)
        self.prefer_equal_scale = not self.problem.standardizer.is_rescaling

    @property
    def first_unit_name(self) -> str:
        """The symbol of the encoder's first unit, which is hidden or belongs to the code."""
        return "h₁" if len(self.model.encoder.activations) > 1 else "z₁"

    def get_first_unit_weights(self, w: Floats) -> Floats:
        """The bias and the two weights of the encoder's first unit."""
        return self.model.encoder.split_weights(w)[0][:, 0]

    def format_first_unit(self, v: Markup) -> Markup:
        """The equation of the encoder's first unit, whose weighted sum is `v`."""
        html = f"{self.first_unit_name} = {ACTIVATION_FORMULAS[self.model.encoder.activations[0]]}"
        return self.localizer.format_formula(html, v=v, separator=self.localizer.separator)
