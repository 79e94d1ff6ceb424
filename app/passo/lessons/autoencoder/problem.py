"""The autoencoder lesson's parameters, problem and form."""

from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from passo.algorithms.autoencoder import Autoencoder, AutoencoderPass, Kind
from passo.algorithms.network.training import Standardizer
from passo.algorithms.pca import SecondComponentFound, compute_unit_vector, pca
from passo.problems.samples import SOURCES
from passo.sdk import Floats, FormField, RowNumber, _, create_rng, find_last_step
from passo.sdk.networks import Iterations
from passo.sdk.points import PointForm, PointParams, PointProblem, create_data_field

KIND_LABELS = {
    "plain": _("Non-linear"),
    "linear": _("Linear"),
    "denoising": _("Denoising"),
    "sparse": _("Sparse"),
    "variational": _("Variational (VAE)"),
}
DEFAULT_CODE_SIZES = {"sparse": 8, "denoising": 2}  # 1 for the other kinds
PENALTY_SYMBOLS = {"sparse": "Σ z", "variational": "KL"}  # the other kinds have no penalty
DEFAULT_EXAMPLE_INDEX = 8
CodeSize = Annotated[int, Field(ge=1, le=8)]


class AutoencoderParams(PointParams):
    shape: Annotated[Literal["arc", "mixed", "three", "long-wave"], create_data_field(SOURCES)] = "arc"
    kind: Annotated[Kind, FormField(_("Kind"), is_primary=True, choices=KIND_LABELS, resets=("code",))] = (
        "plain"
    )
    code: Annotated[CodeSize | None, FormField(_("Code size"), is_primary=True)] = None
    beta: Annotated[float, Field(ge=0, le=100), FormField(_("Weight β"), is_primary=True)] = 0.2
    noise: Annotated[float, Field(ge=0, le=3), FormField(_("Noise"), is_primary=True)] = 0.4
    iterations: Iterations = 600
    example: Annotated[RowNumber | None, FormField(_("Example to follow"))] = None


class PcaBaseline(NamedTuple):
    direction: Floats  # the first principal component, as a unit vector
    error: float  # the mean squared error of the reconstructions from that component


class AutoencoderProblem(PointProblem[AutoencoderParams]):
    @cached_property
    def standardizer(self) -> Standardizer:
        return Standardizer.fit(self.sample.x)

    @cached_property
    def x(self) -> Floats:
        """The points in the network's units."""
        return self.standardizer.transform(self.sample.x)

    @cached_property
    def example_index(self) -> int:
        """The index of the example that the narration follows. A number past the last row selects that row."""
        params, row_count = self.params, len(self.sample.x)
        if params.example is None:
            return min(DEFAULT_EXAMPLE_INDEX, row_count - 1)
        row_number = min(params.example, params.get_row_number(row_count - 1))
        return params.find_row_index(row_number, row_count, "example")

    @cached_property
    def model(self) -> Autoencoder:
        params = self.params
        code_size = params.code or DEFAULT_CODE_SIZES.get(params.kind, 1)
        return Autoencoder(params.kind, code_size, params.noise, params.beta)

    @cached_property
    def epsilon(self) -> Floats:
        """The fixed noise of every picture and evaluation, which makes them comparable. Training draws its own."""
        return self.model.draw_noise(len(self.x), create_rng(self.params.seed + 1, "algorithm"))

    @cached_property
    def pca_baseline(self) -> PcaBaseline:
        second = find_last_step(list(pca(self.x, standardize=False)), SecondComponentFound)
        error = second.variance * (len(self.x) - 1) / len(self.x)
        return PcaBaseline(compute_unit_vector(second.angle - 90), error)

    def validate(self) -> None:
        super().validate()
        params = self.params
        if params.example and params.example in (params.omitted_rows or ()):
            params.find_row_index(params.example, len(self.sample.x), "example")  # raises InputError

    def propagate_rows(self, w: Floats, rows: Any = slice(None)) -> AutoencoderPass:
        """The forward pass of the points at the numpy index `rows`, by default all. `w` can be stacked."""
        return self.model.forward(w, self.x[rows], self.epsilon[rows])


class AutoencoderForm(PointForm[AutoencoderProblem]):
    def get_hidden_fields(self) -> set[str]:
        hidden_fields = set()
        if self.params.kind not in PENALTY_SYMBOLS:
            hidden_fields.add("beta")
        if self.params.kind != "denoising":
            hidden_fields.add("noise")
        return hidden_fields

    def get_display_value(self, name: str) -> Any:
        if name == "example":
            return self.params.get_row_number(self.problem.example_index)
        if name == "code":
            return self.problem.model.code_size
        return super().get_display_value(name)
