from string import Formatter

import pytest

from passo.devtools.messages import (
    CATALOGUE_HEADER,
    create_builtin_domains,
    create_package_domain,
    find_untranslated_messages,
    read_translations,
    update_catalogues,
    update_domains,
)
from passo.i18n import get_localizer
from passo.i18n.catalogues import SHARED_DOMAINS, TRANSLATED_LANGUAGES, read_catalogue
from passo.paths import PACKAGE_DIRECTORY

DOMAINS = create_builtin_domains()
ROW_PLURAL_ENTRY = 'msgid "{n} row"\nmsgid_plural "{n} rows"\nmsgstr[0] "{n} linha"\nmsgstr[1] "{n} linhas"\n'


def find_placeholders(message):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(message) if name}


def create_package(directory, source="", po_entries=None):
    (directory / "locale").mkdir(parents=True)
    (directory / "__init__.py").write_text(source, encoding="utf-8")
    if po_entries is not None:
        (directory / "locale/pt_BR.po").write_text(CATALOGUE_HEADER + po_entries, encoding="utf-8")
    return directory


def format_entry(message, translation):
    return f'msgid "{message}"\nmsgstr "{translation}"\n\n'


def read_package_translations(directory):
    return read_translations(directory / "locale/pt_BR.po")


@pytest.mark.parametrize("language", TRANSLATED_LANGUAGES)
@pytest.mark.parametrize("name", DOMAINS)
def test_catalogue_matches_the_source(language, name):
    path = DOMAINS[name].get_catalogue_path(language)
    translations = read_translations(path)
    assert list(translations) == DOMAINS[name].messages, "Run scripts/translations"
    assert len(read_catalogue(path)) == len(translations), "Run scripts/translations"
    for message, translation in translations.items():
        for english, translated in zip(message, translation, strict=True):
            assert find_placeholders(translated) == find_placeholders(english), english


def test_every_catalogue_belongs_to_a_domain():
    assert set(PACKAGE_DIRECTORY.rglob("*.po")) == {
        domain.get_catalogue_path(language)
        for domain in DOMAINS.values()
        for language in TRANSLATED_LANGUAGES
    }


@pytest.mark.parametrize("language", TRANSLATED_LANGUAGES)
def test_a_shared_message_has_the_same_translation_in_every_catalogue(language):
    """Otherwise one catalogue would override another's translation, since they are chained."""
    catalogues = {name: read_translations(DOMAINS[name].get_catalogue_path(language)) for name in DOMAINS}
    for shared_name in SHARED_DOMAINS:
        for name, translations in catalogues.items():
            for message in translations.keys() & catalogues[shared_name].keys():
                assert translations[message] == catalogues[shared_name][message], (name, shared_name)


def test_lookup_uses_the_package_then_the_shared_catalogues_and_no_other_package(tmp_path):
    first = create_package(tmp_path / "first", po_entries=format_entry("Close", "Perto"))
    second = create_package(tmp_path / "second", po_entries=format_entry("Kettle", "Chaleira"))
    assert get_localizer("pt-BR", first).translate("Close") == "Perto"
    assert get_localizer("pt-BR", second).translate("Close") == "Fechar"
    assert get_localizer("pt-BR", second).translate("Kettle") == "Chaleira"
    assert get_localizer("pt-BR", first).translate("Kettle") == "Kettle"
    assert get_localizer("pt-BR").translate("Kettle") == "Kettle"
    assert get_localizer("en", second).translate("Kettle") == "Kettle"


def test_a_package_without_a_catalogue_has_the_shared_translations(tmp_path):
    localizer = get_localizer("pt-BR", tmp_path)
    assert localizer.translate("Close") == "Fechar"
    assert localizer.format_plural("{n} kettle", "{n} kettles", 2) == "2 kettles"


def test_the_empty_string_translates_to_itself():
    assert get_localizer("pt-BR").translate("") == ""


