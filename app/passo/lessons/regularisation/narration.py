"""The sentence and formula of each step, along the path of λ or during gradient descent."""

from passo.algorithms.regularisation import (
    Converged,
    Diverged,
    LambdaChosen,
    LambdaRaised,
    LimitReached,
    Moved,
    Shrunk,
    Solved,
    Started,
    compute_penalty,
)
from passo.lessons.regularisation.presenter import (
    PENALTY_FORMULAS,
    RegularisationPresenter,
    find_toggled_coefficient,
    format_coefficient_name,
    get_previous_theta,
    select_coefficient,
)
from passo.sdk import Floats, Highlight, Markup, Narration, StepContext, _, narrates
from passo.sdk.points import TRAINING_ROLE, VALIDATION_ROLE


class RegularisationNarrator(RegularisationPresenter):
    """Both algorithms start from least squares."""

    @narrates(Started)
    def narrate_start(self, current: StepContext[Started]) -> Narration:
        errors = self.problem.compute_errors(current.step.theta)
        sentence = self.localizer.format_message(
            "With no penalty, least squares cares only for the training points: its error is {training} there, and {validation} in validation.",
            training=Highlight(errors.training, TRAINING_ROLE),
            validation=Highlight(errors.validation, VALIDATION_ROLE),
        )
        return Narration(sentence, self.format_theta(current.step.theta))

    def format_theta(self, theta: Floats) -> Markup:
        localizer = self.localizer
        terms = localizer.format_terms(theta.tolist(), f"{localizer.separator} ", spec="3")
        return localizer.format_formula("θ ≈ ({terms})", terms=terms)


class PathNarrator(RegularisationNarrator):
    @narrates(LambdaRaised)
    def narrate_lambda_increase(self, current: StepContext[LambdaRaised]) -> Narration:
        localizer, step, m = self.localizer, current.step, self.problem.training_count
        error = self.problem.compute_errors(step.theta).training / 2
        penalty = compute_penalty(step.theta, self.problem.rho)
        sentence = localizer.format_message(
            "Raise λ to {lam}. Large coefficients now cost more, so the old θ is no longer the best bargain.",
            lam=Highlight(step.lam),
        )
        formula = localizer.format_formula(
            "J = Σ(h − y)²/2m + (λ/m) {term}<br>≈ {error} + ({lam}/{m})·{penalty} ≈ {J}",
            term=PENALTY_FORMULAS[self.params.method],
            error=Highlight(error, TRAINING_ROLE),
            lam=Highlight(step.lam),
            m=m,
            penalty=penalty,
            J=error + step.lam / m * penalty,
        )
        return Narration(sentence, formula)

    @narrates(Solved)
    def narrate_solution(self, current: StepContext[Solved]) -> Narration:
        step, old_theta = current.step, get_previous_theta(current)
        index = select_coefficient(old_theta, step.theta)
        if not self.problem.rho:
            equations = self._format_normal_equations(step.lam)
        elif step.theta[index]:
            equations = self._format_soft_threshold(step, index)
        else:
            equations = self._format_zero_condition(step, index)
        formula = self.localizer.join_lines(equations, self.format_theta(step.theta))
        return Narration(self._describe_change(step, old_theta), formula)

    @narrates(LambdaChosen)
    def narrate_choice(self, current: StepContext[LambdaChosen]) -> Narration:
        localizer, step = self.localizer, current.step
        validation_error = Highlight(self.problem.compute_errors(step.theta).validation, VALIDATION_ROLE)
        if step.lam:
            sentence = localizer.format_message(
                "Keep λ = {lam}: its validation error, {validation}, is the lowest. Training error alone would always choose λ = 0.",
                lam=Highlight(step.lam),
                validation=validation_error,
            )
        else:
            sentence = localizer.format_message(
                "The best λ is 0, with a validation error of {validation}: this model was not overfitting, so a penalty only hurts.",
                validation=validation_error,
            )
        return Narration(sentence, self.format_theta(step.theta))

    def _describe_change(self, step: Solved, old_theta: Floats) -> Markup:
        localizer, lam = self.localizer, Highlight(step.lam)
        if not step.theta.any():
            return localizer.format_message(
                "At λ = {lam} no feature is worth its price: every coefficient is 0, and the fit is just the mean of y.",
                lam=lam,
            )
        index = find_toggled_coefficient(old_theta, step.theta)
        if index is not None:
            if step.theta[index]:
                message = _(
                    "At λ = {lam}, {name} comes back from 0: as the others shrink, the error pulls on it harder than the penalty holds it."
                )
            else:
                message = _(
                    "At λ = {lam}, {name} becomes exactly 0: the error pulls on it less than the L1 penalty holds it."
                )
            return localizer.format_message(message, lam=lam, name=Highlight(format_coefficient_name(index)))
        old_error = self.problem.compute_errors(old_theta).validation
        new_error = self.problem.compute_errors(step.theta).validation
        if new_error < old_error:
            message = _(
                "At λ = {lam} the coefficients shrink. The fit follows the noise less, and validation error falls from {old:4} to {new:4}."
            )
        else:
            message = _(
                "At λ = {lam} the coefficients shrink, at the expense of the fit: validation error goes from {old:4} to {new:4}."
            )
        return localizer.format_message(
            message, lam=lam, old=old_error, new=Highlight(new_error, VALIDATION_ROLE)
        )

    def _format_normal_equations(self, lam: float) -> Markup:
        """Ridge's system: written out for two coefficients, and in matrix form for more."""
        if self.params.degree > 2:
            return self.localizer.format_formula("θ = (XᵀX + {lam} I)⁻¹ Xᵀy", lam=Highlight(lam))
        X, y = self.problem.training_data
        gram, b = X.T @ X, X.T @ y
        return self.localizer.format_formula(
            "({a11:2} + {lam}) θ₁ + {a12:2p} θ₂ ≈ {b1:2}<br>{a12:2} θ₁ + ({a22:2} + {lam}) θ₂ ≈ {b2:2}",
            a11=gram[0, 0],
            a12=gram[0, 1],
            a22=gram[1, 1],
            b1=b[0],
            b2=b[1],
            lam=Highlight(lam),
        )

    def _format_soft_threshold(self, step: Solved, index: int) -> Markup:
        """The equation that gives the non-zero coefficient at `index` from the others."""
        rho = self.problem.rho
        symbols, denominator = ("m", "{m}") if rho == 1 else ("(m + λ(1 − ρ))", "({m} + {l2})")
        return self.localizer.format_formula(
            "{name} = (c {sign} λρ) / {symbols}{separator} c = xᵀ(y − h + {name}x)<br>"
            "{name} = ({c} {sign} {l1}) / " + denominator + " = {theta}",
            name=format_coefficient_name(index),
            sign="−" if step.theta[index] > 0 else "+",
            symbols=symbols,
            separator=self.localizer.separator,
            c=self.compute_partial_correlation(step.theta, index),
            l1=Highlight(step.lam * rho),
            l2=step.lam * (1 - rho),
            m=self.problem.training_count,
            theta=step.theta[index],
        )

    def _format_zero_condition(self, step: Solved, index: int) -> Markup:
        """The inequality that keeps the coefficient at `index` at 0."""
        X, y = self.problem.training_data
        correlations = X.T @ y - X.T @ X @ step.theta
        return self.localizer.format_formula(
            "|xᵀ(y − h)| ≈ {correlation} ≤ λρ = {threshold} ⇒ {name} = 0",
            correlation=abs(correlations[index]),
            threshold=Highlight(step.lam * self.problem.rho),
            name=format_coefficient_name(index),
        )


