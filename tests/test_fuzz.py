"""Seeded fuzzing of the API, the WebSocket and links, against a real server with a memory limit."""

import copy
import gzip
import json
import random
import re
import resource
from urllib.parse import urlencode

import httpx2
import pytest
from websockets.sync.client import connect

from passo.runs.errors import RequestError
from passo.runs.packing import pack_params
from passo.runs.spec import resolve_run_spec
from passo.sdk.points import ClassificationParams, PointParams
from passo.sdk.tables import TableParams
from scripts.harness import list_server_processes, start_server_process
from tests.cases import every_lesson, filter_params

pytestmark = pytest.mark.slow

INJECTED_HTML = "<img src=x onerror=f()>"
FUZZ_VALUES = [
    *(None, True),
    *(0, 1, -1, 2, 3, 0.5, 1e-320, 1e-9, 1e12, -1e12, 1e308, 10**30),
    *("", " ", "0", "NaN", "1,5", "{x}", "%s", "\0", "é" * 500),
    *(INJECTED_HTML, f"\"'></script>{INJECTED_HTML}"),
    *([], {}, [[]], [INJECTED_HTML], {INJECTED_HTML: 1}, json.loads("[" * 300 + "]" * 300)),
]
AXES = [INJECTED_HTML, INJECTED_HTML]
POINTS = [[x, x * x % 7] for x in range(8)]
TABLE = {
    "columns": [INJECTED_HTML, "n", "m", "<i>"],
    "rows": [["<i>", n, n % 3, ("<i>", INJECTED_HTML)[n % 2]] for n in range(6)],
}
# For the lessons whose parameters extend neither `PointParams` nor `TableParams`.
USER_DATA_BY_SLUG = {
    "search": {
        "edges": [["S", INJECTED_HTML, 1], [INJECTED_HTML, "G", 2]],
        "estimates": {INJECTED_HTML: 9},
        "check": True,
    },
    "k-means": {
        "points": [[0, 0], [1, 1], [5, 5]],
        "k": 2,
        "classes": [INJECTED_HTML, "b", "b"],
        "axes": AXES,
    },
    "perceptron": {
        "points": [[0, 0], [1, 1]],
        "labels": [1, -1],
        "classes": [INJECTED_HTML, "b"],
        "axes": AXES,
    },
    "gradient-descent": {"points": [[0, 0], [1, 1]], "initial": [1, 1], "axes": AXES},
    "attention": {"text": [INJECTED_HTML, "a b c"], "sentence": INJECTED_HTML, "other": "x img"},
    "word2vec": {"text": [INJECTED_HTML, "a b c"], "first": {INJECTED_HTML: [1, 1]}},
    "convolution": {"image": [[1, 2, 3]] * 3, "kernel": [[1, -1]]},
    "decision-tree": {
        "table": {
            "columns": [INJECTED_HTML, "n", "<i>"],
            "rows": [["<i>", 1, INJECTED_HTML], [INJECTED_HTML, 2, "<i>"]],
        },
        "trace": True,
    },
}
TRAINING_LIMITS = dict.fromkeys(("episodes", "epochs", "iterations", "rounds"), 20)
MUTATED_CASE_COUNT = 20  # for each lesson
MIN_ACCEPTED_MUTATED_COUNT = 1  # of those; most mutations are invalid
MAX_SECONDS = 0.4
# The only errors that may name no field.
RESOURCE_LIMIT_MESSAGE = re.compile(r"needs more than .+ (seconds|steps|MB of memory)")


@pytest.fixture(scope="module")
def server_url():
    with start_server_process(env={"PASSO_MAX_SECONDS": str(MAX_SECONDS)}) as (url, process):
        workers = list_server_processes(process)
        for worker in workers:
            resource.prlimit(worker.pid, resource.RLIMIT_DATA, (2**30, 2**30))
        yield url
        assert all(worker.is_running() for worker in workers)
        assert process.poll() is None


@pytest.fixture
def http(server_url):
    with httpx2.Client(base_url=server_url, timeout=30) as client:
        yield client


@pytest.fixture
def socket(server_url):
    with connect(f"{server_url.replace('http', 'ws')}/ws", max_size=None) as connection:
        yield connection


def create_user_data(lesson):
    """Valid parameters with `INJECTED_HTML` in their names. Empty for a lesson that takes no text."""
    if issubclass(lesson.params_type, TableParams):
        return {"table": TABLE}
    if not issubclass(lesson.params_type, PointParams):
        return USER_DATA_BY_SLUG.get(lesson.slug, {})
    dimension_count = resolve_run_spec(lesson, {}).problem.dimensions[0]
    data = {"points": [point[:dimension_count] for point in POINTS], "axes": AXES}
    if issubclass(lesson.params_type, ClassificationParams):
        data |= {"labels": [0, 1] * 4, "classes": [INJECTED_HTML, "<i>"]}
    return data


def mutate_value(value, rng):
    """A copy of `value` in which one nested item, or the whole, is replaced by one of `FUZZ_VALUES`."""
    if isinstance(value, list | dict) and value and rng.random() < 0.85:
        value = copy.copy(value)
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = mutate_value(value[key], rng)
        return value
    return rng.choice(FUZZ_VALUES)


