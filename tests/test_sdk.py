"""The SDK's own logic, on a minimal lesson."""

import math
import re
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

from passo import sdk
from passo.catalogue import LESSONS
from passo.i18n import get_localizer
from passo.sdk import panels, points
from passo.sdk.handlers import HandlerTable
from passo.sdk.listing import PseudocodeLine
from passo.sdk.points import PointForm
from tests.helpers import to_plain_text


class ValueStep(sdk.Step):
    value: float


class Started(ValueStep, tag="start"):
    pass


class Halved(ValueStep, tag="halve"):
    pass


class Converged(Halved, tag="converged"):
    pass


def halve_repeatedly(value):
    # [start] begin
    yield Started(value)

    # [] repeat
    while value > 0.25:
        # [halve if exact] halve the value
        # [halve if rounded|truncated] halve and round the value
        value /= 2
        yield Halved(value)

    yield Converged(value)


class HalvingView(sdk.View):
    def create_layout(self):
        return sdk.Layout(main=sdk.MetricPlot(self.context, VALUE, "step"))

    def get_code_listing(self):
        return sdk.CodeListing([halve_repeatedly])


class BaseNarrator:
    @sdk.narrates(Started)
    def narrate_start(self, current):
        return "start"

    @sdk.narrates(Halved)
    def narrate_halving(self, current):
        return f"halve {current.index}"


STEPS = list(halve_repeatedly(1))  # Started(1), Halved(0.5), Halved(0.25), Converged(0.25)
VALUE = sdk.Metric("Close", lambda problem, current: current.step.value)  # a title that Passo translates
LESSON = sdk.Lesson(
    slug="halving",
    title="Halving",
    summary="Halve a value.",
    params_type=sdk.Params,
    presets=[sdk.Preset("one", "One")],
    build_problem=sdk.Problem,
    generate_steps=lambda problem: halve_repeatedly(1),
    view_type=HalvingView,
)


def create_context(language="en", metric=None):
    return sdk.ViewContext(LESSON.create_problem({}), STEPS, get_localizer(language), metric)


def narrate_steps(*narrators):
    handlers, context = HandlerTable("narrates", str, narrators), create_context()
    return [handlers.dispatch(context.get_step_context(index)) for index in range(len(STEPS))]


def test_a_step_is_immutable_and_inherits_its_fields():
    step = Converged(0.25)
    assert (step.tag, step.value) == ("converged", 0.25)
    with pytest.raises(FrozenInstanceError):
        step.value = 1


def test_a_step_without_a_handler_uses_that_of_its_base_class():
    assert narrate_steps(BaseNarrator()) == ["start", "halve 1", "halve 2", "halve 3"]


def test_the_most_specific_step_type_wins_in_any_narrator_order():
    class EndNarrator:
        @sdk.narrates(Converged)
        def narrate_end(self, current):
            return "end"

    expected = ["start", "halve 1", "halve 2", "end"]
    assert narrate_steps(EndNarrator(), BaseNarrator()) == expected
    assert narrate_steps(BaseNarrator(), EndNarrator()) == expected


def test_a_later_narrator_overrides_an_earlier_one():
    class OtherNarrator:
        @sdk.narrates(Started, Converged)
        def narrate_either_end(self, current):
            return "other"

    assert narrate_steps(BaseNarrator(), OtherNarrator()) == ["other", "halve 1", "halve 2", "other"]
    assert narrate_steps(OtherNarrator(), BaseNarrator())[0] == "start"


def test_a_narrator_subclass_overrides_by_method_name_or_by_step_type():
    class DerivedNarrator(BaseNarrator):
        def narrate_start(self, current):
            return "by name"

        @sdk.narrates(Halved)
        def narrate_differently(self, current):
            return "by type"

    assert narrate_steps(DerivedNarrator())[:2] == ["by name", "by type"]


def test_a_missing_handler_names_the_step_type():
    with pytest.raises(LookupError, match=r"Step 0 has no handler.*@narrates\(Started\)"):
        narrate_steps(object())


@pytest.mark.parametrize("arguments", [(), ("start",), (narrate_steps,)])
def test_narrates_requires_step_classes(arguments):
    with pytest.raises(TypeError, match="requires step classes"):
        sdk.narrates(*arguments)


