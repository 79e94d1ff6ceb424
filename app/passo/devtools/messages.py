"""Extracts translatable messages from source files, and updates the gettext catalogues to match."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po
from jinja2 import Environment, nodes

from passo.i18n.catalogues import (
    SHARED_DOMAINS,
    TRANSLATED_LANGUAGES,
    Language,
    get_package_catalogue_path,
    get_shared_catalogue_path,
    read_catalogue,
)
from passo.paths import PACKAGE_DIRECTORY, TEMPLATE_DIRECTORY
from passo.sdk.listing import TAGGED

# For each function, the positions of the arguments that are messages, from 1.
KEYWORDS = {"_": (1,), "format_message": (1,), "format_text": (1,), "format_plural": (1, 2)}
# Only 1 is singular. Babel's default for pt_BR would make 0 singular too.
CATALOGUE_HEADER = r"""msgid ""
msgstr ""
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"

"""
PLACEHOLDER_NAME = re.compile(r"(?<=\{)\w+(?=[:}])")

Forms = tuple[str, ...]  # a message or a translation: (text,) or (singular, plural)


@dataclass(frozen=True)
class Domain:
    """Source files whose messages share one catalogue for each language."""

    name: str
    source_paths: Sequence[Path]
    get_catalogue_path: Callable[[Language], Path]

    @cached_property
    def messages(self) -> list[Forms]:
        """The distinct messages in `source_paths`, sorted by msgid."""
        extracted = sorted({forms for path in self.source_paths for forms in _extract_messages(path)})
        # A msgid that is used both alone and with a plural has one entry: the plural one, which sorts last.
        return list({forms[0]: forms for forms in extracted}.values())


class TranslationMemory:
    """The translations in some .po files, as they were when it was created. Earlier files take priority."""

    def __init__(self, catalogue_paths: Iterable[Path]) -> None:
        self._catalogues = {path: read_translations(path) for path in dict.fromkeys(catalogue_paths)}

    def find_translation(self, message: Forms, preferred_path: Path) -> Forms | None:
        """Return the translation of `message`, or of a message that differs only in placeholder names."""
        for translations in (self._catalogues[preferred_path], *self._catalogues.values()):
            if message in translations:
                return translations[message]
            pattern = _remove_placeholder_names(message)
            for candidate, translation in translations.items():
                if _remove_placeholder_names(candidate) == pattern:
                    new_names = zip(_list_placeholders(candidate), _list_placeholders(message), strict=True)
                    return _rename_placeholders(translation, dict(new_names))
        return None


def update_catalogues(package_directory: Path) -> list[str]:
    """Rewrite `locale/*.po` in `package_directory` to match its source. Return the untranslated msgids.

    A message keeps its translation if its placeholders were renamed, or if it moved here from Passo's shared
    code. A malformed catalogue raises Babel's `PoFileError`, because rewriting it would lose translations.
    """
    domain = create_package_domain(package_directory)
    for path in filter(Path.exists, map(domain.get_catalogue_path, TRANSLATED_LANGUAGES)):
        with path.open("rb") as file:
            read_po(file, abort_invalid=True)
    return update_domains([domain])


def find_untranslated_messages(package_directory: Path) -> list[str]:
    """Return the msgids in `package_directory` that lack a translation in some language. Writes nothing."""
    domain = create_package_domain(package_directory)
    catalogues = [read_translations(domain.get_catalogue_path(language)) for language in TRANSLATED_LANGUAGES]
    return [
        message[0]
        for message in domain.messages
        if any(message not in translations for translations in catalogues)
    ]


def update_domains(domains: Sequence[Domain], packages_directory: Path | None = None) -> list[str]:
    """Rewrite the catalogues of `domains`, and return the untranslated msgids.

    Translations come from `domains`, the shared catalogues and the packages in `packages_directory`. All are
    read before any is written, so that a message can move between two of `domains`.
    """
    untranslated = []
    for language in TRANSLATED_LANGUAGES:
        sibling_pattern = str(get_package_catalogue_path(language, Path("*")))
        sibling_paths = sorted(packages_directory.glob(sibling_pattern)) if packages_directory else []
        memory = TranslationMemory(
            [
                *(domain.get_catalogue_path(language) for domain in domains),
                *(get_shared_catalogue_path(language, name) for name in SHARED_DOMAINS),
                *sibling_paths,
            ]
        )
        for domain in domains:
            path = domain.get_catalogue_path(language)
            translations = {message: memory.find_translation(message, path) for message in domain.messages}
            _write_catalogue(path, translations)
            untranslated += [message[0] for message, translation in translations.items() if not translation]
    return list(dict.fromkeys(untranslated))


def create_package_domain(package_directory: Path) -> Domain:
    return Domain(
        package_directory.name.replace("_", "-"),
        [*package_directory.rglob("*.py"), *package_directory.rglob("*.html")],
        partial(get_package_catalogue_path, package_directory=package_directory),
    )


def create_builtin_domains() -> dict[str, Domain]:
    """Return Passo's shared domains and those of its built-in lessons and lesson template, by name."""
    lesson_directories = sorted(path.parent for path in PACKAGE_DIRECTORY.rglob("notes.en.md"))
    lesson_domains = [create_package_domain(directory) for directory in lesson_directories]
    lesson_paths = {path for domain in lesson_domains for path in domain.source_paths}
    shared_paths: dict[str, list[Path]] = {name: [] for name in SHARED_DOMAINS}
    shared_paths["site"] += TEMPLATE_DIRECTORY.rglob("*.html")
    for path in set(PACKAGE_DIRECTORY.rglob("*.py")) - lesson_paths:
        shared_paths[_get_shared_domain_name(path)].append(path)
    shared_domains = [
        Domain(name, paths, partial(get_shared_catalogue_path, domain=name))
        for name, paths in shared_paths.items()
    ]
    return {domain.name: domain for domain in (*shared_domains, *lesson_domains)}


