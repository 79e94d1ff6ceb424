"""Checks the served CSS and JavaScript against MDN's compatibility data for the oldest supported browsers."""

import json
import re
from collections import defaultdict

import pytest

from passo.paths import STATIC_DIRECTORY
from scripts import build_assets
from scripts.harness import ROOT

# Samsung Internet 24 is Chromium 117, so esbuild has no separate target for it.
MINIMUM_BROWSER_VERSIONS = build_assets.MINIMUM_BROWSER_VERSIONS | {"samsung": "24"}
MDN_BROWSER_NAMES = {"ios": "safari_ios", "samsung": "samsunginternet_android"}
# A method or constructor. One-word names are ignored, because the project's own would collide with them.
CALLED_NAME = re.compile(r"(?:\.|new )([A-Za-z][a-z]+[A-Z]\w+)\(")
# Features that an old browser may lack, each with the reason why the page still works.
OPTIONAL_FEATURES = {
    ":popover-open": "polyfilled",
    "showPopover": "polyfilled",
    "hidePopover": "polyfilled",
    "togglePopover": "polyfilled",
    "scrollbar-width": "scrollbars keep their default width",
    "accent-color": "controls keep their default colour",
    "field-sizing": "controls keep their default size",
    "resize": "text areas keep their size",
    "font-family:ui-monospace": "the next family applies",
}


@pytest.fixture(scope="module")
def compatibility_data():
    return json.loads((ROOT / "node_modules/@mdn/browser-compat-data/data.json").read_bytes())


def parse_version(text):
    """A version as a tuple of integers. A feature that is not released sorts after every version."""
    return tuple(map(int, re.findall(r"\d+", text or ""))) or (float("inf"),)


def is_supported(feature, minimum_versions=MINIMUM_BROWSER_VERSIONS, prefix=None):
    """Whether every browser has `feature` from its minimum version on, with no prefix or with `prefix`."""
    for browser, minimum_version in minimum_versions.items():
        statements = feature["__compat"]["support"][MDN_BROWSER_NAMES.get(browser, browser)]
        if not any(
            parse_version(statement["version_added"]) <= parse_version(minimum_version)
            and parse_version(statement.get("version_removed")) > parse_version(minimum_version)
            and statement.get("prefix") in (None, prefix)
            and not {"flags", "alternative_name"} & statement.keys()
            for statement in (statements if isinstance(statements, list) else [statements])
        ):
            return False
    return True


def index_features(tree, features=None):
    """Map each name in an MDN `tree`, at any depth, to the features that have that name."""
    features = defaultdict(list) if features is None else features
    for name, subtree in tree.items():
        if name != "__compat":
            if "__compat" in subtree:
                features[name.removesuffix("_static")].append(subtree)
            index_features(subtree, features)
    return features


def find_unsupported_css(css, css_data):
    """The names of unsupported features in minified `css`."""
    css = re.sub(r'"[^"]*"|url\([^)]*\)', '""', css)
    unsupported = set()
    if re.search(r"(?:^|[{}])[^@{}]+\{[^{}]*\{", re.sub(r"@[^{]+", "@", css)):
        unsupported.add("nesting")
    candidates = [(f"@{name}", css_data["at-rules"].get(name)) for name in re.findall(r"@([\w-]+)", css)]
    for selector in re.findall(r"[^{}]+(?=\{)", css):
        candidates += [
            (f":{name}", css_data["selectors"].get(name)) for name in re.findall(r":([\w-]+)", selector)
        ]
    value_types = index_features(css_data["types"])
    for name, value in re.findall(r"(?<=[{;])([\w-]+):([^{};]*)(?=[;}])", css):
        for function_or_unit in re.findall(r"[\w-]+(?=\()|(?<=\d)[a-z]+\b", value):
            features = value_types.get(function_or_unit)
            if features and not any(map(is_supported, features)):
                unsupported.add(function_or_unit)
        feature = css_data["properties"].get(name)
        if not feature or name in OPTIONAL_FEATURES:
            continue
        prefix = "-webkit-" if f"-webkit-{name}:" in css else None
        if not is_supported(feature, prefix=prefix):
            unsupported.add(name)
        # MDN records no prefixes for keywords, and no cursors for touch screens.
        if not prefix and name != "cursor":
            candidates += [
                (f"{name}:{keyword}", feature.get(keyword)) for keyword in re.findall(r"[\w-]+", value)
            ]
    unsupported |= {name for name, feature in candidates if feature and not is_supported(feature)}
    return unsupported - OPTIONAL_FEATURES.keys()


def find_unsupported_apis(script, compatibility_data):
    """Names called in `script` that all current browsers define, and some oldest supported browser does not."""
    features = index_features(compatibility_data["api"] | compatibility_data["javascript"]["builtins"])
    current_versions = dict.fromkeys(("chrome", "firefox", "safari"), "9999")
    return {
        name
        for name in set(CALLED_NAME.findall(script)) - OPTIONAL_FEATURES.keys()
        if any(is_supported(feature, current_versions) for feature in features[name])
        and not any(map(is_supported, features[name]))
    }


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a{color:light-dark(red,blue)}", {"light-dark"}),
        ("a{color:red;b{color:blue}}", {"nesting"}),
        ("@media print{a{b{color:blue}}}", {"nesting"}),
        ("a{user-select:none}", {"user-select"}),
        ("a{anchor-name:--b;text-wrap:balance}", {"anchor-name", "text-wrap", "text-wrap:balance"}),
        ("a:user-invalid{color:red}@starting-style{a{opacity:0}}", {":user-invalid", "@starting-style"}),
        ("@media print{a:has(b){-webkit-user-select:none;user-select:none}}", set()),
    ],
)
def test_detects_unsupported_css(compatibility_data, css, expected):
    assert find_unsupported_css(css, compatibility_data["css"]) == expected


def test_detects_unsupported_apis(compatibility_data):
    script = "Promise.withResolvers(); element.checkVisibility(); element.replaceChildren()"
    assert find_unsupported_apis(script, compatibility_data) == {"withResolvers", "checkVisibility"}


def test_served_css_needs_no_newer_browser(client, compatibility_data):
    stylesheets = {
        path.name: client.get(f"/static/any/{path.relative_to(STATIC_DIRECTORY).as_posix()}").text
        for path in STATIC_DIRECTORY.glob("dist/css/*.css")
    }
    for path in ("/", "/lessons/search", "/embed/search", "/export/search.html", "/thumbnails/search.svg"):
        stylesheets[path] = "".join(re.findall(r"<style>(.*?)</style>", client.get(path).text, re.DOTALL))
    for name, css in stylesheets.items():
        assert "{" in css, name
        assert find_unsupported_css(css, compatibility_data["css"]) == set(), name


def test_scripts_need_no_newer_browser(compatibility_data):
    """tsconfig.json limits the language to ES2023, but not the DOM."""
    script = "\n".join(path.read_text(encoding="utf-8") for path in STATIC_DIRECTORY.glob("js/**/*.js"))
    assert find_unsupported_apis(script, compatibility_data) == set()
