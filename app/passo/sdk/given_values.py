"""Layout of a question's given values."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from passo.i18n import Localizer


def format_list(
    items: Sequence[object], localizer: Localizer, max_per_line: int = 7, spec: str = "3"
) -> Markup:
    """Every item, on lines of about equal length. `spec` is the placeholder format of the numbers."""
    line_length = math.ceil(len(items) / math.ceil(len(items) / max_per_line))
    return localizer.concatenate(
        (
            localizer.format_terms(
                items[start : start + line_length], f"{localizer.separator} ", line_length, spec
            )
            for start in range(0, len(items), line_length)
        ),
        f"{localizer.separator}<br>",
    )