def read_translations(path: Path) -> dict[Forms, Forms]:
    """Map each message in a .po file to its translation, omitting the incomplete and the fuzzy ones."""
    return {
        _to_forms(entry.id): _to_forms(entry.string)
        for entry in read_catalogue(path)
        if entry.id and not entry.fuzzy and all(_to_forms(entry.string))
    }


def _get_shared_domain_name(source_path: Path) -> str:
    subpackage = source_path.relative_to(PACKAGE_DIRECTORY).parts[0]
    return subpackage if subpackage in SHARED_DOMAINS else "site"


def _extract_messages(path: Path) -> Iterator[Forms]:
    return _extract_python_messages(path) if path.suffix == ".py" else _extract_template_messages(path)


def _extract_python_messages(path: Path) -> Iterator[Forms]:
    """Yield the literal arguments of `KEYWORDS` calls, and the text of pseudocode comments."""
    for _line_number, message, _comments, _context in extract_from_file("python", path, KEYWORDS):
        yield _to_forms(message)
    for line in path.read_text(encoding="utf-8").splitlines():
        if match := TAGGED.fullmatch(line):
            yield (match["text"],)


def _extract_template_messages(path: Path) -> Iterator[Forms]:
    """Jinja's own extractor ignores method calls, such as `localizer.format_message(...)`."""
    for call in Environment().parse(path.read_text(encoding="utf-8")).find_all(nodes.Call):
        match call.node:
            case nodes.Getattr(attr=function_name) | nodes.Name(name=function_name) if (
                function_name in KEYWORDS
            ):
                arguments = call.args[: len(KEYWORDS[function_name])]
                if forms := tuple(node.value for node in arguments if isinstance(node, nodes.Const)):
                    yield forms


def _write_catalogue(path: Path, translations: dict[Forms, Forms | None]) -> None:
    catalogue = Catalog()
    for message, translation in translations.items():
        if len(message) == 1:
            entry = catalogue.add(message[0], translation[0] if translation else "")
        else:
            entry = catalogue.add(message, translation)
        entry.flags.clear()  # Babel takes "50% of" for a printf format
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(CATALOGUE_HEADER.encode())
        write_po(file, catalogue, width=0, omit_header=True)


def _to_forms(text: str | Sequence[str] | None) -> Forms:
    if text is None or isinstance(text, str):
        return (text or "",)
    return tuple(text)


def _list_placeholders(forms: Forms) -> list[str]:
    """Return the distinct placeholder names in `forms`, in order of first occurrence."""
    return list(dict.fromkeys(PLACEHOLDER_NAME.findall("".join(forms))))


def _rename_placeholders(forms: Forms, new_names: dict[str, str]) -> Forms:
    return tuple(PLACEHOLDER_NAME.sub(lambda name: new_names.get(name[0], name[0]), form) for form in forms)


@cache
def _remove_placeholder_names(forms: Forms) -> Forms:
    """Number the placeholders instead: "{cost:2f} of {total}" becomes "{0:2f} of {1}"."""
    indices = {name: str(index) for index, name in enumerate(_list_placeholders(forms))}
    return _rename_placeholders(forms, indices)
