import sys
from dataclasses import replace
from importlib.metadata import EntryPoint
from types import ModuleType

import pytest

from passo.catalogue import CHAPTERS, LESSONS
from passo.sdk import Chapter, registry
from passo.sdk.registry import ENTRY_POINT_GROUP, Registry, RegistryError


def create_lesson(slug):
    return replace(LESSONS["pca"], slug=slug)


def list_chapters(lesson_registry):
    return [
        (chapter.title, [lesson.slug for lesson in chapter.lessons]) for chapter in lesson_registry.chapters
    ]


@pytest.fixture
def create_entry_point(monkeypatch):
    """Returns an entry point called `name` that loads `value`."""
    module = ModuleType("example_plugin")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    def create(name, value):
        setattr(module, name, value)
        return EntryPoint(name, f"{module.__name__}:{name}", ENTRY_POINT_GROUP)

    return create


def test_built_in_lessons_precede_plugins_sorted_by_name(create_entry_point, monkeypatch):
    sources = [
        create_entry_point("zebra", create_lesson("first-slug")),
        EntryPoint("passo", "passo.catalogue:CHAPTERS", ENTRY_POINT_GROUP),
        create_entry_point("ant", create_lesson("second-slug")),
    ]
    monkeypatch.setattr(registry, "entry_points", lambda group: sources)
    loaded = registry.get_registry.__wrapped__()
    assert list(loaded.lessons) == [*LESSONS, "second-slug", "first-slug"]
    assert [chapter.title for chapter in loaded.chapters] == [
        *(chapter.title for chapter in CHAPTERS),
        "More lessons",
    ]


def test_an_entry_point_can_name_a_lesson_a_chapter_or_a_list(create_entry_point):
    sources = [
        create_entry_point("lesson", create_lesson("a")),
        create_entry_point("chapter", Chapter("Games", [create_lesson("b")])),
        create_entry_point("both", [Chapter("Logic", [create_lesson("c")]), create_lesson("d")]),
    ]
    assert list_chapters(Registry(sources)) == [
        ("More lessons", ["a", "d"]),
        ("Games", ["b"]),
        ("Logic", ["c"]),
    ]


def test_chapters_with_one_title_merge_without_changing_the_original(create_entry_point):
    original = Chapter("Games", [create_lesson("a")], keywords="play")
    sources = [
        create_entry_point("first", [original, Chapter("Logic", [create_lesson("b")])]),
        create_entry_point("second", Chapter("Games", [create_lesson("c")])),
    ]
    merged = Registry(sources)
    assert list_chapters(merged) == [("Games", ["a", "c"]), ("Logic", ["b"])]
    assert merged.find_chapter("c").keywords == "play"
    assert len(original.lessons) == 1


def test_a_duplicate_slug_names_the_later_entry_point(create_entry_point):
    sources = [create_entry_point(name, create_lesson("a")) for name in ("first", "second")]
    with pytest.raises(RegistryError, match="“second = example_plugin:second” repeats the slug 'a'"):
        Registry(sources)


def test_an_entry_point_of_another_type_is_rejected(create_entry_point):
    with pytest.raises(RegistryError, match="must name a Lesson or a Chapter; it names a dict"):
        Registry([create_entry_point("settings", {})])


@pytest.mark.parametrize(
    ("reference", "cause_type"),
    [("no_such_plugin:LESSON", ModuleNotFoundError), ("passo.catalogue:NO_SUCH_LESSON", AttributeError)],
)
def test_an_entry_point_that_fails_to_load_keeps_its_cause(reference, cause_type):
    with pytest.raises(RegistryError, match=f"“broken = {reference}” failed to load") as raised:
        Registry([EntryPoint("broken", reference, ENTRY_POINT_GROUP)])
    assert isinstance(raised.value.__cause__, cause_type)
