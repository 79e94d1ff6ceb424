"""The GAN lesson's parameters, its real distribution, and measures of a generator against it."""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Annotated

import numpy as np
from pydantic import Field

from passo.algorithms.arrays import copy_read_only
from passo.algorithms.gan import D, G, GanStep, Loss
from passo.lessons.gan.quadrature import Quadrature
from passo.sdk import Floats, FormField, Params, Problem, Seed, _

LOSS_LABELS = {"non-saturating": _("Raise ln D(G(z))"), "minimax": _("Lower ln(1 − D(G(z)))")}
MAX_POSITION = 3  # the largest |x| of a peak
PLOT_LIMIT = 3.6  # the largest |x| that is drawn
PEAK_RADIUS = 2.5  # in standard deviations
NOISE_QUANTILES = (np.arange(1000)[:, None] + 0.5) / 500 - 1  # evenly spaced z, of shape (1000, 1)
NOISE_QUADRATURE = Quadrature(NOISE_QUANTILES)
Position = Annotated[float, Field(ge=-MAX_POSITION, le=MAX_POSITION)]
UpdateCount = Annotated[int, Field(ge=1, le=20)]


class GanParams(Params):
    peaks: Annotated[
        Annotated[list[Position], Field(min_length=1, max_length=5)],
        FormField(_("Real peaks at"), is_primary=True, notation="reals"),
    ] = Field([1])
    turns_d: Annotated[UpdateCount, FormField(_("D's turns"), is_primary=True)] = 2
    turns_g: Annotated[UpdateCount, FormField(_("G's turns"), is_primary=True)] = 1
    rounds: Annotated[int, Field(ge=1, le=20_000), FormField(_("Rounds"), is_primary=True)] = 600
    rate_d: Annotated[float, Field(gt=0, le=2), FormField(_("D's rate"))] = 0.15
    rate_g: Annotated[float, Field(gt=0, le=1), FormField(_("G's rate"))] = 0.01
    loss: Annotated[Loss, FormField(_("G's aim"), choices=LOSS_LABELS)] = "non-saturating"
    spread: Annotated[float, Field(ge=0.05, le=1), FormField(_("Width of each peak"))] = 0.35
    start: Annotated[Position, FormField(_("The first fakes lie at"))] = -1
    seed: Annotated[Seed, FormField(_("Seed"))] = 4


def _generate_fakes(g_bytes: bytes) -> Floats:
    return copy_read_only(G.predict(np.frombuffer(g_bytes), NOISE_QUANTILES))


class GanProblem(Problem[GanParams]):
    """The real distribution is an equal mixture of Gaussians, one at each of `peaks`."""

    def draw_real(self, rng: np.random.Generator, count: int) -> Floats:
        """A sample of shape (`count`, 1)."""
        peaks = self.params.peaks
        # Choosing among one peak would draw no random number.
        centers = peaks[0] if len(peaks) == 1 else np.array(peaks)[rng.integers(len(peaks), size=(count, 1))]
        return np.asarray(centers + rng.normal(0, self.params.spread, (count, 1)))

    def compute_real_density(self, x: Floats) -> Floats:
        sigma = self.params.spread
        gaussians = np.exp(-(((x[:, None] - self.params.peaks) / sigma) ** 2) / 2)
        return np.asarray(gaussians.mean(axis=1) / (sigma * math.sqrt(2 * math.pi)))

    @cached_property
    def real_quantiles(self) -> Floats:
        """The real distribution's quantiles, at the same probabilities as `NOISE_QUANTILES`."""
        x = np.linspace(-9, 9, 3601)
        cumulative = self.compute_real_density(x).cumsum()
        probabilities = (NOISE_QUANTILES + 1) / 2
        return np.asarray(np.interp(probabilities, cumulative / cumulative[-1], x + (x[1] - x[0]) / 2))

    @cached_property
    def _real_quadrature(self) -> Quadrature:
        return Quadrature(self.real_quantiles)

    @cached_property
    def _get_cached_fakes(self) -> Callable[[bytes], Floats]:
        return lru_cache(maxsize=1)(_generate_fakes)

    def generate_fakes(self, g: Floats) -> Floats:
        """G(z) for each of `NOISE_QUANTILES`, which represents the distribution of the fakes.

        The last result is cached, because consecutive calls usually have the same `g`.
        """
        return self._get_cached_fakes(g.tobytes())

    def compute_distance(self, g: Floats) -> float:
        """The Wasserstein distance between the real distribution and that of the generator with weights `g`."""
        return float(np.abs(np.sort(self.generate_fakes(g), axis=0) - self.real_quantiles).mean())

    def compute_peak_fractions(self, g: Floats) -> Floats:
        """For each peak, the fraction of the fakes that lie within `PEAK_RADIUS` of it."""
        distances = np.abs(self.generate_fakes(g) - self.params.peaks)
        return np.asarray((distances < PEAK_RADIUS * self.params.spread).mean(axis=0))

    def compute_mean_outputs(self, step: GanStep) -> tuple[float, float]:
        """The mean of D over the real distribution, and over the fakes."""
        real_mean = D.predict(step.d, self.real_quantiles).mean()
        fake_mean = D.predict(step.d, self.generate_fakes(step.g)).mean()
        return float(real_mean), float(fake_mean)

    def estimate_mean_outputs(self, step: GanStep) -> tuple[float, float]:
        """`compute_mean_outputs` to about 13 digits, usually from 64 points of each distribution."""
        real_mean = self._real_quadrature.compute_mean(lambda x: D.predict(step.d, x))
        fake_mean = NOISE_QUADRATURE.compute_mean(lambda z: D.predict(step.d, G.predict(step.g, z)))
        return real_mean, fake_mean
