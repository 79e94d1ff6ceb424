import math

import pytest
from markupsafe import Markup

from passo.i18n import Highlight, get_localizer


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (0.24675, "0.247"),
        (0.0625, "0.063"),
        (0.1 + 0.2, "0.3"),
        (-0.04, "−0.04"),
        (-1e-17, "0"),
        (0.00047, "0.00047"),
        (1.234e-7, "1.23×10⁻⁷"),
        (2.5e12, "2.5×10¹²"),
        (1200, "1200"),
        (549946, "549\N{NARROW NO-BREAK SPACE}946"),
        (-math.inf, "−∞"),
    ],
)
def test_numbers_are_rounded_and_use_the_decimal_mark_of_the_language(value, expected):
    assert get_localizer("en").format_number(value) == expected
    assert get_localizer("pt-BR").format_number(value) == expected.replace(".", ",")


def test_placeholder_flags_control_zeros_parentheses_and_signs():
    assert (
        get_localizer("en").format_formula("{a:2f} {b:p} {a:+} {c:1f}", a=1, b=-2, c=-0.01)
        == "1.00 (−2) +1 0.0"
    )


@pytest.mark.parametrize(
    ("method_name", "arguments", "expected"),
    [
        ("format_terms", ([1, -2, 3, 4, 5],), "1 + (−2) + … + 5"),
        ("format_terms", ([1, 2, 3, 4], "·"), "1·2·3·4"),
        ("format_exponential", (-1000,), "5.08×10⁻⁴³⁵"),
        ("format_compact", (0.5,), "0.50"),
        ("format_compact", (123.4,), "123"),
        ("format_compact", (0.0012,), "1×10⁻³"),
        ("format_compact", (51234,), "5×10⁴"),
        ("format_percent", (0.125,), "12.5%"),
        ("format_vector", ([1.5, 2],), "(1.5,\N{NO-BREAK SPACE}2)"),
        ("format_components", ([1.2345],), "1.235"),
        ("format_list", (["Arad", "Sibiu", "Zerind"],), "Arad, Sibiu, and Zerind"),
    ],
)
def test_formatting_methods_give_their_documented_output(method_name, arguments, expected):
    assert getattr(get_localizer("en"), method_name)(*arguments) == expected


def test_values_are_escaped_unless_they_are_markup():
    markup = get_localizer("en").format_message(
        "{a} < {b} {c}", a="<i>{b}", b=Highlight("<u>", "done"), c=Markup("<br>")
    )
    assert markup == '&lt;i&gt;{b} &lt; <b class="ink r-done">&lt;u&gt;</b> <br>'