def test_metric_plot_has_the_whole_curve_and_a_cursor_at_the_current_step():
    context = create_context("pt-BR")
    plot = sdk.MetricPlot(context, VALUE, "passo")
    assert (plot.panel.title, plot.panel.x.title) == ("Fechar", "passo")
    np.testing.assert_array_equal(
        plot.panel.history_marks[0].points, [(0, 1), (1, 0.5), (2, 0.25), (3, 0.25)]
    )
    state = plot.render(context.get_step_context(1))
    assert [mark.position for mark in state.marks] == [(1, 0.5)]
    assert state.focus[0] == 1


def test_metric_plot_uses_the_given_steps_and_iteration_numbers():
    metric = replace(VALUE, get_iteration=lambda current: 10 * current.index)
    plot = sdk.MetricPlot(create_context(), metric, "epoch", step_indices=[0, 2])
    np.testing.assert_array_equal(plot.panel.history_marks[0].points, [(0, 1), (20, 0.25)])


def test_metric_plot_has_no_cursor_where_the_metric_is_undefined():
    context = create_context()
    metric = sdk.Metric("Value", lambda problem, current: current.index or math.nan)
    assert not sdk.MetricPlot(context, metric, "step").render(context.get_step_context(0)).marks


def test_the_default_comparison_reports_the_final_value_of_the_metric():
    spec = HalvingView(create_context("pt-BR", VALUE)).create_comparison_spec()
    assert (spec.metric, spec.summary, spec.slot) == (VALUE, {"Fechar": "0,25"}, "main")


def test_the_default_comparison_requires_a_metric():
    with pytest.raises(NotImplementedError, match=r"requires Lesson\.metric"):
        HalvingView(create_context()).create_comparison_spec()


def test_a_lesson_has_a_quiz_only_if_its_selected_view_creates_one():
    class QuizView(HalvingView):
        def create_quiz(self):
            return sdk.Quiz([], lambda index: None)

    problem = LESSON.create_problem({})
    assert not LESSON.has_quiz(problem)
    assert replace(LESSON, view_type=lambda problem: QuizView).has_quiz(problem)


class AskingView(HalvingView):
    @sdk.asks(Halved)
    def ask_value(self, current):
        return sdk.create_numeric_question(sdk.Markup("Next?"), "value", current.step.value, sdk.Markup())


def test_asks_methods_make_a_quiz_of_their_step_types():
    assert replace(LESSON, view_type=AskingView).has_quiz(LESSON.create_problem({}))
    quiz = AskingView(create_context()).create_quiz()
    assert quiz.decision_indices == [1, 2, 3]
    assert quiz.create_question(2).numeric_answers[0].value == 0.25


def test_collect_questions_accepts_explicit_decisions_and_names_a_missing_handler():
    quiz = sdk.collect_questions(AskingView(create_context()), [0])
    assert quiz.decision_indices == [0]
    with pytest.raises(LookupError, match=r"@asks\(Started\)"):
        quiz.create_question(0)


def test_an_asks_method_does_not_narrate():
    assert HandlerTable("narrates", sdk.Narration, [AskingView(create_context())]).step_types == ()


def test_get_cached_computes_once_for_each_context():
    calls = []

    def count_steps(problem, steps):
        calls.append(problem)
        return len(steps)

    context = create_context()
    derived_context = replace(context, steps=STEPS[:1])
    assert [context.get_cached(count_steps), context.get_cached(count_steps)] == [4, 4]
    assert calls == [context.problem]
    assert derived_context.get_cached(count_steps) == 1


def test_the_default_form_follows_the_problem_class_unless_form_type_is_set():
    class CustomForm(sdk.Form):
        pass

    point_problem = LESSONS["pca"].create_problem({})
    assert type(LESSON.create_form(LESSON.create_problem({}))) is sdk.Form
    assert type(LESSON.create_form(point_problem)) is PointForm
    assert type(replace(LESSON, form_type=CustomForm).create_form(point_problem)) is CustomForm


def test_find_latest_and_has_step_type_consider_the_current_step():
    current = create_context().get_step_context(3)
    assert current.find_latest(Halved) is STEPS[3]
    assert current.find_latest(Started) is STEPS[0]
    assert sdk.has_step_type(current, Halved)
    assert not sdk.has_step_type(current, Started)


