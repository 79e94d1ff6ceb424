"""Questions on the penalised cost, its minimum, the choice of λ, and the two parts of an update."""

import numpy as np

from passo.algorithms.regularisation import (
    LambdaChosen,
    LambdaRaised,
    Moved,
    RegularisationStep,
    Shrunk,
    Solved,
    Started,
    compute_penalty,
)
from passo.lessons.regularisation.presenter import (
    PENALTY_FORMULAS,
    RegularisationPresenter,
    format_coefficient_name,
    get_previous_theta,
    select_coefficient,
)
from passo.sdk import (
    MIN_DECISIONS,
    Floats,
    Highlight,
    NumericAnswer,
    Question,
    Quiz,
    StepContext,
    asks,
    collect_questions,
    create_choice_question,
    create_numeric_question,
    find_step_indices,
)
from passo.sdk.formatting import format_list

CANDIDATE_COUNT = 4  # values of λ to choose from


class PathQuestions(RegularisationPresenter):
    def create_quiz(self) -> Quiz:
        raise_indices = find_step_indices(self.steps, LambdaRaised)
        if not self.problem.rho and self.params.degree > 2:  # too many equations to solve by hand
            indices = raise_indices[4::2][:MIN_DECISIONS]
        else:
            solve_indices = find_step_indices(self.steps, Solved)
            indices = sorted([raise_indices[2], raise_indices[5], *solve_indices[3:8:2]])
        return collect_questions(self, indices + find_step_indices(self.steps, LambdaChosen))

    @asks(LambdaRaised)
    def ask_cost(self, current: StepContext[LambdaRaised]) -> Question:
        localizer, step, m = self.localizer, current.step, self.problem.training_count
        error = self.problem.compute_errors(step.theta).training / 2
        penalty = compute_penalty(step.theta, self.problem.rho)
        return create_numeric_question(
            localizer.format_message(
                "λ rises to {lam}, and θ has not changed yet. What is the cost J?", lam=Highlight(step.lam)
            ),
            "J",
            error + step.lam / m * penalty,
            localizer.format_formula(
                "J = Σ(h − y)²/2m + (λ/m) {term}<br>Σ(h − y)² = {total}{separator} m = {m}<br>{term} = {penalty}",
                term=PENALTY_FORMULAS[self.params.method],
                total=2 * m * error,
                m=m,
                penalty=penalty,
                separator=localizer.separator,
            ),
            (error + step.lam * penalty, localizer.format_message("Divide λ by the number of examples m.")),
            previous=error + current.find_previous(RegularisationStep).lam / m * penalty,
        )

    @asks(Solved)
    def ask_solution(self, current: StepContext[Solved]) -> Question:
        if self.problem.rho:
            return self._ask_soft_threshold(current.step, get_previous_theta(current))
        return self._ask_ridge_solution(current.step, get_previous_theta(current))

    @asks(LambdaChosen)
    def ask_best_lambda(self, current: StepContext[LambdaChosen]) -> Question:
        localizer, candidates = self.localizer, self._select_candidates(current.step)
        lambdas = [step.lam for step in candidates]
        errors = [self.problem.compute_errors(step.theta) for step in candidates]
        training_errors, validation_errors = zip(*errors, strict=True)
        rows = {
            "λ": lambdas,
            localizer.format_message("training"): training_errors,
            localizer.format_message("validation"): validation_errors,
        }
        lines = [
            localizer.format_formula("{name}: {values}", name=name, values=format_list(values, localizer))
            for name, values in rows.items()
        ]
        return create_choice_question(
            localizer.format_message("From these errors, which λ should be kept?"),
            {
                localizer.format_untranslated("λ = {lam}", lam=lam): error == min(validation_errors)
                for lam, error in zip(lambdas, validation_errors, strict=True)
            },
            localizer.format_message(
                "Keep the λ with the lowest validation error. The training error always favours the smallest λ."
            ),
            localizer.join_lines(*lines),
        )

    def _select_candidates(self, choice: LambdaChosen) -> list[RegularisationStep]:
        """Evenly spaced fits along the path, of which the chosen one replaces the nearest."""
        fits = [step for step in self.steps if isinstance(step, Started | Solved)]
        indices = np.linspace(0, len(fits) - 1, CANDIDATE_COUNT).round().astype(int)
        indices[np.abs(indices - choice.t).argmin()] = choice.t
        return [fits[index] for index in indices]

    def _ask_soft_threshold(self, step: Solved, old_theta: Floats) -> Question:
        localizer, index = self.localizer, select_coefficient(old_theta, step.theta)
        name = format_coefficient_name(index)
        return create_numeric_question(
            localizer.format_message(
                "With the other coefficients at their new values, the error pulls on {name} by c. What is {name} at λ = {lam}?",
                name=Highlight(name),
                lam=Highlight(step.lam),
            ),
            name,
            float(step.theta[index]),
            localizer.format_formula(
                "{name} = sign(c)·max(|c| − λρ{separator} 0) / (m + λ(1 − ρ))<br>"
                "c = {c}{separator} ρ = {rho}{separator} m = {m}",
                name=name,
                c=self.compute_partial_correlation(step.theta, index),
                rho=self.problem.rho,
                m=self.problem.training_count,
                separator=localizer.separator,
            ),
            previous=float(old_theta[index]),
        )

    def _ask_ridge_solution(self, step: Solved, old_theta: Floats) -> Question:
        localizer = self.localizer
        X, y = self.problem.training_data
        gram = X.T @ X
        return Question(
            localizer.format_message(
                "Solve (XᵀX + λI) θ = Xᵀy at λ = {lam}. What is θ?", lam=Highlight(step.lam)
            ),
            numeric_answers=list(map(NumericAnswer, ("θ₁", "θ₂"), step.theta.tolist(), old_theta.tolist())),
            given_values=localizer.format_formula(
                "XᵀX = [{first}{separator} {second}]<br>Xᵀy = {b}",
                first=localizer.format_vector(gram[0], 4),
                second=localizer.format_vector(gram[1], 4),
                b=localizer.format_vector(X.T @ y, 4),
                separator=localizer.separator,
            ),
        )


