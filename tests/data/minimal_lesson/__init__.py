"""A plugin lesson with no optional feature, and a copy of it that has only a quiz."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field

from passo import sdk
from passo.sdk import _
from passo.sdk.panels import Row, Table, create_header_row


class CountingParams(sdk.Params):
    stop: Annotated[int, Field(ge=1, le=20), sdk.FormField(_("Stop"), is_primary=True)] = 4


class Counted(sdk.Step, tag="count"):
    value: int


def count_up(problem):
    # [count] Count to the stop
    for value in range(1, problem.params.stop + 1):
        yield Counted(value)


class CountingView(sdk.View):
    def create_layout(self):
        return sdk.Layout(main=sdk.PanelComponent(Table(title="Counts", align="lr"), self.render_rows))

    def render_rows(self, current):
        yield create_header_row("n < 21", "square")
        for value in range(1, current.step.value + 1):
            yield Row(str(value), (str(value), str(value**2)))

    def get_code_listing(self):
        return sdk.CodeListing([count_up])

    @sdk.narrates(Counted)
    def narrate_count(self, current):
        return sdk.Narration(self.localizer.format_message("Count {n}.", n=current.step.value))


class CountingQuizView(CountingView):
    def create_quiz(self):
        return sdk.Quiz(range(1, len(self.steps)), self.create_question)

    def create_question(self, index):
        prompt = self.localizer.format_message("What follows {n}?", n=index)
        return sdk.create_numeric_question(prompt, "n", self.steps[index].value, sdk.Markup())


LESSON = sdk.Lesson(
    slug="counting",
    title=_("Counting"),
    summary=_("Count from one."),
    params_type=CountingParams,
    presets=[sdk.Preset("four", _("To four"))],
    build_problem=sdk.Problem,
    generate_steps=count_up,
    view_type=CountingView,
)
QUIZ_LESSON = replace(LESSON, slug="counting-quiz", view_type=CountingQuizView)
CHAPTER = sdk.Chapter(_("Arithmetic"), [LESSON, QUIZ_LESSON], keywords=_("whole numbers"))
