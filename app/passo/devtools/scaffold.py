"""Creates a lesson package from the files in `template/`."""

import keyword
import re
import sys
from collections.abc import Container
from importlib.util import find_spec
from pathlib import Path

from passo.devtools.slugs import SLUG_FORMAT, is_valid_slug

TEMPLATE_DIRECTORY = Path(__file__).with_name("template")
TEMPLATE_SLUG = "random-walk"
TEMPLATE_MODULE_NAME = "random_walk"


class ScaffoldError(Exception):
    """A lesson package cannot have the requested slug."""


def create_lesson_package(slug: str, parent_directory: Path, installed_slugs: Container[str]) -> Path:
    """Write an installable package to `parent_directory / slug`, and return that directory."""
    project_directory = parent_directory / slug
    module_name = slug.replace("-", "_")
    _validate_names(slug, module_name, project_directory, installed_slugs)
    new_names = {TEMPLATE_SLUG: slug, TEMPLATE_MODULE_NAME: module_name}

    def replace_names(text: str) -> str:
        return re.sub("|".join(new_names), lambda match: new_names[match[0]], text)

    project_directory.mkdir()
    for source_path in TEMPLATE_DIRECTORY.rglob("*"):
        if source_path.suffix in (".md", ".po", ".py", ".toml"):
            output_path = project_directory / replace_names(str(source_path.relative_to(TEMPLATE_DIRECTORY)))
            output_path.parent.mkdir(parents=True, exist_ok=True)
            output_path.write_text(replace_names(source_path.read_text(encoding="utf-8")), encoding="utf-8")
    return project_directory


def _validate_names(
    slug: str, module_name: str, project_directory: Path, installed_slugs: Container[str]
) -> None:
    if not is_valid_slug(slug):
        raise ScaffoldError(f"{slug!r} is not a valid slug. Use {SLUG_FORMAT}.")
    if slug in installed_slugs:
        raise ScaffoldError(f"A lesson with the slug {slug!r} is already installed. Choose another slug.")
    if project_directory.exists():
        raise ScaffoldError(f"{project_directory} already exists. Remove it, or choose another slug.")
    suggestion = f"Choose another slug, such as '{slug}-lesson'."
    if keyword.iskeyword(module_name):
        raise ScaffoldError(f"The module name {module_name!r} is a Python keyword. {suggestion}")
    if module_name in sys.stdlib_module_names or find_spec(module_name):
        raise ScaffoldError(f"The module name {module_name!r} would shadow an existing module. {suggestion}")
