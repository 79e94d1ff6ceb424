"""Times every lesson in the catalogue, and the server under load. Prints the worst rows first."""

import argparse
import resource
import sys
from pathlib import Path

from passo.catalogue import LESSONS
from scripts.benchmarks.browser import measure_browser
from scripts.benchmarks.cold_load import measure_cold_loads
from scripts.benchmarks.lab import measure_lab, measure_soak
from scripts.benchmarks.limits import measure_limits
from scripts.benchmarks.load import measure_load
from scripts.benchmarks.measurements import Measurement, report_failure
from scripts.benchmarks.scaling import measure_scaling
from scripts.benchmarks.scrubbing import measure_scrubbing
from scripts.build_assets import rebuild_stale_assets

DEFAULT_PARTS = ("cold", "scrub", "browser", "lab", "load", "limits", "scaling")
MAX_OPEN_FILES = 20_000


def raise_open_file_limit() -> None:
    _soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard_limit, MAX_OPEN_FILES), hard_limit))


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("lessons", nargs="*", default=list(LESSONS), metavar="slug")
    parser.add_argument(
        "--part", action="append", choices=(*DEFAULT_PARTS, "soak"), help="default: every part except soak"
    )
    parser.add_argument("--minutes", type=float, default=10, help="duration of the soak test")
    parser.add_argument(
        "--playground",
        type=Path,
        metavar="DIRECTORY",
        help="a built copy of TensorFlow Playground, as the baseline of cold loads",
    )
    arguments = parser.parse_args()
    rebuild_stale_assets()
    raise_open_file_limit()

    lessons = [LESSONS[slug] for slug in arguments.lessons]
    # These are generators, so only the selected parts run.
    parts = {
        "cold": measure_cold_loads(lessons, arguments.playground),
        "scrub": measure_scrubbing(lessons),
        "browser": measure_browser(lessons),
        "lab": measure_lab(lessons),
        "load": measure_load(lessons),
        "limits": measure_limits(),
        "scaling": measure_scaling(lessons),
        "soak": measure_soak(lessons, arguments.minutes),
    }
    measurements: list[Measurement] = []
    for part_name in arguments.part or DEFAULT_PARTS:
        for measurement in report_failure(parts[part_name], part_name):
            measurements.append(measurement)
            print(measurement, file=sys.stderr)
    miss_count = sum(measurement.is_target_missed for measurement in measurements)
    print(f"\n{miss_count} of {len(measurements)} rows miss their target. Worst first:")
    print(*sorted(measurements, key=lambda measurement: -measurement.target_ratio), sep="\n")


if __name__ == "__main__":
    main()
