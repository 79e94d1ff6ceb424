"""Pins the results of links in tests/data/released_results.json, which the tests compare against."""

import argparse
import hashlib
import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
import orjson

from passo.catalogue import LESSONS
from passo.config import Config
from passo.runs.links import read_query
from passo.runs.recorder import Run, record_run
from passo.runs.spec import RunSpec, resolve_run_spec
from passo.runs.wire import encode_strict_json
from scripts.harness import ROOT

PINNED_RESULTS_PATH = ROOT / "tests" / "data" / "released_results.json"
SAMPLE_COUNT = 6
FLOAT_PLACEHOLDER = 0.5  # replaces every float in the digest
PINNED_VARIANTS = (1, 2)


def list_links() -> Iterator[str]:
    """Yield a link for every preset, both runs of every comparison, and the first variants of each lesson."""
    for slug, lesson in LESSONS.items():
        for preset in (*lesson.presets, *lesson.comparison_presets):
            yield f"{slug}?preset={preset.name}"
        for preset in lesson.comparison_presets:
            yield f"{slug}?preset={preset.name}#second"
        for variant in PINNED_VARIANTS:
            yield f"{slug}?variant={variant}"


def resolve_link(link: str) -> RunSpec:
    """Resolve `slug?query`. The suffix `#second` selects the second run of a comparison."""
    path_and_query, _, fragment = link.partition("#")
    slug, _, query = path_and_query.partition("?")
    spec = resolve_run_spec(LESSONS[slug], read_query(LESSONS[slug], dict(parse_qsl(query))))
    return spec.second_run if fragment and spec.second_run else spec


def iterate_leaves(value: Any) -> Iterator[Any]:
    """Yield the scalars in nested dictionaries, lists and tuples, including the dictionary keys."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        for item in value:
            yield from iterate_leaves(item)
    else:
        yield value


def summarize_value(value: Any) -> dict[str, Any]:
    """Return a digest of the non-float leaves of `value`, and a sample and a checksum of its floats."""
    leaves = list(iterate_leaves(value))
    floats = np.array([leaf for leaf in leaves if isinstance(leaf, float)])
    exact_leaves = [FLOAT_PLACEHOLDER if isinstance(leaf, float) else leaf for leaf in leaves]
    pinned_floats = floats.tolist()
    if len(floats) > SAMPLE_COUNT:
        indices = np.linspace(0, len(floats) - 1, SAMPLE_COUNT).astype(int)
        checksum = np.abs(floats) @ np.linspace(1, 2, len(floats))
        pinned_floats = [*floats[indices].tolist(), checksum]
    return {
        "digest": hashlib.blake2b(orjson.dumps(exact_leaves), digest_size=4).hexdigest(),
        "floats": [float(f"{number:.9g}") for number in pinned_floats],
    }


def summarize_run(run: Run) -> dict[str, Any]:
    result = orjson.loads(encode_strict_json(run.result.values)) | {"ending": run.result.termination_reason}
    if run.lesson.slug == "svm":
        # The processor's rounding breaks ties between pairs, so only the optimum is reproducible.
        result["machines"] = [[machine["b"], machine.get("w")] for machine in result["machines"]]
    return {key: summarize_value(value) for key, value in result.items()}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.pin_results", description=__doc__)
    parser.add_argument("links", nargs="*", help="links to pin again, after a correction in CHANGELOG.md")
    corrected_links = parser.parse_args().links
    pinned_results = json.loads(PINNED_RESULTS_PATH.read_text()) if PINNED_RESULTS_PATH.exists() else {}
    for link in list_links():
        if link not in pinned_results or link in corrected_links:
            pinned_results[link] = summarize_run(record_run(resolve_link(link), Config()))
    lines = [
        f"{json.dumps(link)}:{orjson.dumps(summary).decode()}" for link, summary in pinned_results.items()
    ]
    PINNED_RESULTS_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
