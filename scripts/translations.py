"""Updates the gettext catalogues to match the source, and lists the untranslated messages."""

import argparse
import sys

from passo.devtools.messages import create_builtin_domains, update_domains
from passo.i18n.catalogues import SHARED_DOMAINS
from passo.paths import PACKAGE_DIRECTORY


def main() -> None:
    domains = create_builtin_domains()
    parser = argparse.ArgumentParser(prog="scripts/translations", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="SLUG|DOMAIN",
        help=f"a lesson, or a shared domain ({', '.join(SHARED_DOMAINS)}); by default all. "
        "A lesson includes the shared domains, which hold its pseudocode and its problems.",
    )
    names = set(parser.parse_args().names or domains)
    if unknown_names := names - domains.keys():
        parser.error(f"unknown lesson or domain: {', '.join(sorted(unknown_names))}")
    if not names.issubset(SHARED_DOMAINS):
        names.update(SHARED_DOMAINS)
    untranslated = update_domains([domains[name] for name in sorted(names)], PACKAGE_DIRECTORY / "lessons")
    print(*untranslated, f"{len(untranslated)} to translate", sep="\n")
    sys.exit(bool(untranslated))


if __name__ == "__main__":
    main()
