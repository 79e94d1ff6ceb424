"""The parameters of the lesson on adversarial examples, and its data, network and attack."""

from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from passo.algorithms.adversarial_examples import Attack, Defense, Method
from passo.algorithms.arrays import subsample_evenly
from passo.algorithms.network.layers import Network, create_multilayer_network
from passo.algorithms.network.training import Standardizer, split_holdout
from passo.problems.glyphs import generate_noisy_digits
from passo.problems.samples import SOURCES, SampleSource, create_gaussian_source
from passo.sdk import Floats, FormField, InputError, Ints, RowNumber, _
from passo.sdk.networks import Iterations
from passo.sdk.points import ClassificationParams, ClassificationProblem, create_data_field

ADVERSARIAL_SOURCES = {
    "digits": SampleSource(_("Digits of 8 × 8"), generate_noisy_digits),
    "fragile": create_gaussian_source(
        _("One fragile attribute"), [(-1.3, -0.2), (1.3, 0.2)], (0.9, 0.04), [0, 1], 120
    ),
    **SOURCES,
}
Shape = Literal["moons", "spirals", "three", "fragile", "digits"]
METHOD_TITLES = {
    "fgsm": "FGSM",
    "bim": "BIM",
    "pgd": "PGD",
    "mim": "MIM",
    "simba": "SimBA",
    "square": "Square",
}
DEFENSE_TITLES = {
    "none": _("No defence"),
    "adversarial": _("Adversarial training"),
    "noise": _("Gaussian noise"),
    "smoothing": _("Label smoothing"),
}
TEST_FRACTION = 1 / 3
MAX_TEST_EXAMPLES = 200
HIDDEN_LAYER_SIZES = [16, 16]
IMAGE_SHAPE = (8, 8)
DEFAULT_IMAGE_EPSILON = 0.08
DEFAULT_POINT_EPSILON = 0.5


class AdversarialParams(ClassificationParams):
    shape: Annotated[Shape, create_data_field(ADVERSARIAL_SOURCES, "epsilon", "row")] = "moons"
    method: Annotated[Method, FormField(_("Attack"), is_primary=True, choices=METHOD_TITLES)] = "fgsm"
    epsilon: Annotated[
        Annotated[float, Field(ge=0.001, le=5)] | None, FormField(_("Budget ε"), is_primary=True)
    ] = None
    defence: Annotated[Defense, FormField(_("Defence"), is_primary=True, choices=DEFENSE_TITLES)] = "none"
    steps: Annotated[int, Field(ge=1, le=100), FormField(_("Steps N"))] = 5
    queries: Annotated[int, Field(ge=1, le=1000), FormField(_("Most queries"))] = 150
    row: Annotated[RowNumber | None, FormField(_("Row to attack"))] = None
    # Numbers the test examples only, and applies if `row` is None.
    example: Annotated[int, Field(ge=1, le=MAX_TEST_EXAMPLES), FormField(_("Test example to attack"))] = 2
    iterations: Iterations = 300


class AdversarialProblem(ClassificationProblem[AdversarialParams]):
    """The network and the attack work on `inputs`. The target is the example that is attacked step by step."""

    sources = ADVERSARIAL_SOURCES
    dimensions = (2, 64)
    min_point_count = 6

    @property
    def is_image(self) -> bool:
        return len(self.sample.x[0]) > 2

    @property
    def is_gradient_attack(self) -> bool:
        return self.params.method not in ("simba", "square")

    @cached_property
    def standardizer(self) -> Standardizer:
        """For images, the identity."""
        if self.is_image:
            return Standardizer(np.zeros(1), np.ones(1), is_rescaling=False)
        return Standardizer.fit(self.sample.x)

    @cached_property
    def inputs(self) -> Floats:
        return self.standardizer.transform(self.sample.x)

    @cached_property
    def _holdout_split(self) -> tuple[Ints, Ints]:
        return split_holdout(self.sample.y, TEST_FRACTION)

    @property
    def training_indices(self) -> Ints:
        return self._holdout_split[0]

    @property
    def training_inputs(self) -> Floats:
        return self.inputs[self.training_indices]

    @property
    def training_targets(self) -> Floats:
        """One-hot."""
        return self.sample.one_hot[self.training_indices]

    @cached_property
    def test_indices(self) -> Ints:
        return subsample_evenly(self._holdout_split[1], MAX_TEST_EXAMPLES)

    @property
    def test_inputs(self) -> Floats:
        return self.inputs[self.test_indices]

    @cached_property
    def target_index(self) -> int:
        if self.params.row:
            return self.params.find_row_index(self.params.row, len(self.sample.x), "row")
        return int(self.test_indices[(self.params.example - 1) % len(self.test_indices)])

    @property
    def target_row_number(self) -> int:
        return self.params.get_row_number(self.target_index)

    @property
    def target_input(self) -> Floats:
        """Its shape is (1, coordinate count)."""
        return self.inputs[[self.target_index]]

    @property
    def true_class(self) -> int:
        return int(self.sample.y[self.target_index])

    @cached_property
    def network(self) -> Network:
        input_count, class_count = self.sample.x.shape[1], self.sample.class_count
        return create_multilayer_network(input_count, HIDDEN_LAYER_SIZES, "tanh", class_count, "softmax")

    @cached_property
    def attack(self) -> Attack:
        params = self.params
        step_count = params.steps if self.is_gradient_attack else params.queries
        if self.is_image:
            epsilon = params.epsilon or DEFAULT_IMAGE_EPSILON
            return Attack(params.method, epsilon, step_count, IMAGE_SHAPE, bounds=(0, 1))
        return Attack(params.method, params.epsilon or DEFAULT_POINT_EPSILON, step_count)

    def validate(self) -> None:
        super().validate()
        if len(self.test_indices) == 0:
            message = _("Some class needs at least three examples, so that one can be held out.")
            raise InputError(message, field="labels")
        if self.params.row:
            self.params.find_row_index(self.params.row, len(self.sample.x), "row")

    def predict_probabilities(self, w: Floats, single_input: Floats) -> Floats:
        """Each class's probability for `single_input`, whose shape is (1, coordinate count)."""
        return np.asarray(self.network.predict(w, single_input)[0])

    def find_correct_predictions(self, w: Floats, test_inputs: Floats) -> NDArray[np.bool_]:
        """Whether each of `test_inputs`, clean or attacked, gets the class of its test example."""
        predicted = self.network.predict(w, test_inputs).argmax(axis=1)
        return np.asarray(predicted == self.sample.y[self.test_indices])

    def compute_accuracy(self, w: Floats, test_inputs: Floats) -> float:
        return float(self.find_correct_predictions(w, test_inputs).mean())
