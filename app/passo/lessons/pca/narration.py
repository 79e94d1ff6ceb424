"""The sentence and formula of each PCA step."""

from passo.algorithms.pca import (
    AxisTurned,
    Centered,
    CovarianceComputed,
    FirstComponentFound,
    Projected,
    Reconstructed,
    Scaled,
    SecondComponentFound,
    Started,
    compute_deviations,
    compute_unit_vector,
)
from passo.lessons.pca.presenter import PcaPresenter
from passo.sdk import Highlight, Markup, Narration, StepContext, narrates

EQUAL_VARIANCE_TOLERANCE = 1e-9  # relative


class PcaNarrator(PcaPresenter):
    """The formulas follow the first point through the steps."""

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        sentence = self.localizer.format_message(
            "Each of the {n} points takes two numbers. We seek the one direction that keeps the most of what tells them apart.",
            n=len(self.x),
        )
        return Narration(sentence)

    @narrates(Centered)
    def narrate_centering(self, current: StepContext[Centered]) -> Narration:
        localizer = self.localizer
        mean = localizer.format_vector(self.mean)
        sentence = localizer.format_message(
            "Subtract the mean, {mean}, from every point. The shape is unchanged, and any axis through the origin now passes through its middle.",
            mean=mean,
        )
        formula = localizer.format_formula(
            "{old} − {mean}<br>≈ {new}",
            old=localizer.format_vector(self.x[0]),
            mean=mean,
            new=Highlight(localizer.format_vector(current.step.x[0])),
        )
        return Narration(sentence, formula)

    @narrates(Scaled)
    def narrate_scaling(self, current: StepContext[Scaled]) -> Narration:
        localizer = self.localizer
        sentence = localizer.format_message(
            "Divide each coordinate by its standard deviation, so that neither counts for more just because of its unit."
        )
        formula = localizer.format_formula(
            "{old} / {deviations}<br>≈ {new}",
            old=localizer.format_vector(current.find_previous(Centered).x[0]),
            deviations=localizer.format_vector(compute_deviations(self.x)),
            new=Highlight(localizer.format_vector(current.step.x[0])),
        )
        return Narration(sentence, formula)

    @narrates(CovarianceComputed)
    def narrate_covariance(self, current: StepContext[CovarianceComputed]) -> Narration:
        localizer, x = self.localizer, current.step.x
        covariance = Highlight(self.S[0, 1])

        def format_product(row: int) -> Markup:
            return localizer.format_formula("{x1:2p}·{x2:2p}", x1=x[row, 0], x2=x[row, 1])

        sentence = localizer.format_message(
            "The covariance is {covariance}: points in the blue quadrants raise it, and those in the orange ones lower it.",
            covariance=covariance,
        )
        formula = localizer.format_formula(
            "S₁₂ = Σ x₁x₂ / (n − 1)<br>≈ ({terms}) / {divisor}<br>≈ {covariance}",
            terms=localizer.format_series(len(x), format_product, max_count=3),
            divisor=len(x) - 1,
            covariance=covariance,
        )
        return Narration(sentence, formula)

    @narrates(AxisTurned)
    def narrate_turn(self, current: StepContext[AxisTurned]) -> Narration:
        localizer, step, S = self.localizer, current.step, self.S
        a, b = compute_unit_vector(step.angle)
        sentence = localizer.format_message(
            "At {angle}° the shadows on the axis have a variance of {variance}. The rest, {residual}, is in the distances to the axis.",
            angle=Highlight(step.angle),
            variance=Highlight(step.variance),
            residual=Highlight(max(S.trace() - step.variance, 0), "pruned"),
        )
        formula = localizer.format_formula(
            "uᵀSu = S₁₁ a² + 2 S₁₂ ab + S₂₂ b²{separator} u = (a{separator} b)<br>"
            "≈ {S11:2}·{aa:2} + 2·{S12:2p}·{ab:2p} + {S22:2}·{bb:2} ≈ {variance:2}",
            separator=localizer.separator,
            S11=S[0, 0],
            S12=S[0, 1],
            S22=S[1, 1],
            aa=a**2,
            ab=a * b,
            bb=b**2,
            variance=Highlight(step.variance),
        )
        return Narration(sentence, formula)

    @narrates(FirstComponentFound)
    def narrate_first_component(self, current: StepContext[FirstComponentFound]) -> Narration:
        localizer, step = self.localizer, current.step
        angle, variance = Highlight(step.angle), Highlight(step.variance)
        if self.second.variance > step.variance * (1 - EQUAL_VARIANCE_TOLERANCE):
            sentence = localizer.format_message(
                "Every direction has the same variance, {variance}, so any would do as the first component. This one is at {angle:1}°.",
                variance=variance,
                angle=angle,
            )
            return Narration(sentence, localizer.format_formula("S u = {variance} u", variance=variance))
        u = compute_unit_vector(step.angle)
        sentence = localizer.format_message(
            "The variance peaks at {angle:1}°. That direction is an eigenvector of S, and its eigenvalue is the variance, {variance}.",
            angle=angle,
            variance=variance,
        )
        formula = localizer.format_formula(
            "u₁ ≈ {u}<br>S u₁ ≈ {Su} ≈ {variance} u₁",
            u=localizer.format_vector(u),
            Su=localizer.format_vector(self.S @ u),
            variance=variance,
        )
        return Narration(sentence, formula)

    @narrates(SecondComponentFound)
    def narrate_second_component(self, current: StepContext[SecondComponentFound]) -> Narration:
        localizer = self.localizer
        sentence = localizer.format_message(
            "At right angles lies the second component, with the least variance, {variance}. So the first explains {percentage} of the total.",
            variance=Highlight(current.step.variance),
            percentage=Highlight(localizer.format_percent(self.explained_fraction)),
        )
        formula = localizer.format_formula(
            "{first} / ({first} + {second}) ≈ {fraction}",
            first=self.first.variance,
            second=self.second.variance,
            fraction=Highlight(self.explained_fraction),
        )
        return Narration(sentence, formula)

    @narrates(Projected)
    def narrate_projection(self, current: StepContext[Projected]) -> Narration:
        localizer = self.localizer
        point, u = self.first.x[0], compute_unit_vector(current.step.angle)
        sentence = localizer.format_message(
            "Drop the second component: each point slides to its shadow, and one number z is enough to place it."
        )
        formula = localizer.format_formula(
            "z ≈ {point}·{u}<br>≈ {z}",
            point=localizer.format_vector(point),
            u=localizer.format_vector(u),
            z=Highlight(point @ u),
        )
        return Narration(sentence, formula)

    @narrates(Reconstructed)
    def narrate_reconstruction(self, current: StepContext[Reconstructed]) -> Narration:
        localizer = self.localizer
        u = compute_unit_vector(current.step.angle)
        symbols, axis = "x̂ = μ + z·u₁", u
        if self.params.standardise:
            symbols, axis = "x̂ = μ + z·(σ ⊙ u₁)", u * compute_deviations(self.x)
        sentence = localizer.format_message(
            "Rebuild the points from z alone. They miss the originals by just what was dropped: {percentage} of the variance.",
            percentage=Highlight(localizer.format_percent(1 - self.explained_fraction), "pruned"),
        )
        formula = localizer.format_formula(
            symbols + "<br>= {mean} + {z:p}·{axis}<br>= {new}",
            mean=localizer.format_vector(self.mean),
            z=current.find_previous(Projected).x[0] @ u,
            axis=localizer.format_vector(axis),
            new=Highlight(localizer.format_vector(current.step.x[0])),
        )
        return Narration(sentence, formula)