class DecayNarrator(RegularisationNarrator):
    """The formulas follow θ₁."""

    @narrates(Shrunk)
    def narrate_shrink(self, current: StepContext[Shrunk]) -> Narration:
        step, alpha, m = current.step, self.params.rate, self.problem.training_count
        factor = 1 - alpha * step.lam / m
        if factor < 0:
            message = _(
                "Iteration {t}: the factor is {factor}, below 0, so the shrink overshoots and flips every sign."
            )
        else:
            message = _(
                "Iteration {t}: the penalty multiplies every coefficient by {factor}, straight towards 0. The intercept is spared."
            )
        formula = self.localizer.format_formula(
            "1 − αλ/m = 1 − {alpha}·{lam}/{m} ≈ {factor}<br>θ₁ ← {old}·{factor:p} ≈ {new}",
            alpha=alpha,
            lam=step.lam,
            m=m,
            factor=factor,
            old=get_previous_theta(current)[0],
            new=Highlight(step.theta[0]),
        )
        return Narration(self.localizer.format_message(message, t=step.t, factor=Highlight(factor)), formula)

    @narrates(Moved)
    def narrate_move(self, current: StepContext[Moved]) -> Narration:
        alpha, old, new = self.params.rate, get_previous_theta(current)[0], current.step.theta[0]
        sentence = self.localizer.format_message(
            "Then take the usual step down the error's gradient, measured before the shrink. It is 0 at least squares, and pulls back towards it."
        )
        formula = self.localizer.format_formula(
            "θ₁ ← {old} − {alpha}·{g:p} ≈ {new}",
            old=old,
            alpha=alpha,
            g=(old - new) / alpha,
            new=Highlight(new),
        )
        return Narration(sentence, formula)

    @narrates(Converged)
    def narrate_convergence(self, current: StepContext[Converged]) -> Narration:
        sentence = self.localizer.format_plural(
            "Converged after {t} iteration: the error's gradient gives back just what the shrink takes. This is ridge's solution.",
            "Converged after {t} iterations: the error's gradient gives back just what the shrink takes. This is ridge's solution.",
            current.step.t,
            t=current.step.t,
        )
        return Narration(sentence, self.format_theta(current.step.theta))

    @narrates(Diverged)
    def narrate_divergence(self, current: StepContext[Diverged]) -> Narration:
        sentence = self.localizer.format_message(
            "Diverged: each update overshoots by more than the last. A larger λ makes J steeper, so it needs a smaller α."
        )
        return Narration(sentence, self.format_theta(current.step.theta))

    @narrates(LimitReached)
    def narrate_limit(self, current: StepContext[LimitReached]) -> Narration:
        sentence = self.localizer.format_plural(
            "Stopped at the limit of {t} iteration, before the shrink and the gradient came into balance.",
            "Stopped at the limit of {t} iterations, before the shrink and the gradient came into balance.",
            current.step.t,
            t=current.step.t,
        )
        return Narration(sentence, self.format_theta(current.step.theta))
