"""Pages that are assembled from cached and precompressed partials."""

import gzip
import json
import re

import pytest

from passo.runs.spec import find_lesson


def fetch_raw_body(client, method, url, encoding, **arguments):
    with client.stream(method, url, headers={"accept-encoding": encoding}, **arguments) as response:
        assert response.headers.get("content-encoding", "identity") == encoding
        return b"".join(response.iter_raw())


@pytest.mark.parametrize(
    ("method", "url", "data"),
    [
        ("GET", "/lessons/k-means?seed=3&step=2", None),
        ("GET", "/lessons/search?lang=pt-BR", None),
        ("GET", "/embed/minimax?mode=predict", None),
        ("GET", "/lessons/k-means?k=0", None),
        ("POST", "/lessons/k-means?lang=pt-BR", {"was": "", "k": "4"}),
    ],
)
def test_gzipped_page_is_one_valid_member_with_the_uncompressed_content(client, method, url, data):
    compressed = fetch_raw_body(client, method, url, "gzip", data=data)
    assert gzip.decompress(compressed) == fetch_raw_body(client, method, url, "identity", data=data)


def test_cached_partials_follow_the_language_and_the_lesson(client):
    for slug in ("k-means", "search"):
        lesson = find_lesson(slug)
        for language in ("en", "pt-BR"):
            localizer = lesson.get_localizer(language)
            page = client.get(f"/lessons/{slug}?lang={language}").text
            option = f'<option value="iteration">{localizer.translate(lesson.iteration_label)}</option>'
            assert page.count(option) == 2  # in the player and in the share dialog


@pytest.mark.parametrize(("query", "start", "count"), [("step=3", 3, 2), ("step=5&to=5", 5, 1)])
def test_a_page_holds_its_frame_and_the_next_playable_one(client, query, start, count):
    page = client.get(f"/embed/search?{query}").text
    block = json.loads(re.search("data-frames>(.*?)</script>", page, flags=re.S)[1])
    reply = client.post("/frames", json={"id": 1, "lesson": "search", "start": start, "count": count})
    assert block == json.loads(gzip.decompress(reply.content.partition(b"\n")[2]))
