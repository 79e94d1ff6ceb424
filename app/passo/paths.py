"""Locates the static files and templates: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parent
_RESOURCE_DIRECTORY = (
    PACKAGE_DIRECTORY if (PACKAGE_DIRECTORY / "templates").is_dir() else PACKAGE_DIRECTORY.parents[1]
)
STATIC_DIRECTORY = _RESOURCE_DIRECTORY / "static"
TEMPLATE_DIRECTORY = _RESOURCE_DIRECTORY / "templates"
