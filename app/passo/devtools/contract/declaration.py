"""Checks of a lesson's declaration, notes and translations. They do not run the algorithm."""

import re

from passo.devtools.contract.report import ContractError
from passo.devtools.contract.subject import Subject
from passo.devtools.contract.text import format_names, require_unique
from passo.devtools.messages import PLACEHOLDER_NAME, find_untranslated_messages, read_translations
from passo.devtools.projects import is_package
from passo.devtools.slugs import SLUG_FORMAT, is_valid_slug
from passo.i18n.catalogues import TRANSLATED_LANGUAGES, get_package_catalogue_path
from passo.sdk.params import FormField

# Query parameters and form fields that Passo itself reads.
RESERVED_NAMES = frozenset(
    {"preset", "data", "step", "lang", "theme", "mode", "was", "panels", "controls", "from", "to"}
    | {"autoplay", "loop", "by", "speed", "variant", "variants", "key", "link"}
)
MIN_PRESET_COUNT = 3
MIN_NOTE_SECTION_COUNT = 3


def check_slug(subject: Subject) -> None:
    if not is_valid_slug(subject.lesson.slug):
        raise ContractError(f"a slug of {SLUG_FORMAT}", repr(subject.lesson.slug))


def check_parameter_names(subject: Subject) -> None:
    if names := RESERVED_NAMES & subject.lesson.params_type.model_fields.keys():
        raise ContractError(
            f"no parameter with a reserved name ({', '.join(sorted(RESERVED_NAMES))})", format_names(names)
        )


def check_parameter_defaults(subject: Subject) -> None:
    fields = subject.lesson.params_type.model_fields
    if names := [name for name, field in fields.items() if field.is_required()]:
        raise ContractError("a default for every parameter", f"none for {format_names(names)}")


def check_form_fields(subject: Subject) -> None:
    names = [
        name
        for name, field in subject.lesson.params_type.model_fields.items()
        if not any(isinstance(item, FormField) for item in field.metadata)
    ]
    if names:
        raise ContractError(
            "a FormField in every parameter's Annotated type", f"none for {format_names(names)}"
        )


def check_presets(subject: Subject) -> None:
    lesson = subject.lesson
    if not lesson.presets:
        raise ContractError("at least one preset", "none")
    if lesson.presets[0].values:
        raise ContractError(
            "no values in the first preset, which is the default", repr(lesson.presets[0].values)
        )
    names = [preset.name for preset in (*lesson.presets, *lesson.comparison_presets)]
    require_unique("preset names", names)
    if lesson.thumbnail_preset not in (None, *names):
        raise ContractError(f"a thumbnail_preset among {format_names(names)}", repr(lesson.thumbnail_preset))


def check_preset_count(subject: Subject) -> None:
    if len(subject.lesson.presets) < MIN_PRESET_COUNT:
        raise ContractError(f"at least {MIN_PRESET_COUNT} presets", str(len(subject.lesson.presets)))


def check_notes(subject: Subject) -> None:
    for language in subject.iterate_languages():
        path = subject.lesson.package_directory / f"notes.{language}.md"
        if not path.is_file():
            raise ContractError(f"notes in {path}", "no such file")
        section_count = len(re.findall(r"^## ", subject.lesson.read_notes(language), re.MULTILINE))
        if section_count < MIN_NOTE_SECTION_COUNT:
            raise ContractError(
                f"at least {MIN_NOTE_SECTION_COUNT} '## ' sections in {path}", str(section_count)
            )


def check_translations(subject: Subject) -> None:
    directory = subject.lesson.package_directory
    if not is_package(directory):  # it may be site-packages, whose messages are not the lesson's
        raise ContractError("the view in a package that can hold locale/", f"no __init__.py in {directory}")
    if messages := find_untranslated_messages(directory):
        raise ContractError(
            f"a translation of every message (run: passo extract-messages {directory})",
            f"none for {format_names(messages)}",
        )


def check_translation_placeholders(subject: Subject) -> None:
    for language in subject.iterate_languages(TRANSLATED_LANGUAGES):
        path = get_package_catalogue_path(language, subject.lesson.package_directory)
        for message, translation in read_translations(path).items():
            expected, actual = (
                set(PLACEHOLDER_NAME.findall("".join(forms))) for forms in (message, translation)
            )
            if actual != expected:
                raise ContractError(
                    f"the placeholders of {message[0]!r} in its translation", repr(translation[0])
                )