@pytest.mark.parametrize(("count", "expected"), [(0, "0 linhas"), (1, "1 linha"), (2, "2 linhas")])
def test_only_a_count_of_one_is_singular(tmp_path, count, expected):
    localizer = get_localizer("pt-BR", create_package(tmp_path, po_entries=ROW_PLURAL_ENTRY))
    assert localizer.format_plural("{n} row", "{n} rows", count) == expected


def test_extraction_covers_calls_pseudocode_and_templates_in_msgid_order(tmp_path):
    source = (
        '_("zq5")\nlocalizer.format_message("zq4 {x}", x="not a message")\nlocalizer.format_text("zq3")\n'
        'localizer.format_plural("zq2", "zq2s", n)\n# [update] zq1\nlocalizer.format_formula("a = b")\n'
    )
    package = create_package(tmp_path / "lesson", source)
    (package / "panel.html").write_text('{{ localizer.format_message("zq0") }} {{ _("zq6") }}')
    expected = ["zq0", "zq1", "zq2", "zq3", "zq4 {x}", "zq5", "zq6"]
    assert find_untranslated_messages(package) == expected
    assert not (package / "locale/pt_BR.po").exists()
    assert update_catalogues(package) == expected
    msgids = [entry.id for entry in read_catalogue(package / "locale/pt_BR.po") if entry.id]
    assert msgids == ["zq0", "zq1", ("zq2", "zq2s"), "zq3", "zq4 {x}", "zq5", "zq6"]


def test_update_keeps_translations_and_removes_unused_messages(tmp_path):
    entries = format_entry("Kettle", "Chaleira") + format_entry("Spoon", "Colher")
    package = create_package(tmp_path / "lesson", '_("Kettle")', entries)
    assert update_catalogues(package) == find_untranslated_messages(package) == []
    assert read_package_translations(package) == {("Kettle",): ("Chaleira",)}


def test_update_renames_placeholders_in_the_translation(tmp_path):
    source = '_("{b:2f} over {a}")\nformat_plural("{count} row", "{count} rows", 2)'
    entries = format_entry("{a:2f} over {most}", "{most} sob {a:2f}") + ROW_PLURAL_ENTRY
    package = create_package(tmp_path / "lesson", source, entries)
    assert update_catalogues(package) == []
    assert read_package_translations(package) == {
        ("{b:2f} over {a}",): ("{a} sob {b:2f}",),
        ("{count} row", "{count} rows"): ("{count} linha", "{count} linhas"),
    }


@pytest.mark.parametrize("message", ["{a} under {b}", "{a:2f} over {b}", "{a} over {a}"])
def test_update_does_not_reuse_the_translation_of_a_changed_message(tmp_path, message):
    entries = format_entry("{a} over {b}", "{a} sobre {b}")
    assert update_catalogues(create_package(tmp_path / "lesson", f'_("{message}")', entries)) == [message]


def test_update_copies_translations_from_shared_catalogues_and_sibling_packages(tmp_path):
    create_package(tmp_path / "sibling", po_entries=format_entry("Kettle", "Chaleira"))
    package = create_package(tmp_path / "lesson", '_("Kettle")\n_("Close")')
    assert update_catalogues(package) == ["Kettle"]
    assert update_domains([create_package_domain(package)], tmp_path) == []
    assert read_package_translations(package) == {("Close",): ("Fechar",), ("Kettle",): ("Chaleira",)}


def test_a_message_keeps_its_translation_when_it_moves_between_updated_domains(tmp_path):
    origin = create_package(
        tmp_path / "origin", po_entries=format_entry("{most} kettles", "{most} chaleiras")
    )
    destination = create_package(tmp_path / "destination", '_("{max_count} kettles")')
    assert update_domains([create_package_domain(origin), create_package_domain(destination)], tmp_path) == []
    assert read_package_translations(origin) == {}
    assert read_package_translations(destination) == {("{max_count} kettles",): ("{max_count} chaleiras",)}
