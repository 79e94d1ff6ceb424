"""A page offers only the features that its lesson has, and a URL for any other gets an error message."""

import gzip
import json
from importlib.metadata import EntryPoint
from xml.etree import ElementTree

import pytest
from fastapi.testclient import TestClient

from passo.sdk import registry
from passo.web.site import create_app

NO_QUIZ_MESSAGE = "This lesson has no questions to predict."
NO_COMPARISON_MESSAGE = "This lesson does not compare runs."
OPTIONAL_HOOKS = [
    "data-edit ",
    "data-predict ",
    "data-compare ",
    "data-single ",
    "data-notes>",
    'data-open="data"',
]


def install_plugin(monkeypatch, target):
    plugin = EntryPoint("plugin", target, registry.ENTRY_POINT_GROUP)
    sources = [*registry.entry_points(group=registry.ENTRY_POINT_GROUP), plugin]
    monkeypatch.setattr(registry, "entry_points", lambda group: sources)
    registry.get_registry.cache_clear()


@pytest.fixture
def client(monkeypatch):
    install_plugin(monkeypatch, "tests.data.minimal_lesson:CHAPTER")
    with TestClient(create_app()) as client:
        yield client
    registry.get_registry.cache_clear()


def get_body(client, url):
    response = client.get(url)
    assert response.status_code == 200
    return response.text.partition("<body")[2]


@pytest.mark.parametrize(
    ("slug", "expected_hooks"),
    [("counting", []), ("counting-quiz", ["data-predict "]), ("k-means", OPTIONAL_HOOKS)],
)
def test_page_offers_only_the_features_that_exist(client, slug, expected_hooks):
    body = get_body(client, f"/lessons/{slug}")
    assert [hook for hook in OPTIONAL_HOOKS if hook in body] == expected_hooks
    assert ("Edit changes the problem" in body) == ("data-edit " in expected_hooks)


def test_minimal_lesson_plays_reruns_and_exports(client):
    reply = client.post("/frames", json={"id": 1, "lesson": "counting", "count": 9})
    block = json.loads(gzip.decompress(reply.content.partition(b"\n")[2]))
    assert [frame["sentence"] for frame in block["frames"]] == [f"Count {n}." for n in (1, 2, 3, 4)]
    assert "Count 7." in client.post("/lessons/counting", data={"stop": "7", "step": "last"}).text
    assert "Count 4." in get_body(client, "/embed/counting?step=last")
    assert 'id="block-0"' in get_body(client, "/export/counting.html")
    assert [step["value"] for step in client.get("/export/counting.json").json()["steps"]] == [1, 2, 3, 4]
    assert client.get("/api/lessons").json()[-2]["pairs"] == []


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("/lessons/counting?mode=predict", NO_QUIZ_MESSAGE),
        ("/embed/counting?mode=predict", NO_QUIZ_MESSAGE),
        ("/worksheet/counting", NO_QUIZ_MESSAGE),
        ("/export/counting.html?mode=predict", NO_QUIZ_MESSAGE),
        ("/compare/counting", NO_COMPARISON_MESSAGE),
        ("/compare/counting?stop=6", NO_COMPARISON_MESSAGE),
        ("/compare/counting?vs.stop=6", NO_COMPARISON_MESSAGE),
        ("/lessons/counting?vs.stop=6", NO_COMPARISON_MESSAGE),
        ("/export/counting.html?vs.stop=6", NO_COMPARISON_MESSAGE),
        ("/worksheet/counting-quiz?variants=2", "This lesson has no variants."),
        ("/lessons/counting?mode=predict&lang=pt-BR", "Esta lição não tem perguntas"),
        ("/compare/counting?lang=pt-BR", "Esta lição não compara execuções."),
    ],
)
def test_url_for_a_missing_feature_gets_an_error_message(client, url, message):
    response = client.get(url)
    assert response.status_code == 422
    assert message in response.text


def test_link_to_a_missing_feature_still_shows_its_run(client):
    assert "0 / 5" in client.get("/compare/counting?stop=6").text


def test_posted_request_for_a_missing_feature_gets_an_error_message(client):
    assert NO_QUIZ_MESSAGE in client.post("/lessons/counting", data={"restore": "mode=predict"}).text
    reply = client.post("/frames", json={"lesson": "counting", "params": {"vs.stop": 2}}).json()
    assert (reply["field"], reply["error"]) == ("vs.stop", NO_COMPARISON_MESSAGE)
    gesture = json.dumps({"tool": "move"})
    assert client.post("/lessons/counting", data={"gesture": gesture, "editing": "1"}).status_code == 422
    assert client.post("/lessons/counting/table", content="a,b\n1,2").status_code == 404


def test_quiz_without_variants_offers_the_same_run_again(client):
    body = get_body(client, "/lessons/counting-quiz?mode=predict&variant=5")
    assert "data-another hidden>Try again<" in body
    assert 'name="variants"' not in body
    assert "What follows 3?" in get_body(client, "/worksheet/counting-quiz")


def test_thumbnail_of_a_table_is_svg_text(client):
    svg = ElementTree.fromstring(client.get("/thumbnails/counting.svg").text)
    texts = [element.text for element in svg.iterfind(".//{*}text")]
    assert texts == ["n < 21", "square", "1", "1", "2", "4", "3", "9"]


def test_chapter_is_translated_by_its_lessons_catalogue(client):
    catalogue = get_body(client, "/?lang=pt-BR")
    assert "<h2>Aritmética</h2>" in catalogue
    assert "números inteiros" in catalogue
    assert '<span class="chapter">Aritmética</span>' in get_body(client, "/lessons/counting?lang=pt-BR")


def test_plugin_that_fails_to_load_exits_with_a_message(monkeypatch):
    install_plugin(monkeypatch, "tests.data.minimal_lesson:MISSING")
    with pytest.raises(SystemExit, match=r"plugin = tests.data.minimal_lesson:MISSING.* failed to load"):
        create_app()
