"""Renders marks with the Jinja macros in templates/marks.

A block of frames has thousands of marks, and most of the time of Jinja's default environment goes to creating
a `Markup` for each value and to generic lookups. This environment escapes the same characters without them.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any, cast

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.runtime import Context
from markupsafe import Markup, escape

from passo.panels.base import Role, Symbol, format_length, templates
from passo.paths import TEMPLATE_DIRECTORY

PIXELS_PER_EM = 16


def render_macro(name: str, *arguments: object) -> Markup:
    """Call a macro: the `name` "diagram.node" is the macro `node` in templates/marks/diagram.html."""
    return str.__new__(Markup, _get_macro(name)(*arguments))


def compile_macros() -> None:
    """Compile every template of marks now, instead of at its first use."""
    for name in _environment.list_templates():
        _environment.get_template(name)


def _escape_value(value: object) -> object:
    """Escape the value of a `{{ }}` expression, unless it is a number or has no special character."""
    if type(value) is str:
        if (
            "<" not in value
            and ">" not in value
            and "&" not in value
            and '"' not in value
            and "'" not in value
        ):
            return value
    elif type(value) is float or type(value) is int:
        return value
    return escape(value)


def _format_em(pixels: float) -> str:
    return f"{round(pixels / PIXELS_PER_EM, 3)}em"


@cache
def _render_swatch(role: Role, symbol: Symbol) -> Markup:
    module: Any = templates.get_template("panels/symbols.html").module
    return cast(Markup, module.swatch(role, symbol))


class _MarkContext(Context):
    def call(self, function: Callable[..., Any], /, *arguments: Any, **_variables: Any) -> Any:
        """Call `function` with positional `arguments` only. Jinja passes its loop variables by keyword."""
        return function(*arguments)


class _MarkEnvironment(Environment):
    """`a.b` and `a[b]` mean what they do in Python: neither falls back to the other."""

    context_class = _MarkContext
    getattr = staticmethod(getattr)  # type: ignore[assignment]
    getitem = staticmethod(operator.getitem)  # type: ignore[assignment]


_environment = _MarkEnvironment(
    loader=FileSystemLoader(TEMPLATE_DIRECTORY / "marks"),
    finalize=_escape_value,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
_environment.filters |= {"px": format_length, "em": _format_em, "swatch": _render_swatch}


@cache
def _get_macro(name: str) -> Callable[..., str]:
    template_name, macro_name = name.split(".")
    module = _environment.get_template(f"{template_name}.html").module
    return cast(Callable[..., str], getattr(module, macro_name))


templates.globals["render_macro"] = render_macro
