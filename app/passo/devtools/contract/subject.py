"""The lesson under test, with the runs and frames that the checks share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from passo.devtools.contract.client import SiteClient
from passo.i18n import LANGUAGES, Language
from passo.runs.recorder import Run
from passo.runs.renderer import Frame, RunRenderer
from passo.runs.spec import RunSpec, resolve_run_spec
from passo.sdk.lesson import AnyLesson, Preset
from passo.sdk.steps import TaggedStep

T = TypeVar("T")
LEADING_STEP_COUNT = 40
SPREAD_STEP_COUNT = 20


def sample_step_indices(steps: Sequence[TaggedStep]) -> list[int]:
    """The leading steps, evenly spaced later ones, the last, and the first of each tag and type."""
    first_indices = {(type(step), step.tag): index for index, step in reversed(list(enumerate(steps)))}
    count = len(steps)
    stride = count // SPREAD_STEP_COUNT | 1  # odd, so that alternating step types are both sampled
    leading_indices = range(min(count, LEADING_STEP_COUNT))
    return sorted({*leading_indices, *range(0, count, stride), count - 1, *first_indices.values()})


class Subject:
    """Its `iterate_*` methods keep `location` current, so that a failure can name where it happened."""

    def __init__(self, lesson: AnyLesson, record: Callable[[RunSpec], Run], client: SiteClient) -> None:
        self.lesson = lesson
        self.client = client
        self.location: dict[str, object] = {}  # such as {"preset": "fair", "step": 3}
        self._record = record
        self._specs: dict[str, RunSpec] = {}  # by preset name
        self._runs: dict[str, Run] = {}  # by `RunSpec.key`
        self._renderers: dict[tuple[str, Language], RunRenderer] = {}
        self._frames: dict[tuple[RunRenderer, int], Frame] = {}

    def iterate_values(
        self, name: str, values: Iterable[T], label: Callable[[T], object] = str
    ) -> Iterator[T]:
        """Yield `values`, with `location[name]` set to the `label` of the current one."""
        for value in values:
            self.location[name] = label(value)
            yield value
        self.location.pop(name, None)

    def iterate_specs(self, presets: Sequence[Preset] | None = None) -> Iterator[RunSpec]:
        """The spec of each of `presets`: by default, of `Lesson.presets`."""
        presets = self.lesson.presets if presets is None else presets
        for preset in self.iterate_values("preset", presets, lambda preset: repr(preset.name)):
            if preset.name not in self._specs:
                self._specs[preset.name] = resolve_run_spec(self.lesson, {"preset": preset.name})
            yield self._specs[preset.name]

    def iterate_languages(self, languages: Sequence[Language] = LANGUAGES) -> Iterator[Language]:
        return self.iterate_values("language", languages)

    def iterate_renderers(self, languages: Sequence[Language] = LANGUAGES) -> Iterator[RunRenderer]:
        """A renderer for each preset in each of `languages`."""
        for spec in self.iterate_specs():
            for language in self.iterate_languages(languages):
                yield self.get_renderer(spec, language)

    def iterate_frames(self, languages: Sequence[Language] = LANGUAGES) -> Iterator[Frame]:
        """The frames of the sampled steps of each preset, in each of `languages`."""
        for renderer in self.iterate_renderers(languages):
            for index in self.iterate_values("step", sample_step_indices(renderer.run.steps)):
                yield self.get_frame(renderer, index)

    def get_run(self, spec: RunSpec) -> Run:
        if spec.key not in self._runs:
            self._runs[spec.key] = self._record(spec)
        return self._runs[spec.key]

    def get_renderer(self, spec: RunSpec, language: Language) -> RunRenderer:
        if (spec.key, language) not in self._renderers:
            self._renderers[spec.key, language] = RunRenderer(self.get_run(spec), language)
        return self._renderers[spec.key, language]

    def get_frame(self, renderer: RunRenderer, index: int) -> Frame:
        if (renderer, index) not in self._frames:
            self._frames[renderer, index] = renderer.render_frame(index)
        return self._frames[renderer, index]
