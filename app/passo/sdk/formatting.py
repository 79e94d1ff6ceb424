"""Number formats beyond those of `Localizer`, for labels and questions."""

from passo.i18n.localizer import MAX_LOGARITHM
from passo.i18n.numbers import (
    TO_SUPERSCRIPT,
    PrintedNumber,
    count_distinct_decimals,
    format_subscript,
    to_decimal,
)
from passo.i18n.numeric_text import create_text
from passo.i18n.precision import adapt_formula, distinguish_values
from passo.i18n.tolerance import (
    MIN_FIXED_MAGNITUDE,
    count_column_decimals,
    format_coefficients,
    format_threshold,
    format_vector_within_tolerance,
    format_within_tolerance,
)
from passo.i18n.typed_numbers import parse_number
from passo.importers.cells import format_cell_text
from passo.sdk.given_values import format_list

__all__ = [
    "MAX_LOGARITHM",
    "MIN_FIXED_MAGNITUDE",
    "TO_SUPERSCRIPT",
    "PrintedNumber",
    "adapt_formula",
    "count_column_decimals",
    "count_distinct_decimals",
    "create_text",
    "distinguish_values",
    "format_cell_text",
    "format_coefficients",
    "format_list",
    "format_subscript",
    "format_threshold",
    "format_vector_within_tolerance",
    "format_within_tolerance",
    "parse_number",
    "to_decimal",
]