def list_boundary_values(field_schema):
    """The choices of a field, or its inclusive bounds."""
    if field_schema.get("type") == "boolean":
        return [True, False]
    bounds = [field_schema[key] for key in ("minimum", "maximum") if key in field_schema]
    return field_schema.get("enum") or bounds


def generate_mutated_params(lesson):
    """Yields a preset or the user's data, with two fields set to boundary values or mutated."""
    rng, user_data = random.Random(lesson.slug), create_user_data(lesson)
    schema = lesson.params_type.model_json_schema()["properties"]
    for _ in range(MUTATED_CASE_COUNT):
        preset = rng.choice(lesson.presets)
        params = rng.choice([user_data, preset.values]) | filter_params(lesson, TRAINING_LIMITS)
        values = resolve_run_spec(lesson, params).values
        for name in rng.sample(list(schema), 2):
            boundary_values = list_boundary_values(schema[name])
            if boundary_values and rng.random() < 0.8:
                params[name] = rng.choice(boundary_values)
            else:
                params[name] = mutate_value(values[name], rng)
        yield params


def check_rejection(lesson, params, reply):
    """`reply` reports a resource limit, or else `params` are invalid and each error names a parameter."""
    assert reply.status_code == 422, params
    errors = reply.json()["detail"]
    if any(RESOURCE_LIMIT_MESSAGE.search(error["message"]) for error in errors):
        return
    assert errors, params
    for error in errors:
        assert error["field"] in lesson.params_type.model_fields, (params, error)
        assert error["message"], (params, error)
    with pytest.raises(RequestError):
        resolve_run_spec(lesson, params)


def check_blocks(socket, request, step_count, is_accepted):
    """The WebSocket agrees with the API on acceptance, and its frames contain no unescaped user markup."""
    for start in {0, max(step_count - 4, 0), step_count // 2}:
        socket.send(json.dumps({"id": 1, **request, "start": start, "count": 4}))
        block = socket.recv(timeout=30)
        assert isinstance(block, bytes) == is_accepted, (request, block)
        if is_accepted:
            content = gzip.decompress(block[2:])
            assert b"<img" not in content, request
            assert b"<i>" not in content, request


def check_page(http, request, case_index):
    """A link with fuzzed embed options gives a page or a rejection, with no unescaped user markup."""
    query = {
        name: value if isinstance(value, str) else json.dumps(value)
        for name, value in request["params"].items()
    }
    option_value = str(FUZZ_VALUES[case_index % len(FUZZ_VALUES)])
    query |= dict.fromkeys(("step", "to", "panels", "theme", "mode"), option_value)
    route = ("lessons", "embed")[case_index // 2 % 2]
    page = http.get(f"/{route}/{request['lesson']}?{urlencode(query | {'lang': request['lang']})}")
    assert page.status_code in (200, 422), request
    assert "<img src=x" not in page.text, request


def submit_case(http, socket, lesson, params, case_index):
    """Checks `params` through the API, the WebSocket and a link. Returns whether the API accepted them."""
    reply = http.post(f"/api/lessons/{lesson.slug}/run", content=json.dumps(params))
    is_accepted = reply.status_code == 200
    if not is_accepted:
        check_rejection(lesson, params, reply)
    request = {"lesson": lesson.slug, "params": params, "lang": ("en", "pt-BR")[case_index % 2]}
    check_blocks(socket, request, reply.json().get("steps", 1), is_accepted)
    check_page(http, request, case_index)
    return is_accepted


@every_lesson
def test_the_unmutated_params_are_accepted(client, lesson):
    """`client` has the default time limit, so no rejection is allowed."""
    for values in (create_user_data(lesson), *(preset.values for preset in lesson.presets)):
        params = values | filter_params(lesson, TRAINING_LIMITS)
        reply = client.post(f"/api/lessons/{lesson.slug}/run", json=params)
        assert reply.status_code == 200, (params, reply.text)


@every_lesson
def test_mutated_params_run_or_get_a_specific_error(http, socket, lesson):
    submit_case(http, socket, lesson, create_user_data(lesson), 0)
    accepted_count = sum(
        submit_case(http, socket, lesson, params, case_index)
        for case_index, params in enumerate(generate_mutated_params(lesson), 1)
    )
    assert accepted_count >= MIN_ACCEPTED_MUTATED_COUNT


def test_malformed_messages_cause_no_internal_error(http, socket):
    rng = random.Random(0)
    request = {
        "id": 1,
        "lesson": "search",
        "params": {"data": pack_params({"goal": "Iasi"})},
        "lang": "en",
        "start": 0,
        "count": 2,
    }
    for _ in range(150):
        text = json.dumps(mutate_value(request, rng))
        if rng.random() < 0.1:
            text = text[: rng.randrange(len(text))]
        socket.send(text)
        assert "went wrong" not in str(socket.recv(timeout=30)), text
        assert http.post("/frames", content=text).status_code == 200
        form = {rng.choice(["was", "restore", "gesture", "changes", "framing", "edges", "preset"]): text}
        assert http.post("/lessons/search", data=form).status_code in (200, 422), form
        export_form = urlencode({"data": text or "?", "to": "1"})
        assert http.post("/export/search.csv", content=export_form).status_code == 422
    socket.send(json.dumps(request))
    assert isinstance(socket.recv(timeout=30), bytes), "The unmodified request must return a block."
