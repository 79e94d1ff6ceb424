"""Formats messages, formulas and numbers in one language."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from decimal import Context
from functools import cache, lru_cache
from numbers import Integral, Real
from pathlib import Path
from string import Formatter
from typing import Any, NamedTuple

from babel import Locale
from babel.lists import format_list
from babel.numbers import get_decimal_symbol
from markupsafe import Markup, escape

from passo.i18n.catalogues import Language, load_translations
from passo.i18n.data_scale import DataScale
from passo.i18n.numbers import MAX_DIGITS, NOISE_FLOOR, PrintedNumber, create_number, to_decimal
from passo.i18n.numeric_text import (
    NumericText,
    Part,
    create_markup,
    create_text,
    get_markup_parts,
    get_text_parts,
    join_parts,
)

MAX_LOGARITHM = 2e5  # the largest magnitude that `format_exponential` exponentiates
MIN_COMPACT_MAGNITUDE = 1e-99  # `format_compact` has space for an exponent of two digits
MAX_COMPACT_FIXED_MAGNITUDE = 9999  # from here, `format_compact` uses scientific notation
MAX_PERCENT_DECIMALS = 10
MAX_SHORT_VECTOR_LENGTH = 4


class Highlight(NamedTuple):
    """A placeholder value that is printed in bold, in the colour of the marks that have the same `role`."""

    value: object
    role: str = "current"


class Localizer:
    """Translates messages and formats numbers for one language. Get an instance from `get_localizer`.

    Templates have named placeholders. A number's placeholder takes a count of decimals (3 by default) and
    flags, as in `{cost:2f}`:

    - `f` keeps trailing zeros: 1.50
    - `p` puts a negative number or a power of ten in parentheses: (−1.5)
    - `+` prints the sign of a positive number: +1.5

    The decimals are a minimum. Formatted strings keep the exact values of their numbers, so that
    `passo.i18n.precision` can add digits where a formula would be false as printed. An f-string or
    `str.join` discards those values: combine strings with placeholders or `concatenate` instead.

    Methods that return `Markup` escape their values; those that return `str` produce plain text.
    """

    def __init__(self, language: Language, package_directory: Path | None = None) -> None:
        self.language = language
        self._locale = Locale.parse(language, sep="-")
        self._translations = load_translations(language, package_directory)
        self._gettext = lru_cache(maxsize=1024, typed=True)(self._translations.gettext)
        self.decimal_mark = get_decimal_symbol(self._locale)
        self.separator = ";" if self.decimal_mark == "," else ","  # between numbers in a list
        self.data_scale = DataScale()

    def adapt_to_data(self, data_scale: DataScale) -> "Localizer":
        """Return a copy that prints enough digits to distinguish values in the range of the data."""
        adapted = copy(self)
        adapted.data_scale = data_scale
        return adapted

    def format_message(self, message: str, /, **values: object) -> Markup:
        """Translate `message` and fill its placeholders. Both are escaped, except values that are `Markup`.

        `format_message("Expand {city} at {cost:1}.", city=Highlight("Sibiu"), cost=140.25)`
        """
        return self._fill_markup(_escape_template(self.translate(message)), values)

    def format_plural(self, singular: str, plural: str, n: int, /, **values: object) -> Markup:
        """Like `format_message`, with the plural form for the count `n`, which also fills `{n}`.

        `format_plural("{n} row", "{n} rows", 3)` gives "3 rows".
        """
        # gettext warns about numpy integers.
        template = self._translations.ngettext(singular, plural, int(n))
        return self._fill_markup(_escape_template(template), {"n": n, **values})

    def format_text(self, message: str, /, **values: object) -> str:
        """Like `format_message`, but return unescaped plain text, for labels, attributes and JSON."""
        return self.format_untranslated(self.translate(message), **values)

    def format_untranslated(self, template: str, /, **values: object) -> str:
        """Like `format_text`, without translation. Use it instead of an f-string that contains a number."""
        return create_text(_fill_template(template, values, self._get_text_parts))

    def translate(self, message: str) -> str:
        """Return the translation of a `message` marked with `_`, or `message` itself if there is none.

        Placeholders are not filled. Never pass a user's text, which could equal a msgid by chance.
        """
        # gettext maps the empty string to the catalogue's header.
        return self._gettext(message) if message else message

    def format_formula(self, html: str, /, **values: object) -> Markup:
        """Fill the placeholders of `html`, which is neither translated nor escaped. The values are escaped.

        `format_formula("w<sub>1</sub> = {w} − {step:p}", w=0.5, step=-0.25)` gives "w₁ = 0.5 − (−0.25)".
        """
        return self._fill_markup(html, values)

    def join_lines(self, *lines: Markup) -> Markup:
        """Join the non-empty `lines` with <br>."""
        return self.concatenate((line for line in lines if line), "<br>")

    def concatenate(self, items: Iterable[object], separator: str = " ") -> Markup:
        """Join formatted `items` with the HTML `separator`, keeping the exact values of their numbers."""
        return create_markup(join_parts(map(get_markup_parts, items), separator))

    def format_terms(
        self, terms: Sequence[object], separator: str = " + ", max_count: int = 4, spec: str = "3p"
    ) -> Markup:
        """Format a sum or a product in at most `max_count` items, with an ellipsis for the middle terms.

        `separator` is HTML, and `spec` is the placeholder format of the numbers among `terms`.
        `format_terms([1, -2, 3, 4, 5])` gives "1 + (−2) + … + 5".
        """
        return self.format_series(len(terms), terms.__getitem__, separator, max_count, spec)

    def format_series(
        self,
        count: int,
        get_term: Callable[[int], object],
        separator: str = " + ",
        max_count: int = 4,
        spec: str = "3p",
    ) -> Markup:
        """Like `format_terms` for `count` terms, calling `get_term(index)` only for the printed ones."""
        if count <= max_count:
            terms = [*map(get_term, range(count))]
        else:
            terms = [*map(get_term, range(max_count - 2)), "…", get_term(count - 1)]
        return create_markup(join_parts((self._get_markup_parts(term, spec) for term in terms), separator))

    def format_exponential(self, logarithm: float, decimals: int = 4) -> str:
        """Format exp(`logarithm`), even if it underflows a float: −1000 gives "5.08×10⁻⁴³⁵"."""
        if not abs(logarithm) < MAX_LOGARITHM:
            return self.format_number(0 if logarithm < 0 else logarithm)
        value = Context(MAX_DIGITS).exp(to_decimal(logarithm))
        return create_text([create_number(value, decimals, "", self.decimal_mark)])

    def format_compact(self, value: float, decimals: int = 2) -> str:
        """Format `value` in few characters, for a cell or a label: "0.50", "123", "1×10⁻³", "5×10⁴"."""
        magnitude = abs(value)
        fits_fixed_notation = 0.5 * 10**-decimals <= magnitude < MAX_COMPACT_FIXED_MAGNITUDE
        if fits_fixed_notation or magnitude < MIN_COMPACT_MAGNITUDE or not math.isfinite(value):
            return self.format_number(value, 0 if magnitude >= 100 else decimals, fixed=bool(value))
        exact_value = to_decimal(value)
        return create_text([PrintedNumber(exact_value, exact_value.adjusted(), "e", self.decimal_mark)])

    def format_percent(self, fraction: float) -> str:
        """Format 0.125 as "12.5%". A `fraction` just below 1 gets more decimals, so it is never "100%"."""
        percent_below_100 = 100 * (1 - fraction)
        decimals = 1
        if NOISE_FLOOR < percent_below_100 / 100 < 0.001:
            # 1e-9 absorbs rounding error at exact powers of ten.
            decimals = min(-math.floor(math.log10(percent_below_100) + 1e-9), MAX_PERCENT_DECIMALS)
        return create_text([*get_text_parts(self.format_number(100 * fraction, decimals)), "%"])

    def format_fraction(self, numerator: object, denominator: object) -> Markup:
        """Format a stacked fraction. Each argument is a number, plain text or `Markup`."""
        html = '<span class="fraction"><span>{numerator}</span><span>{denominator}</span></span>'
        return self.format_formula(html, numerator=numerator, denominator=denominator)

    def format_number(self, value: float, decimals: int = 3, *, fixed: bool = False) -> str:
        """Round `value` half up to `decimals`, with the language's decimal mark.

        By default, trailing zeros are removed and a small value keeps at least two significant digits: "0.5",
        "0.00047", "1.23×10⁻⁷". With `fixed`, these are "0.500", "0.000" and "0.000".
        """
        return _create_number_text(value, decimals, "f" if fixed else "", self.decimal_mark, self.data_scale)

    def format_vector(self, values: Iterable[float], decimals: int = 3) -> str:
        """Format `values` as "(1.5, 2)" in English and "(1,5; 2)" in Portuguese."""
        components = (get_text_parts(self.format_number(value, decimals)) for value in values)
        return create_text(["(", *join_parts(components, f"{self.separator}\N{NO-BREAK SPACE}"), ")"])

    def format_components(self, values: Collection[float], decimals: int = 2) -> str:
        """Like `format_vector`, with one decimal fewer if there are more than four `values`.

        A single value is printed without parentheses, with the default decimals of `format_number`.
        """
        if len(values) == 1:
            return self.format_number(next(iter(values)))
        if len(values) > MAX_SHORT_VECTOR_LENGTH:
            decimals -= 1
        return self.format_vector(values, decimals)

    def get_equality_sign(self, *values: float, decimals: int = 3) -> str:
        """Return "=" if all `values` are exact at `decimals` decimals, and "≈" otherwise."""
        is_exact = all(math.isclose(value, round(value, decimals), abs_tol=1e-12) for value in values)
        return "=" if is_exact else "≈"

    def format_list(self, names: Iterable[str]) -> str:
        """Join `names` with the language's conjunction: "Arad, Sibiu, and Zerind", "Arad, Sibiu e Zerind"."""
        return format_list(list(names), locale=self._locale)

    def _fill_markup(self, html: str, values: Mapping[str, object]) -> Markup:
        return create_markup(_fill_template(html, values, self._get_markup_parts))

    def _get_markup_parts(self, value: object, spec: str) -> Sequence[Part]:
        if isinstance(value, Highlight):
            return [f'<b class="ink r-{value.role}">', *self._get_markup_parts(value.value, spec), "</b>"]
        return self._get_number_parts(value, spec) if _is_number(value) else get_markup_parts(value)

    def _get_text_parts(self, value: object, spec: str) -> Sequence[Part]:
        return self._get_number_parts(value, spec) if _is_number(value) else get_text_parts(value)

    def _get_number_parts(self, value: Any, spec: str) -> Sequence[Part]:
        decimals, flags = _parse_spec(spec)
        return _create_number_text(value, decimals, flags, self.decimal_mark, self.data_scale).parts


