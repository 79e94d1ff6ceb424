"""Compiles static/js and static/css into static/dist with esbuild. As a script, it rebuilds stale output."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
# Safari is bounded by DecompressionStream, Chromium by subgrid and Firefox by :has().
MINIMUM_BROWSER_VERSIONS = {"ios": "16.4", "safari": "16.4", "chrome": "117", "firefox": "121"}
# Output name -> module under static/js. Each bundle is self-contained, so that it costs one request.
ENTRY_POINTS = {
    "catalogue": "catalogue.js",
    "early-link-request": "early-link-request.js",
    "early-player": "early-player.js",
    "editor": "editor/main.js",
    "embed": "embed/main.js",
    "lecture": "lecture.js",
    "share": "share/dialog.js",
    "theme": "theme.js",
}
MODULE_OPTIONS = ["--format=esm", "--sourcemap", "--sources-content=false"]
# An inline classic script runs as soon as it is parsed, whereas a module waits for the page's bundle.
CLASSIC_SCRIPT_NAME = "early-player"
CLASSIC_SCRIPT_OPTIONS = ["--format=iife", "--define:import.meta.url=document.currentScript.dataset.bundle"]


def run_esbuild(*arguments: str | Path, node_modules: Path = ROOT / "node_modules") -> None:
    """Bundle and minify the entry points in `arguments` for the oldest supported browsers."""
    executable = shutil.which("esbuild", path=node_modules / ".bin")
    if executable is None:
        sys.exit(f"esbuild is not installed in {node_modules}.")
    target = ",".join(browser + version for browser, version in MINIMUM_BROWSER_VERSIONS.items())
    options = ["--bundle", "--minify", "--charset=utf8", "--log-level=warning", f"--target={target}"]
    subprocess.run([executable, *options, *arguments], check=True)


def build_assets(root: Path = ROOT, node_modules: Path = ROOT / "node_modules") -> None:
    """Replace `root`/static/dist with NAME.js for each entry point and css/NAME.css for each stylesheet."""
    static = root / "static"
    output_directory = static / "dist"
    shutil.rmtree(output_directory, ignore_errors=True)
    scripts = {name: f"{name}={static / 'js' / module}" for name, module in ENTRY_POINTS.items()}
    classic_script, output_option = scripts.pop(CLASSIC_SCRIPT_NAME), f"--outdir={output_directory}"
    run_esbuild(classic_script, *CLASSIC_SCRIPT_OPTIONS, output_option, node_modules=node_modules)
    run_esbuild(*scripts.values(), *MODULE_OPTIONS, output_option, node_modules=node_modules)
    stylesheets = static.glob("css/*.css")
    run_esbuild(*stylesheets, f"--outdir={output_directory / 'css'}", node_modules=node_modules)


def rebuild_stale_assets(root: Path = ROOT) -> None:
    """Build unless the last complete build is newer than every input."""
    last_output = root / "static/dist/css"
    # A directory's modification time covers the deletion of a file in it.
    inputs = [Path(__file__), ROOT / "package-lock.json"]
    for directory in (root / "static/js", root / "static/css"):
        inputs += [directory, *directory.rglob("*")]
    last_change_time = max(path.stat().st_mtime_ns for path in inputs)
    if not last_output.exists() or last_output.stat().st_mtime_ns <= last_change_time:
        build_assets(root)


if __name__ == "__main__":
    rebuild_stale_assets()
