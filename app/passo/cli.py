"""The `passo` command.

Each subcommand imports its own dependencies, so that `--help` is fast and `serve` can configure numpy before
it loads.
"""

import argparse
import os
import shlex
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from passo.config import Config

if TYPE_CHECKING:
    from passo.sdk.registry import Registry

SERVE_OPTIONS = ("host", "port", "workers", "root_path")  # the fields of `Config` that have a flag
EXPORT_FORMATS = ("html", "csv", "json")


class CommandError(Exception):
    """A subcommand failed. Its message is printed, and the exit code is 1."""


class UsageError(Exception):
    """The arguments are invalid. Its message is printed after the usage, and the exit code is 2."""


def main() -> None:
    parser = create_parser()
    arguments = parser.parse_args()
    try:
        arguments.run_command(arguments)
    except UsageError as error:
        parser.error(str(error))
    except CommandError as error:
        parser.exit(1, f"passo {arguments.command}: {error}\n")


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="passo", description="Step through the algorithms of an AI course.")
    commands = parser.add_subparsers(dest="command", required=True)

    command = commands.add_parser("serve", help="start the site")
    command.set_defaults(run_command=serve_site)
    for name in SERVE_OPTIONS:
        field = Config.model_fields[name]
        default_text = "" if field.default is None else f"; default {field.default!r}"
        help_text = f"{field.description} (PASSO_{name.upper()}{default_text})"
        command.add_argument(f"--{name.replace('_', '-')}", help=help_text)

    command = commands.add_parser("export", help="save a link's run as a file, with no server")
    command.set_defaults(run_command=export_run)
    command.add_argument("link", help="a lesson's URL, or its last part, such as 'search?strategy=bfs'")
    command.add_argument("-o", "--output", type=Path, help="the output file; by default SLUG.FORMAT")
    command.add_argument("--format", choices=EXPORT_FORMATS, help="by default the file's extension, or html")

    command = commands.add_parser("new-lesson", help="create an installable package with a small lesson")
    command.set_defaults(run_command=create_lesson)
    command.add_argument("slug", help="the lesson's name in URLs and its directory, such as random-walk")

    command = commands.add_parser("check-lesson", help="run the contract checks on an installed lesson")
    command.set_defaults(run_command=check_installed_lesson)
    command.add_argument("slug", help="the lesson's name in URLs")
    command.add_argument("--strict", action="store_true", help="treat style warnings as errors")

    command = commands.add_parser("extract-messages", help="update a lesson's translation catalogue")
    command.set_defaults(run_command=extract_messages)
    command.add_argument("directory", type=Path, help="the lesson's package, or the project that holds it")
    return parser


def serve_site(arguments: argparse.Namespace) -> None:
    for name in SERVE_OPTIONS:
        if value := getattr(arguments, name):
            os.environ[f"PASSO_{name.upper()}"] = value
    try:
        config = Config()
    except ValidationError as error:
        messages = [f"{issue['loc'][0]}: {issue['msg']}" for issue in error.errors()]
        raise UsageError("; ".join(messages)) from None
    # The arrays are small: a BLAS thread pool in each worker would only compete for the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    print(f"Passo is starting on http://{config.host}:{config.port}", flush=True)
    from passo.web.server import run_server

    run_server(config)


def export_run(arguments: argparse.Namespace) -> None:
    from passo.web.offline import InvalidLinkError, export_link

    output_path: Path | None = arguments.output
    default_format = output_path.suffix[1:].lower() if output_path else "html"
    file_format = arguments.format or default_format
    if file_format not in EXPORT_FORMATS:
        raise UsageError(f"give --format, or a file that ends in {', '.join(EXPORT_FORMATS)}")
    try:
        slug, chunks = export_link(arguments.link, file_format)
        output_path = output_path or Path(f"{slug}.{file_format}")
        with output_path.open("wb") as file:
            file.writelines(chunks)
    except (InvalidLinkError, OSError) as error:
        raise CommandError(error) from None
    print(output_path)


def create_lesson(arguments: argparse.Namespace) -> None:
    from passo.devtools.scaffold import ScaffoldError, create_lesson_package

    slug = arguments.slug
    try:
        create_lesson_package(slug, Path(), _load_registry().lessons)
    except (ScaffoldError, OSError) as error:
        raise CommandError(error) from None
    print(f"Created ./{slug}. Install it in Passo's environment, check it, and start the site:\n")
    print(f"  pip install -e ./{slug}\n  passo check-lesson {slug}\n  passo serve\n")
    print(f"Then open /lessons/{slug}. After changing its text, run: passo extract-messages {slug}")


def check_installed_lesson(arguments: argparse.Namespace) -> None:
    from passo.devtools.contract import check_lesson

    slug, lessons = arguments.slug, _load_registry().lessons
    if slug not in lessons:
        raise CommandError(
            f"No installed lesson has the slug {slug!r}.\n"
            f"Installed lessons: {', '.join(sorted(lessons))}.\n"
            f"To install a lesson's package, run: pip install -e {shlex.quote(f'./{slug}')}"
        )
    report = check_lesson(lessons[slug], strict=arguments.strict)
    print(report.format_text())
    if report.errors:
        sys.exit(1)


def extract_messages(arguments: argparse.Namespace) -> None:
    from tokenize import TokenError

    from babel.messages.pofile import PoFileError

    from passo.devtools.messages import update_catalogues
    from passo.devtools.projects import find_lesson_packages

    try:
        package_directories = find_lesson_packages(arguments.directory)
        untranslated = {directory: update_catalogues(directory) for directory in package_directories}
    except (OSError, PoFileError, SyntaxError, TokenError, ValueError) as error:
        raise CommandError(f"Cannot update {arguments.directory}: {type(error).__name__}: {error}") from None
    if not package_directories:
        raise CommandError(
            f"{arguments.directory} has neither an __init__.py nor a pyproject.toml whose passo.lessons "
            "entry point names a package."
        )
    for directory, messages in untranslated.items():
        print(f"Updated {directory / 'locale'}. Untranslated messages: {len(messages)}")
        for message in messages:
            print(f"  {message}")


def _load_registry() -> "Registry":
    """Raises `CommandError`, with the plugin's traceback, if an entry point fails to load."""
    from passo.sdk.registry import RegistryError, get_registry

    try:
        return get_registry()
    except RegistryError as error:
        cause_lines = traceback.format_exception(error.__cause__) if error.__cause__ else []
        raise CommandError(f"{error}\n{''.join(cause_lines)}".rstrip()) from None
