"""Locates and loads the gettext catalogues: one in each lesson package, and Passo's shared ones."""

from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Literal, get_args

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import Translations

from passo.paths import PACKAGE_DIRECTORY

Language = Literal["en", "pt-BR"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
TRANSLATED_LANGUAGES = LANGUAGES[1:]  # messages are written in the first language
SHARED_DOMAINS = ("site", "sdk", "algorithms", "problems", "importers")


def _(message: str) -> str:
    """Mark `message` for extraction and return it unchanged. A `Localizer` translates it later."""
    return message


def get_package_catalogue_path(language: Language, package_directory: Path) -> Path:
    return Path(package_directory, "locale", f"{language.replace('-', '_')}.po")


def get_shared_catalogue_path(language: Language, domain: str) -> Path:
    return PACKAGE_DIRECTORY / "locale" / language.replace("-", "_") / f"{domain}.po"


def read_catalogue(path: Path) -> Catalog:
    """Parse a .po file. A missing file is an empty catalogue."""
    if not path.exists():
        return Catalog()
    with path.open("rb") as file:
        return read_po(file)


def load_translations(language: Language, package_directory: Path | None = None) -> Translations:
    """Return the translations of the package in `package_directory`, with the shared ones as fallback."""
    shared_translations = _load_shared_translations(language)
    if package_directory is None:
        return shared_translations
    translations = _compile_catalogue(get_package_catalogue_path(language, package_directory))
    translations.add_fallback(shared_translations)
    return translations


@cache
def _load_shared_translations(language: Language) -> Translations:
    translations, *fallbacks = (
        _compile_catalogue(get_shared_catalogue_path(language, domain)) for domain in SHARED_DOMAINS
    )
    for fallback in fallbacks:
        translations.add_fallback(fallback)
    return translations


def _compile_catalogue(path: Path) -> Translations:
    """Compile a .po file in memory, so that packages need not ship .mo files."""
    mo_file = BytesIO()
    write_mo(mo_file, read_catalogue(path))
    mo_file.seek(0)
    return Translations(mo_file)
