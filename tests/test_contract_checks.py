"""Each contract check detects its fault in an edited copy of the lesson template."""

import sys
from itertools import count

import pytest

from passo.devtools.contract import check_lesson
from passo.devtools.scaffold import create_lesson_package
from passo.sdk.registry import get_registry

SLUG_NUMBERS = count()
MOVE = "        yield Moved(t, x, change)\n"
SEED_FIELD = '    seed: Annotated[sdk.Seed, sdk.FormField(_("Seed"), is_primary=True)] = 1\n'
MOVE_NARRATION = "        change, x = current.step.change, current.step.x\n"
MOVE_SENTENCE = "self.localizer.format_message(message, **values)"
FIRST_PRESET = 'sdk.Preset("fair", _("Fair moves mostly cancel"))'
CURRENT_PATH = "self.steps[: current.index + 1]"


def add_parameter(name, annotation="int", form_options="", default=" = 0"):
    field = f'    {name}: Annotated[{annotation}, sdk.FormField(_("Seed"), {form_options})]{default}\n'
    return {SEED_FIELD: SEED_FIELD + field}


def add_lesson_option(source):
    return {"    metric=DISTANCE,\n": f"    metric=DISTANCE,\n    {source},\n"}


def add_view_method(signature, *lines):
    method = "\n        ".join([f"    def {signature}:", *lines])
    return {"    def get_code_listing": f"{method}\n\n    def get_code_listing"}


def add_tool(statement, kind="pick"):
    return add_view_method(
        "create_tools(self)",
        f"def apply(gesture): {statement}",
        f"return [sdk.Tool('nudge', 'Nudge', {kind!r}, apply, [sdk.Target((0, 0), 'a'), sdk.Target((1, 1), 'b')])]",
    )


def add_quiz(indices="[1, 2]", prompt="Where next?", value="float(self.steps[index].x)"):
    return add_view_method(
        "create_quiz(self)",
        f"return sdk.Quiz({indices}, lambda index: sdk.create_numeric_question("
        f"sdk.Markup({prompt!r}), 'x', {value}, sdk.Markup(index)))",
    )


def add_comparison(overrides):
    return add_lesson_option(f"comparison_presets=[sdk.Preset('pair', _('Seed'), {{}}, {overrides})]")


def reject_checkbox(message):
    """A checkbox whose only other value is rejected with `message`."""
    problem = (
        "class WalkProblem(sdk.Problem):\n    def validate(self):\n"
        f"        if self.params.lazy: raise sdk.InputError({message!r})\n\n\n"
    )
    return add_parameter("lazy", "bool", default=" = False") | {
        "class WalkStep": problem + "class WalkStep",
        "build_problem=sdk.Problem[WalkParams]": "build_problem=WalkProblem",
    }


def replace_file_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


@pytest.fixture
def package_directory(tmp_path):
    """A new lesson package. Its name is unique, because imports and translations are cached."""
    slug = f"walk{next(SLUG_NUMBERS)}"
    return create_lesson_package(slug, tmp_path, ()) / slug


