"""Message translation, and locale-aware formatting and parsing of numbers."""

from passo.i18n.catalogues import LANGUAGES, Language, _
from passo.i18n.errors import InputError
from passo.i18n.localizer import Highlight, Localizer, get_localizer

__all__ = ["LANGUAGES", "Highlight", "InputError", "Language", "Localizer", "_", "get_localizer"]
