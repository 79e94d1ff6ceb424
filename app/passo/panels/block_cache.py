"""Shares markup between equal marks of a plot while one block of frames is rendered.

About half of a block's marks equal an earlier one. The cache ends with the block, so it retains no memory.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from markupsafe import Markup

from passo.panels.base import Mark
from passo.panels.macros import render_macro
from passo.panels.projection import Projection

_markup_by_signature: ContextVar[dict[Hashable, Markup] | None] = ContextVar("markup", default=None)


@contextmanager
def cache_equal_marks() -> Iterator[None]:
    """Within this context, `render_plot_mark` renders each distinct mark once."""
    token = _markup_by_signature.set({})
    try:
        yield
    finally:
        _markup_by_signature.reset(token)


def render_plot_mark(macro: str, mark: Mark, projection: Projection) -> Markup:
    cache = _markup_by_signature.get()
    if cache is None:
        return render_macro(macro, mark, projection)
    values = vars(mark).values()
    # The types distinguish equal values that print differently: 1 and 1.0, or a `str` and a `Markup`.
    signature = (
        macro,
        projection,
        *map(type, values),
        *[(value.dtype, value.tobytes()) if type(value) is np.ndarray else value for value in values],
    )
    try:
        markup = cache.get(signature)
    except TypeError:  # a field is a list, or another unhashable sequence
        return render_macro(macro, mark, projection)
    if markup is None:
        markup = cache[signature] = render_macro(macro, mark, projection)
    return markup
