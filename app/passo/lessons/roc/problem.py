"""The ROC lesson's parameters and data sets."""

from typing import Annotated, Any, Literal

import numpy as np

from passo.problems.samples import SOURCES, Sample, SampleSource, create_fixed_source
from passo.sdk import Floats, FormField, Ints, Number, _
from passo.sdk.points import ClassificationParams, ClassificationProblem, PointForm, create_data_field

CLASS_NAMES = (_("negative"), _("positive"))
AXIS_NAMES = (_("score"), "")


def _create_score_source(
    title: str, class_sizes: tuple[int, int], means: tuple[float, float]
) -> SampleSource:
    """Scores that are the sigmoid of Gaussian logits. The pairs are for the negatives and the positives."""

    def generate_sample(rng: np.random.Generator) -> Sample:
        y = np.repeat([0, 1], class_sizes)
        logits = np.array(means)[y] + rng.normal(0, 0.8, len(y))
        scores = (1 / (1 + np.exp(-logits))).round(2)
        return Sample(scores[:, None], y, classes=CLASS_NAMES, axes=AXIS_NAMES)

    return SampleSource(title, generate_sample)


# Synthetic scores that give the course's confusion matrix at a threshold of 0.5.
CAT_SCORES = np.concatenate(
    [
        np.linspace(0.02, 0.47, 40),  # true negatives
        np.linspace(0.52, 0.78, 10),  # false positives
        np.linspace(0.2, 0.49, 25),  # false negatives
        np.linspace(0.51, 0.97, 25),  # true positives
    ]
).round(2)
ROC_SOURCES = {
    "ten": create_fixed_source(
        _("Ten scores"),
        np.array([[0.95, 0.85, 0.75, 0.65, 0.55, 0.5, 0.35, 0.25, 0.25, 0.1]]).T,
        [1, 1, 0, 1, 1, 0, 0, 1, 0, 0],
        classes=CLASS_NAMES,
        axes=AXIS_NAMES,
    ),
    "cats": create_fixed_source(
        _("Cat or not"),
        CAT_SCORES[:, None],
        np.repeat([0, 1], 50),
        classes=(_("not a cat"), _("cat")),
        axes=AXIS_NAMES,
    ),
    "rare": _create_score_source(_("Rare positives"), (190, 10), (-2.4, -0.7)),
    "good": _create_score_source(_("A good classifier"), (50, 50), (-0.9, 0.9)),
    "guessing": _create_score_source(_("Guessing"), (50, 50), (0, 0)),
    "hours": SOURCES["hours"],
}
Shape = Literal["ten", "cats", "rare", "good", "guessing", "hours"]


class RocParams(ClassificationParams):
    shape: Annotated[Shape, create_data_field(ROC_SOURCES, "threshold")] = "ten"
    threshold: Annotated[Number | None, FormField(_("Threshold"), is_primary=True)] = None
    swap: Annotated[bool, FormField(_("The first class is the positive"))] = False


class RocProblem(ClassificationProblem[RocParams]):
    sources = ROC_SOURCES
    dimensions = (1,)
    class_counts = (2,)
    default_axes = AXIS_NAMES
    default_classes = CLASS_NAMES

    @property
    def scores(self) -> Floats:
        return self.sample.x[:, 0]

    @property
    def positive_class(self) -> int:
        return 0 if self.params.swap else 1

    @property
    def y_true(self) -> Ints:
        """1 for each positive example, and 0 for each negative one."""
        return 1 - self.sample.y if self.params.swap else self.sample.y

    @property
    def threshold(self) -> float:
        """By default, 0.5 if every score is in [0, 1], and otherwise their median."""
        if self.params.threshold is not None:
            return self.params.threshold
        if self.scores.min() >= 0 and self.scores.max() <= 1:
            return 0.5
        return float(np.median(self.scores))


class RocForm(PointForm[RocProblem]):
    def get_display_value(self, name: str) -> Any:
        return self.problem.threshold if name == "threshold" else super().get_display_value(name)
