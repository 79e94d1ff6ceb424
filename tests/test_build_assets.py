"""The asset build preserves the meaning of JavaScript, and leaves no stale output."""

import json
import re
import shutil
import subprocess

import pytest

from passo.paths import STATIC_DIRECTORY
from scripts.build_assets import ENTRY_POINTS, build_assets, rebuild_stale_assets


@pytest.fixture
def root(tmp_path):
    """A project with an empty module for each entry point, and one stylesheet."""
    for name in [*(f"js/{module}" for module in ENTRY_POINTS.values()), "css/page.css"]:
        path = tmp_path / "static" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return tmp_path


@pytest.mark.parametrize(
    ("library", "expected"),
    [
        ("export const value = `a\n  b`;", "a\n  b"),
        ("export const value = `a\n// b\n/** c */\n`;", "a\n// b\n/** c */\n"),
        ("export const value = `\nexport const b`;", "\nexport const b"),
        ("export const other = 1, value = 2;", 2),
        ("export let value = 1;\nvalue++;", 2),
        ("const other = 3;\nexport { other as value };", 3),
        ('export const value = ["</script>", 0</1/.source];', ["</script>", True]),
    ],
)
def test_bundle_evaluates_like_its_source(root, library, expected):
    (root / "static/js/library.js").write_text(library)
    entry = 'import { value } from "./library.js";\nconsole.log(JSON.stringify(value));\n'
    (root / "static/js/theme.js").write_text(entry)
    build_assets(root)
    bundle = (root / "static/dist/theme.js").read_text()
    output = subprocess.check_output(["node", "--input-type=module"], input=bundle, text=True)
    assert json.loads(output) == expected
    assert "</script" not in bundle  # the standalone export inlines a bundle


def test_rebuilds_only_after_a_source_changes(root):
    stylesheet, output = root / "static/css/page.css", root / "static/dist/css/page.css"
    rebuild_stale_assets(root)
    build_time = output.stat().st_mtime_ns
    rebuild_stale_assets(root)
    assert output.stat().st_mtime_ns == build_time

    stylesheet.write_text("a { b { top: 0 } }")
    rebuild_stale_assets(root)
    assert output.read_text() == "a b{top:0}\n"

    stylesheet.rename(stylesheet.with_name("other.css"))
    rebuild_stale_assets(root)
    assert [path.name for path in output.parent.iterdir()] == ["other.css"]


def test_failed_build_is_not_treated_as_current(root):
    build_assets(root)
    shutil.rmtree(root / "static/js/editor")
    for _ in range(2):
        with pytest.raises(subprocess.CalledProcessError):
            rebuild_stale_assets(root)


def test_every_color_scheme_rule_sets_the_theme_switches():
    css = "".join(path.read_text(encoding="utf-8") for path in STATIC_DIRECTORY.glob("dist/css/*.css"))
    rules = re.findall(r"([^{}]+)\{([^{}]*color-scheme:(light|dark)[^{}]*)\}", css)
    assert rules
    for selector, declarations, scheme in rules:
        if not selector.endswith("iframe"):  # its document has its own switches
            switches = dict(re.findall(r"--if-(light|dark): ?(\w*)", declarations))
            assert switches == {"light": "", "dark": ""} | {scheme: "initial"}, selector
