"""Checks of a lesson's pages. They call the application in process, so the lesson must be registered."""

from xml.etree import ElementTree

from passo.devtools.contract.report import ContractError
from passo.devtools.contract.subject import Subject

REQUESTED_STEP = 2
MIN_THUMBNAIL_MARKS = 3


def check_pages(subject: Subject) -> None:
    """The lesson page and the embed hold the requested step, and the thumbnail is well-formed."""
    slug = subject.lesson.slug
    for spec in subject.iterate_specs(subject.lesson.presets[:1]):
        index = min(REQUESTED_STEP, len(subject.get_run(spec).steps) - 1)
        for language in subject.iterate_languages():
            sentence = subject.get_frame(subject.get_renderer(spec, language), index).sentence
            for path in subject.iterate_values("page", (f"/lessons/{slug}", f"/embed/{slug}")):
                if sentence not in subject.client.get_page(path, f"lang={language}&step={index}"):
                    raise ContractError(
                        f"the sentence of step {index}, {str(sentence)!r}", "a page without it"
                    )
            _count_thumbnail_marks(subject, language)


def check_thumbnail(subject: Subject) -> None:
    for language in subject.iterate_languages():
        mark_count = _count_thumbnail_marks(subject, language)
        if mark_count < MIN_THUMBNAIL_MARKS:
            raise ContractError(
                f"at least {MIN_THUMBNAIL_MARKS} marks at thumbnail_position", str(mark_count)
            )


def _count_thumbnail_marks(subject: Subject, language: str) -> int:
    svg = subject.client.get_page(f"/thumbnails/{subject.lesson.slug}.svg", f"lang={language}")
    return len(ElementTree.fromstring(svg).findall(".//*[@data-key]"))