class DecayQuestions(RegularisationPresenter):
    def create_quiz(self) -> Quiz:
        # Every third step, so that no question's given θ₁ is the answer to the previous one.
        return collect_questions(self, find_step_indices(self.steps, Shrunk, Moved)[::3][:MIN_DECISIONS])

    @asks(Shrunk)
    def ask_shrink(self, current: StepContext[Shrunk]) -> Question:
        localizer, step, alpha = self.localizer, current.step, self.params.rate
        old = float(get_previous_theta(current)[0])
        return create_numeric_question(
            localizer.format_message("What is θ₁ after the shrink?"),
            "θ₁",
            float(step.theta[0]),
            localizer.format_formula(
                "θ₁ = {old}<br>α = {alpha}{separator} λ = {lam}{separator} m = {m}",
                old=old,
                alpha=alpha,
                lam=step.lam,
                m=self.problem.training_count,
                separator=localizer.separator,
            ),
            (
                old * (1 - alpha * step.lam),
                localizer.format_message("Divide αλ by the number of examples m."),
            ),
            previous=old,
        )

    @asks(Moved)
    def ask_move(self, current: StepContext[Moved]) -> Question:
        localizer, alpha = self.localizer, self.params.rate
        old, new = float(get_previous_theta(current)[0]), float(current.step.theta[0])
        return create_numeric_question(
            localizer.format_message("The error's gradient for θ₁ is g. What is θ₁ after the step?"),
            "θ₁",
            new,
            localizer.format_formula(
                "θ₁ = {old}<br>g = {g}{separator} α = {alpha}",
                old=old,
                g=(old - new) / alpha,
                alpha=alpha,
                separator=localizer.separator,
            ),
            (2 * old - new, localizer.format_message("The gradient points uphill, so subtract it.")),
            previous=old,
        )
