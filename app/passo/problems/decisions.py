"""Synthetic tables with a known decision rule, against which a model's explanation can be checked."""

from passo.algorithms.arrays import create_rng
from passo.i18n import _
from passo.problems.customers import AGE, INCOME, format_answer
from passo.problems.table import Table

DEBT, SALARY, APPROVED = _("debt"), _("salary"), _("approved")
DOSE, WEIGHT, RECOVERED = _("dose"), _("weight"), _("recovered")
ROW_COUNT = 180


def _draw_uniform_rows(seed: int) -> list[list[float]]:
    """Four uniform random numbers from 0 to 1 for each row."""
    return list(create_rng(seed, "data").random((ROW_COUNT, 4)).tolist())


def generate_loans(seed: int) -> Table:
    """A loan is approved if income > 4.5 and debt < 3, in thousands. Age is irrelevant."""
    rows = []
    for income_draw, debt_draw, age_draw, _salary_draw in _draw_uniform_rows(seed):
        income, debt = round(1 + 9 * income_draw, 1), round(4 * debt_draw, 1)
        rows.append([income, debt, 20 + round(45 * age_draw), format_answer(income > 4.5 and debt < 3)])
    return Table(columns=[INCOME, DEBT, AGE, APPROVED], rows=rows)


def generate_correlated_loans(seed: int) -> Table:
    """The rows of `generate_loans`, without age and with a salary that nearly equals the income."""
    rows = []
    for loan, draws in zip(generate_loans(seed).rows, _draw_uniform_rows(seed), strict=True):
        income, debt, _age, label = loan
        rows.append([income, round(income - 0.2 * draws[3], 1), debt, label])
    return Table(columns=[INCOME, SALARY, DEBT, APPROVED], rows=rows)


def generate_doses(seed: int) -> Table:
    """An interaction: young patients recover with a high dose, and old ones with a low dose.

    Weight is irrelevant.
    """
    rows = []
    for dose_draw, age_draw, weight_draw, _unused_draw in _draw_uniform_rows(seed):
        is_high_dose, is_young = dose_draw > 0.5, age_draw < 0.5
        dose, age, weight = round(100 * dose_draw), 20 + round(60 * age_draw), 50 + round(50 * weight_draw)
        rows.append([dose, age, weight, format_answer(is_high_dose == is_young)])
    return Table(columns=[DOSE, AGE, WEIGHT, RECOVERED], rows=rows)