def test_step_searches_include_subclasses():
    assert sdk.find_steps(STEPS, Halved) == STEPS[1:]
    assert sdk.find_step_indices(STEPS, Started, Converged) == [0, 3]
    assert sdk.find_last_step(STEPS, Halved) is STEPS[3]


def test_backward_searches_exclude_their_starting_index():
    assert sdk.find_last_step(STEPS, Halved, before=3) is STEPS[2]
    assert create_context().get_step_context(2).find_previous(Halved) is STEPS[1]
    with pytest.raises(LookupError, match="No step before index 0 has the type Started"):
        create_context().get_step_context(0).find_previous(Started)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 1, 2, 3]),
        ({"iteration_end_tags": ["halve"]}, [0, 1, 2, 3]),
        ({"iteration_end_tags": ["start", "converged"]}, [0, 3]),
        ({"is_iteration_end": sdk.is_last_of_tag}, [0, 2, 3]),
        ({"is_iteration_end": sdk.is_last_of_tag, "iteration_end_tags": ["halve"]}, [0, 2, 3]),
    ],
)
def test_iteration_ends_include_the_first_and_the_last_step(options, expected):
    lesson = replace(LESSON, **options)
    assert lesson.find_iteration_ends(STEPS) == expected
    assert lesson.find_iteration_ends(STEPS[:1]) == [0]


@pytest.mark.parametrize(("step_count", "expected"), [(4, "converged"), (3, "finished")])
def test_the_default_result_takes_its_termination_reason_from_the_last_tag(step_count, expected):
    assert LESSON.build_result(LESSON.create_problem({}), STEPS[:step_count]) == sdk.RunResult(expected, {})


def test_pseudocode_has_the_lines_of_the_selected_variant():
    assert sdk.CodeListing([halve_repeatedly], variants=["truncated"]).extract_pseudocode() == [
        PseudocodeLine("start", 0, "begin"),
        PseudocodeLine("", 0, "repeat"),
        PseudocodeLine("halve", 1, "halve and round the value"),
    ]


def test_python_listing_starts_with_one_glossary_for_each_module():
    lines = sdk.CodeListing([halve_repeatedly, create_context]).highlight_python()
    texts = [to_plain_text(line.html) for line in lines]
    assert texts[:3] == [f'"""{__doc__}"""', "", "def halve_repeatedly(value):"]
    assert texts.count(texts[0]) == 1


def test_python_listing_tags_statements_up_to_a_blank_line():
    lines = sdk.CodeListing([halve_repeatedly]).highlight_python()
    assert [(line.tag, to_plain_text(line.html)) for line in lines if line.tag] == [
        ("start", "yield Started(value)"),
        ("halve", "value /= 2"),
        ("halve", "yield Halved(value)"),
    ]


def test_a_panel_rejects_another_panels_mark():
    diagram = panels.Diagram(title="Graph", width=100, height=100)
    with pytest.raises(TypeError, match="instances of DiagramMark; received a Marker"):
        diagram.render_marks(panels.PanelState([panels.Marker("point", (0, 0))]))


def test_the_last_table_alignment_applies_to_further_columns():
    markup = panels.Table(title="Costs", align="lr").render_mark(panels.Row("row", ("a", "1", "2")))
    assert re.findall(r'<td class="(\w)"', markup) == ["l", "r", "r"]
    with pytest.raises(ValueError, match="received 'center'"):
        panels.Table(title="Costs", align="center")


def test_a_circle_has_its_radius():
    outline = panels.create_circle((1, 2), 3)
    assert [math.dist(point, (1, 2)) for point in outline] == pytest.approx([3] * len(outline))


@pytest.mark.parametrize(
    ("data_import", "message"),
    [
        (points.create_point_import, "must be a DataImport"),
        (points.create_point_import(), "to extend RowParams"),
    ],
)
def test_a_lesson_rejects_an_unusable_data_import(data_import, message):
    with pytest.raises(TypeError, match=message):
        replace(LESSONS["bias-variance"], data_import=data_import)


def test_a_missing_point_source_is_named():
    with pytest.raises(LookupError, match=r"PointProblem\.sources has no entry for the data set 'absent'"):
        points.PointProblem(points.PointParams(shape="absent")).validate()