@pytest.fixture
def check_edited_lesson(package_directory, monkeypatch):
    """Replaces text in the lesson's source, registers the lesson and returns its report."""
    name = package_directory.name

    def check(replacements, strict=False):
        for old, new in replacements.items():
            replace_file_text(package_directory / "__init__.py", old, new)
        metadata_directory = package_directory.with_name(f"{name}-1.dist-info")
        metadata_directory.mkdir()
        (metadata_directory / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
        (metadata_directory / "entry_points.txt").write_text(f"[passo.lessons]\n{name} = {name}:LESSON\n")
        monkeypatch.syspath_prepend(package_directory.parent)
        get_registry.cache_clear()
        get_registry()
        return check_lesson(sys.modules[name].LESSON, strict=strict)

    yield check
    get_registry.cache_clear()
    sys.modules.pop(name, None)


# Test ID -> (source replacements, failing check, text in its failure).
ERRORS = {
    "invalid slug": ({'slug="': 'slug="My_'}, "slug", "found:    'My_walk"),
    "reserved name": (add_parameter("speed"), "parameter-names", "found:    'speed'"),
    "no default": (add_parameter("size", default=""), "parameter-defaults", "none for 'size'"),
    "no form field": ({SEED_FIELD: "    seed: int = 1\n"}, "form-fields", "none for 'seed'"),
    "default preset with values": (
        {FIRST_PRESET: FIRST_PRESET[:-1] + ", {'p': 0.1})"},
        "presets",
        "found:    {'p': 0.1}",
    ),
    "duplicate preset": ({'"biased"': '"fair"'}, "presets", "duplicates of 'fair'"),
    "invalid preset": (
        {'{"p": 0.8}': '{"p": 8}'},
        "runs (preset 'biased')",
        "p: This must be at most 1.",
    ),
    "no steps": ({"    x = 0\n": "    return\n"}, "runs (preset 'fair')", "at least one step"),
    "step without tag": ({', tag="move"': ""}, "runs (preset 'fair')", "a Moved without one"),
    "result that is not JSON": ({"steps[-1].x": "object()"}, "result (preset 'fair')", "TypeError"),
    "unknown ending": ({'"finished"': '"done"'}, "runs (preset 'fair')", "received 'done'"),
    "narration that is a string": (
        {"sdk.Narration(self.localizer.format_message(message, **values), formula)": "'Moved.'"},
        "narration (preset 'fair', language en, step 1)",
        "WalkView.narrate_move must return a Narration",
    ),
    "unknown role": ({'role="current"': 'role="red"'}, "roles (preset 'fair', language en, step 0)", "'red'"),
    "mutated step": (
        {
            "    change: int\n": "    change: int\n    history: list\n",
            "    x = 0\n": "    x, history = 0, []\n",
            MOVE: "        history.append(x)\n        yield Moved(t, x, change, history)\n",
        },
        "step-immutability (preset 'fair', step 1)",
        "a later change to 'history' of Moved",
    ),
    "mutated array": (
        {
            "    change: int\n": "    change: int\n    weights: object\n",
            "    x = 0\n": "    x, weights = 0, rng.random(2)\n",
            MOVE: "        weights += 1\n        yield Moved(t, x, change, weights)\n",
        },
        "step-immutability (preset 'fair', step 1)",
        "a later change to 'weights' of Moved",
    ),
    "no narration": (
        {"    @sdk.narrates(Moved)\n": ""},
        "narration (preset 'fair', language en, step 1)",
        "Add a method with @narrates(Moved)",
    ),
    "raw value": (
        {"**values), formula)": "**values), sdk.Markup(None))"},
        "frames (preset 'fair', language en, step 1)",
        "found:    'None' in",
    ),
    "duplicate mark key": (
        {'"visited"': '"path"'},
        "frames (preset 'fair', language en, step 0)",
        "of 'path'",
    ),
    "unseeded result": (
        {"steps[-1].x": "next(CALLS)", "MOVE_COUNT = 20": "MOVE_COUNT = 20\nCALLS = iter(range(999))"},
        "determinism (preset 'fair')",
        "the same result for the same parameters",
    ),
    "stateful view": (
        {'"walker"': "f'walker {vars(self).setdefault(0, []).append(0) or len(vars(self)[0])}'"},
        "determinism (preset 'fair', language en, step 18)",
        "the same frame for the same parameters",
    ),
    "unknown step tag": (
        {"# [start]": "# []"},
        "step-tags (preset 'fair', language en, step 0)",
        "'start' on Started",
    ),
    "unknown iteration tag": (
        add_lesson_option("iteration_end_tags=['moved']"),
        "iteration-end-tags",
        "among 'move', 'start'\n  found:    'moved'",
    ),
    "misspelt listing variant": (
        {"# [] repeat": "# [if looped] repeat", "[simulate_walk]": "[simulate_walk], ['loped']"},
        "listing-variants",
        "names ('looped')\n  found:    'loped'",
    ),
    "value outside its menu": (
        add_parameter("coin", "str", "choices={'a': 'A'}", " = 'b'"),
        "unchanged-form (preset 'fair', language en)",
        "a value of 'coin' among its choices ['a']",
    ),
    "every choice rejected": (
        reject_checkbox("Not today."),
        "form-choices",
        "rejected, first with 'Not today.'",
    ),
    "choice rejected without a reason": (
        reject_checkbox(""),
        "form-choices (preset 'fair', form {'lazy': 'true'})",
        "rejected with a specific reason",
    ),
    "every gesture rejected": (
        add_tool("raise sdk.InputError('Not there.')"),
        "tools",
        "the tool 'nudge' to accept at least one input",
    ),
    "generic rejection": (
        add_tool("raise sdk.InputError('There is no such setting.')"),
        "tools (preset 'fair', language pt-BR, tool 'nudge')",
        "found:    'There is no such setting.'",
    ),
    "tool sets an unknown parameter": (
        add_tool("return {'q': 1}"),
        "tools (preset 'fair', language pt-BR, tool 'nudge')",
        "There is no such setting.",
    ),
    "decision outside the run": (
        add_quiz(indices="[21]"),
        "quiz (preset 'fair', language en)",
        "from 0 to 20\n  found:    21",
    ),
    "no answerable question": (add_quiz(value="float('nan')"), "quiz", "none in any preset"),
    "unfilled prompt": (add_quiz(prompt="After {t}?"), "quiz (preset 'fair', language en, step 1)", "'{' in"),
    "constant variants": (
        add_lesson_option("create_variant=lambda problem, rng: {}"),
        "variants (preset 'fair')",
        "variants that differ",
    ),
    "invalid variant": (
        add_lesson_option("create_variant=lambda problem, rng: {'seed': -1}"),
        "variants (preset 'fair', variant 1)",
        "seed: This must be at least 0.",
    ),
    "unseeded variants": (
        add_lesson_option(
            "create_variant=lambda problem, rng, seeds=iter(range(999)): {'seed': next(seeds)}"
        ),
        "variants (preset 'fair', variant 1)",
        "use only the rng argument",
    ),
    "comparison of equal runs": (add_comparison("{'p': 0.5}"), "comparisons (preset 'pair')", "{'p': 0.5}"),
    "comparison without a metric": (
        add_comparison("{'p': 0.9}") | {"    metric=DISTANCE,\n    comp": "    comp"},
        "comparisons (preset 'pair', language en)",
        "requires Lesson.metric",
    ),
    "thumbnail outside the run": (
        add_lesson_option("thumbnail_position=60"),
        "pages (preset 'fair', language en)",
        "IndexError",
    ),
}
WARNINGS = {
    "two presets": (
        {f"{FIRST_PRESET},\n        sdk.Preset(": f"{FIRST_PRESET},\n        # "},
        "preset-count",
        "2",
    ),
    "untranslated message": ({'_("Random walk")': '_("Drunkard")'}, "translations", "none for 'Drunkard'"),
    "unreached tag": ({"# [] repeat": "# [loop] repeat"}, "pseudocode-coverage", "none for 'loop'"),
    "no primary field": (
        {"is_primary=True, ": "", ", is_primary=True": ""},
        "primary-fields (preset 'fair')",
        "found:    0",
    ),
    "short sentence": (
        {MOVE_SENTENCE: "sdk.Markup('Moved')"},
        "sentence-style (preset 'fair', language en, step 1)",
        "5 characters: 'Moved'",
    ),
    "decimal point": (
        {"p=self.params.p": "p=str(self.params.p)"},
        "decimal-marks (preset 'fair', language pt-BR, step 0)",
        "probabilidade 0.5",
    ),
    "constant picture": (
        {CURRENT_PATH: "self.steps", ", side=distance_plot": ""},
        "picture-changes (preset 'fair', language en, step 1)",
        "the same panels as at step 0",
    ),
    "reference cycle": (
        {"        distance_plot = ": "        self.draw = self.render_path\n        distance_plot = "},
        "reference-cycles (preset 'fair')",
        "'WalkView'",
    ),
    "variant without a question": (
        add_quiz(indices="[1] if self.params.seed == 1 else []")
        | add_lesson_option("create_variant=sdk.create_seed_variant"),
        "variant-questions (preset 'fair', variant 1)",
        "a question in every variant",
    ),
    "sparse thumbnail": (
        {'yield panels.Points("visited"': '# ("visited"'},
        "thumbnail (language en)",
        "at least 3",
    ),
}


@pytest.mark.parametrize(
    ("severity", "replacements", "heading", "detail"),
    [pytest.param("error", *case, id=name) for name, case in ERRORS.items()]
    + [pytest.param("warning", *case, id=name) for name, case in WARNINGS.items()],
)
def test_a_fault_fails_only_its_check(check_edited_lesson, severity, replacements, heading, detail):
    report = check_edited_lesson(replacements)
    assert len(report.failures) == 1, report.format_text()
    text = report.failures[0].format_text()
    assert text.splitlines()[0] == f"{severity}: {heading}"
    assert detail in text


def test_valid_optional_features_pass(check_edited_lesson):
    tool_source = "return {'p': gesture.number}"  # rejects the first text, "2,5", and accepts the second
    replacements = add_tool(tool_source, "value") | add_comparison("{'p': 0.9}")
    replacements["    view_type="] = "    create_variant=sdk.create_seed_variant,\n    view_type="
    replacements["def get_code_listing"] = add_quiz()["    def get_code_listing"].lstrip()
    report = check_edited_lesson(replacements, strict=True)
    assert (report.failures, report.blocked_checks) == ([], [])


def test_an_exception_is_reported_once_with_the_lessons_traceback(check_edited_lesson, package_directory):
    faulty_line = "self.localizer.format_percent('text' if current.index == 7 else 0)"
    report = check_edited_lesson({MOVE_NARRATION: f"{MOVE_NARRATION}        {faulty_line}\n"})
    (failure,) = report.failures
    assert failure.location == "preset 'fair', language en, step 7"
    assert failure.actual.startswith("TypeError: ")
    assert failure.traceback.startswith(f'  File "{package_directory / "__init__.py"}", line ')
    assert faulty_line in failure.traceback
    assert "runner.py" not in failure.traceback
    assert "frames" in report.blocked_checks


def test_independent_faults_are_all_reported(check_edited_lesson):
    report = check_edited_lesson(
        ERRORS["reserved name"][0] | ERRORS["unknown iteration tag"][0] | WARNINGS["short sentence"][0]
    )
    assert [failure.check_name for failure in report.failures] == [
        "parameter-names",
        "iteration-end-tags",
        "sentence-style",
    ]
    assert report.format_text().endswith("errors: 2, warnings: 1.")


def test_a_failed_prerequisite_blocks_later_stages(check_edited_lesson):
    report = check_edited_lesson({MOVE: "        raise KeyError('lost')\n" + MOVE})
    assert [(failure.check_name, failure.actual) for failure in report.failures] == [
        ("runs", "KeyError: 'lost'")
    ]
    assert "narration" in report.blocked_checks
    assert "narration" not in report.passed_checks


@pytest.mark.parametrize(("strict", "severity"), [(False, "warning"), (True, "error")])
def test_missing_notes_are_an_error_only_if_strict(check_edited_lesson, package_directory, strict, severity):
    (package_directory / "notes.pt-BR.md").unlink()
    (failure,) = check_edited_lesson({}, strict).failures
    assert (failure.check_name, failure.severity, failure.location) == ("notes", severity, "language pt-BR")


def test_notes_need_three_sections(check_edited_lesson, package_directory):
    replace_file_text(package_directory / "notes.en.md", "## Conventions", "")
    (failure,) = check_edited_lesson({}).failures
    assert (failure.check_name, failure.actual) == ("notes", "2")


def test_a_translation_must_keep_its_placeholders(check_edited_lesson, package_directory):
    replace_file_text(package_directory / "locale/pt_BR.po", "passa a ser {x}", "muda")
    (failure,) = check_edited_lesson({}).errors
    assert failure.check_name == "translation-placeholders"
    assert "a posição muda" in failure.actual