@cache
def get_localizer(language: Language, package_directory: Path | None = None) -> Localizer:
    """Return the cached localizer for `language`.

    It looks up a message in the catalogue of the package in `package_directory`, if any, then in Passo's
    shared catalogues.
    """
    return Localizer(language, package_directory)


@lru_cache(maxsize=16384, typed=True)
def _create_number_text(
    value: float, decimals: int, flags: str, decimal_mark: str, data_scale: DataScale
) -> NumericText:
    if not isinstance(value, float) and isinstance(value, Integral):
        flags += "i"
    value = float(value)
    if abs(value) <= data_scale.noise_floor:
        value = 0.0
    number = create_number(to_decimal(value), decimals, flags, decimal_mark)
    if data_scale.narrow_ranges and (quantum := data_scale.find_quantum(value)) is not None:
        number = number.replace_quantum(min(quantum, number.quantum))
    text = NumericText(number.text)
    text.parts = [number]
    return text


def _is_number(value: object) -> bool:
    """`isinstance(value, Real)`, which is slow, unless `value` has a common type."""
    return not isinstance(value, str) and isinstance(value, (float, int, Real))


@cache
def _parse_spec(spec: str) -> tuple[int, str]:
    """Split a placeholder's format into its count of decimals and its flags."""
    decimals = spec.rstrip("fp+")
    return int(decimals or 3), spec.removeprefix(decimals)


@lru_cache(maxsize=4096, typed=True)
def _escape_template(template: str) -> str:
    return str(escape(template))


def _fill_template(
    template: str, values: Mapping[str, object], get_parts: Callable[[object, str], Sequence[Part]]
) -> list[Part]:
    parts: list[Part] = []
    for literal, name, spec in _parse_template(template):
        parts.append(literal)
        if name:
            parts += get_parts(values[name], spec)
    return parts


@lru_cache(maxsize=4096)
def _parse_template(template: str) -> list[tuple[str, str | None, str]]:
    """Return a (preceding text, placeholder name, format spec) tuple for each segment of `template`."""
    return [(literal, name, spec or "") for literal, name, spec, _ in Formatter().parse(template)]
