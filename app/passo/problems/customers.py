"""Synthetic tables of customers, each with a defect that preprocessing must handle."""

from passo.algorithms.arrays import create_rng
from passo.i18n import _
from passo.problems.table import Table

AGE, INCOME, CITY, BOUGHT, POSTCODE = _("age"), _("income"), _("city"), _("bought"), _("postcode")
YES_NO_LABELS = (_("no"), _("yes"))
ROW_COUNT = 200  # of the random tables
MESSY_ROWS = [
    (23, 2100, "Recife", 0), (45, 5200, "Belém", 1), (31, None, "Recife", 0), (52, 6100, "Natal", 1),
    (23, 2100, "Recife", 0), (38, 4300, None, 1), (150, 3900, "Belém", 0), (27, 2600, "Natal", 0),
    (None, 3000, "Belém", 0), (58, 7400, "Recife", 1), (41, 4800, "Natal", 1), (34, 3300, "Recife", 0),
    (49, 5600, "Belém", 1),
]  # fmt: skip


def format_answer(is_yes: bool) -> str:
    """The untranslated class label "yes" or "no"."""
    no, yes = YES_NO_LABELS
    return yes if is_yes else no


def create_messy_table() -> Table:
    """A table with missing values, a duplicate row and an outlier."""
    rows = [[age, income, city, YES_NO_LABELS[label]] for age, income, city, label in MESSY_ROWS]
    return Table(columns=[AGE, INCOME, CITY, BOUGHT], rows=rows)


def generate_age_table(seed: int) -> Table:
    """The class depends only on age. Income is irrelevant, and its scale is a hundred times larger."""
    rows = [
        [20 + round(45 * age_draw), 2000 + 10 * round(600 * income_draw), format_answer(age_draw > 0.5)]
        for age_draw, income_draw in create_rng(seed, "data").random((ROW_COUNT, 2)).tolist()
    ]
    return Table(columns=[AGE, INCOME, BOUGHT], rows=rows)


def generate_noise_table(seed: int) -> Table:
    """The class is random. Most postcodes occur only once or twice."""
    rows = []
    for age_draw, postcode_draw, class_draw in create_rng(seed, "data").random((ROW_COUNT, 3)).tolist():
        postcode = f"{50000 + 10 * int(300 * postcode_draw)}-000"
        rows.append([20 + round(45 * age_draw), postcode, format_answer(class_draw > 0.5)])
    return Table(columns=[AGE, POSTCODE, BOUGHT], rows=rows)
