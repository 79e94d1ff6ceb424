"""A lesson author's workflow, outside the checkout: create, install, check, translate and serve."""

import ast
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder
from playwright.sync_api import expect

from passo.devtools.scaffold import TEMPLATE_DIRECTORY, ScaffoldError, create_lesson_package
from scripts.harness import PASSO_EXECUTABLE, ROOT, SOURCE_ROOT, launch_chromium, start_server, wait_for_step

pytestmark = pytest.mark.slow

SLUG = "coin-walk"
MODULE_NAME = "coin_walk"


def build_environment(*plugin_directories):
    return {"PYTHONPATH": os.pathsep.join(map(str, [SOURCE_ROOT, *plugin_directories]))}


def run_passo(working_directory, *arguments, plugin_directories=()):
    environment = os.environ | build_environment(*plugin_directories)
    return subprocess.run(
        [PASSO_EXECUTABLE, *arguments], cwd=working_directory, env=environment, capture_output=True, text=True
    )


def run_module(working_directory, *arguments, env=None):
    command = [sys.executable, "-m", *arguments]
    process = subprocess.run(command, cwd=working_directory, env=env, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr


def write_override(directory, install_directory, old, new):
    """An edited copy of the installed lesson's module, which shadows it from earlier in PYTHONPATH."""
    source = (install_directory / MODULE_NAME / "__init__.py").read_text(encoding="utf-8")
    assert old in source
    (directory / MODULE_NAME).mkdir()
    (directory / MODULE_NAME / "__init__.py").write_text(source.replace(old, new), encoding="utf-8")
    return [directory, install_directory]


@pytest.fixture(scope="module")
def project_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("author")
    process = run_passo(directory, "new-lesson", SLUG)
    assert process.returncode == 0, process.stderr
    assert f"pip install -e ./{SLUG}\n  passo check-lesson {SLUG}\n" in process.stdout
    return directory / SLUG


@pytest.fixture(scope="module")
def install_directory(project_directory, tmp_path_factory):
    directory = tmp_path_factory.mktemp("installed")
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", directory]
    run_module(project_directory, "pip", "install", *options, ".")
    return directory


def test_new_lesson_is_small_and_uses_only_the_sdk(project_directory):
    (source_path,) = project_directory.rglob("*.py")
    source = source_path.read_text(encoding="utf-8")
    assert len(source.splitlines()) < 100
    imports = [
        ast.unparse(node)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert [line for line in imports if "passo" in line] == [
        "from passo import sdk",
        "from passo.sdk import _, panels",
    ]


def test_the_wheel_includes_every_template_file():
    wheel_paths = [Path(file.path) for file in WheelBuilder(str(ROOT)).recurse_included_files()]
    assert {path.name for path in wheel_paths if path.is_relative_to(TEMPLATE_DIRECTORY)} == {
        "README.md",
        "__init__.py",
        "notes.en.md",
        "notes.pt-BR.md",
        "pt_BR.po",
        "pyproject.toml",
    }


def test_new_lesson_has_no_dependency_to_download(project_directory):
    project = tomllib.loads((project_directory / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["dependencies"] == []
    assert project["entry-points"] == {"passo.lessons": {SLUG: f"{MODULE_NAME}:LESSON"}}


def test_new_lesson_passes_its_linter_and_type_checker(project_directory):
    run_module(project_directory, "ruff", "check")
    run_module(project_directory, "ruff", "format", "--check")
    environment = os.environ | {"MYPYPATH": str(SOURCE_ROOT), "PYTHONPATH": ""}
    run_module(project_directory, "mypy", "--follow-imports=silent", env=environment)


@pytest.mark.parametrize(
    ("slug", "message"),
    [
        *(
            (slug, "not a valid slug")
            for slug in ("", "Walk", "a_b", "8-queens", "a--b", "a-", "a/b", "a" * 41)
        ),
        ("pca", "already installed"),
        ("class", "is a Python keyword"),
        *((slug, "would shadow") for slug in ("random", "numpy", "passo", "pydantic-settings", "winreg")),
    ],
)
def test_new_lesson_rejects_an_unusable_slug(tmp_path, slug, message):
    with pytest.raises(ScaffoldError, match=message):
        create_lesson_package(slug, tmp_path, ["pca"])
    assert not list(tmp_path.iterdir())


def test_new_lesson_does_not_write_to_an_existing_directory(tmp_path):
    (tmp_path / SLUG).mkdir()
    process = run_passo(tmp_path, "new-lesson", SLUG)
    assert process.returncode == 1
    assert process.stderr.startswith(f"passo new-lesson: {SLUG} already exists.")
    assert not list((tmp_path / SLUG).iterdir())


def test_installed_lesson_passes_strictly(install_directory, tmp_path):
    process = run_passo(tmp_path, "check-lesson", SLUG, "--strict", plugin_directories=[install_directory])
    assert process.returncode == 0, process.stdout + process.stderr
    assert process.stdout.endswith("checks passed; errors: 0, warnings: 0.\n")


@pytest.mark.parametrize(
    ("options", "exit_code", "severity"), [([], 0, "warning"), (["--strict"], 1, "error")]
)
def test_warnings_fail_the_command_only_if_strict(install_directory, tmp_path, options, exit_code, severity):
    directories = write_override(tmp_path, install_directory, "", "")  # it has no notes and no catalogue
    process = run_passo(tmp_path, "check-lesson", SLUG, *options, plugin_directories=directories)
    assert process.returncode == exit_code, process.stdout
    assert f"{severity}: notes" in process.stdout
    assert f"{severity}: translations" in process.stdout


def test_check_lesson_shows_why_a_plugin_fails_to_import(install_directory, tmp_path):
    directories = write_override(tmp_path, install_directory, "MOVE_COUNT = 20", "MOVE_COUNT = twenty")
    process = run_passo(tmp_path, "check-lesson", SLUG, plugin_directories=directories)
    assert process.returncode == 1
    assert f"{SLUG} = {MODULE_NAME}:LESSON” failed to load" in process.stderr
    assert "MOVE_COUNT = twenty" in process.stderr


def test_check_lesson_lists_installed_lessons_for_an_unknown_slug(tmp_path):
    process = run_passo(tmp_path, "check-lesson", SLUG)
    assert process.returncode == 1
    assert " k-means, " in process.stderr
    assert f"pip install -e ./{SLUG}" in process.stderr


@pytest.mark.parametrize("argument", [SLUG, f"{SLUG}/{MODULE_NAME}"])
def test_extract_messages_lists_new_messages_and_reads_no_sibling(tmp_path, argument):
    package_directory = create_lesson_package(SLUG, tmp_path, ()) / MODULE_NAME
    for sibling_directory in (tmp_path / "other/locale", tmp_path / SLUG / "other/locale"):
        sibling_directory.mkdir(parents=True)
        (sibling_directory / "pt_BR.po").write_bytes(b"\xff\xfe invalid")
    (package_directory / "extra.py").write_text('_("A brand-new title")')
    process = run_passo(tmp_path, "extract-messages", argument)
    assert process.returncode == 0, process.stderr
    assert process.stdout.endswith("Untranslated messages: 1\n  A brand-new title\n")
    catalogue = (package_directory / "locale/pt_BR.po").read_text(encoding="utf-8")
    assert 'msgid "A brand-new title"\nmsgstr ""' in catalogue
    assert 'msgstr "Passeio aleatório"' in catalogue


def test_extract_messages_does_not_overwrite_a_malformed_catalogue(tmp_path):
    path = create_lesson_package(SLUG, tmp_path, ()) / MODULE_NAME / "locale/pt_BR.po"
    malformed = path.read_bytes().replace(b'msgstr "Passeio', b'msgsrt "Passeio')
    path.write_bytes(malformed)
    process = run_passo(tmp_path, "extract-messages", SLUG)
    assert process.returncode == 1
    assert "PoFileError" in process.stderr
    assert path.read_bytes() == malformed


def test_extract_messages_rejects_a_directory_without_a_package(tmp_path):
    process = run_passo(tmp_path, "extract-messages", ".")
    assert process.returncode == 1
    assert "neither an __init__.py nor a pyproject.toml" in process.stderr
    assert not list(tmp_path.iterdir())


def test_the_command_line_parser_imports_no_heavy_library():
    source = "import sys, passo.cli; passo.cli.create_parser(); print(*sys.modules)"
    environment = os.environ | build_environment()
    modules = subprocess.check_output([sys.executable, "-c", source], env=environment, text=True).split()
    assert "passo.config" in modules
    assert not {"fastapi", "numpy", "plotly", "uvicorn", "passo.sdk"} & set(modules)


def test_installed_lesson_is_listed_and_plays_in_both_languages(install_directory, tmp_path):
    expected_texts = {
        "en": ("More lessons", "Random walk", "so the position becomes 2.", "Three things to try"),
        "pt-BR": (
            "Mais lições",
            "Passeio aleatório",
            "a posição passa a ser 2.",
            "Três coisas para experimentar",
        ),
    }
    server = start_server(working_directory=tmp_path, env=build_environment(install_directory))
    with server as site_url, launch_chromium() as browser:
        page = browser.new_page()
        script_errors = []
        page.on("pageerror", lambda error: script_errors.append(error))
        for language, (chapter, title, sentence, notes_heading) in expected_texts.items():
            page.goto(f"{site_url}/?lang={language}")
            page.locator("[data-chapter]", has_text=chapter).get_by_role("link", name=title).click()
            wait_for_step(page, 0)
            page.fill("input[name=p]", "1")
            page.keyboard.press("Enter")
            expect(page.locator("[data-narration]")).to_contain_text(re.compile(r"probabili\w+ 1\b"))
            for step in (1, 2):
                page.click("[data-action=forward]")
                wait_for_step(page, step)
            expect(page.locator("[data-narration]")).to_contain_text(sentence)
            expect(page.get_by_role("heading", name=notes_heading)).to_be_visible()
        assert not script_errors


def test_several_workers_do_not_start_with_a_broken_plugin(install_directory, tmp_path):
    directories = write_override(tmp_path, install_directory, "import Iterator", "import Missing")
    arguments = ["serve", "--workers", "2", "--port", "0"]
    process = run_passo(tmp_path, *arguments, plugin_directories=directories)
    assert process.returncode == 1
    assert "failed to load" in process.stderr
