"""Locates the lesson packages in a plugin's source tree."""

import tomllib
from pathlib import Path

from passo.sdk.registry import ENTRY_POINT_GROUP


def find_lesson_packages(directory: Path) -> list[Path]:
    """`directory` if it is a package, or else the packages named by its pyproject.toml's entry points."""
    if is_package(directory):
        return [directory.resolve()]
    project_path = directory / "pyproject.toml"
    if not project_path.is_file():
        return []
    project = tomllib.loads(project_path.read_text(encoding="utf-8")).get("project", {})
    packages = []
    for reference in project.get("entry-points", {}).get(ENTRY_POINT_GROUP, {}).values():
        module_path = Path(*reference.partition(":")[0].strip().split("."))
        for source_root in (directory, directory / "src"):
            candidates = (source_root / module_path, source_root / module_path.parent)
            if package := next(filter(is_package, candidates), None):
                packages.append(package.resolve())
    return list(dict.fromkeys(packages))


def is_package(directory: Path) -> bool:
    return (directory / "__init__.py").is_file()
