"""The installed lessons. Built-in lessons and plugins register through the same entry-point group."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points

from passo.i18n import _
from passo.sdk.lesson import AnyLesson, Lesson

ENTRY_POINT_GROUP = "passo.lessons"
DEFAULT_CHAPTER_TITLE = _("More lessons")


@dataclass(frozen=True)
class Chapter:
    """A section of the catalogue. Chapters with the same English `title` are merged."""

    title: str  # untranslated
    lessons: Sequence[AnyLesson]
    keywords: str = ""  # untranslated; the catalogue's search adds them to each lesson's


class RegistryError(Exception):
    """An entry point cannot be loaded, or conflicts with another."""


class Registry:
    def __init__(self, sources: Iterable[EntryPoint]) -> None:
        """Each of `sources` names a `Lesson`, a `Chapter`, or a list of them."""
        self.lessons: dict[str, AnyLesson] = {}  # by slug
        self._chapters: dict[str, Chapter] = {}  # by title
        for entry_point in sources:
            for chapter in _load_chapters(entry_point):
                self._add_chapter(chapter, entry_point)

    @property
    def chapters(self) -> list[Chapter]:
        return list(self._chapters.values())

    def find_chapter(self, slug: str) -> Chapter:
        """The chapter of the lesson with this `slug`."""
        return next(
            chapter for chapter in self.chapters if any(lesson.slug == slug for lesson in chapter.lessons)
        )

    def _add_chapter(self, chapter: Chapter, entry_point: EntryPoint) -> None:
        for lesson in chapter.lessons:
            if lesson.slug in self.lessons:
                raise RegistryError(f"{_describe(entry_point)} repeats the slug {lesson.slug!r}.")
            self.lessons[lesson.slug] = lesson
        if existing := self._chapters.get(chapter.title):
            chapter = replace(existing, lessons=[*existing.lessons, *chapter.lessons])
        self._chapters[chapter.title] = chapter


@cache
def get_registry() -> Registry:
    """Passo's own lessons, then those of plugins by entry-point name. Raises `RegistryError`."""
    sources = entry_points(group=ENTRY_POINT_GROUP)
    return Registry(sorted(sources, key=lambda source: (source.module != "passo.catalogue", source.name)))


def _load_chapters(entry_point: EntryPoint) -> list[Chapter]:
    try:
        loaded = entry_point.load()
    except Exception as error:
        raise RegistryError(f"{_describe(entry_point)} failed to load: {error!r}") from error
    chapters = []
    for item in loaded if isinstance(loaded, list | tuple) else [loaded]:
        if isinstance(item, Lesson):
            chapters.append(Chapter(DEFAULT_CHAPTER_TITLE, [item]))
        elif isinstance(item, Chapter):
            chapters.append(item)
        else:
            message = (
                f"{_describe(entry_point)} must name a Lesson or a Chapter; it names a {type(item).__name__}."
            )
            raise RegistryError(message)
    return chapters


def _describe(entry_point: EntryPoint) -> str:
    return f"The {ENTRY_POINT_GROUP} entry point “{entry_point.name} = {entry_point.value}”"
