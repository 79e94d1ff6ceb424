"""The copy of the player that a lesson page inlines if it has room for it."""

import base64
import hashlib
import re

import pytest


def find_early_players(response):
    return re.findall(r"<script data-early-player[^>]*>(.*?)</script>", response.text, flags=re.S)


def test_the_content_security_policy_allows_the_early_player_by_hash(client):
    response = client.get("/lessons/search")
    (script,) = find_early_players(response)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{digest}' 'self';" in response.headers["content-security-policy"]


@pytest.mark.parametrize("slug", ["search", "stacking", "gradient-descent", "adversarial-examples"])
def test_a_page_is_complete_and_under_40_kb(client, slug):
    response = client.get(f"/lessons/{slug}")
    assert response.text.rstrip().endswith("</html>")
    assert response.num_bytes_downloaded < 40_000


@pytest.mark.parametrize("path", ["/lessons/search?mode=predict", "/embed/search"])
def test_a_quiz_and_an_embed_have_no_early_player(client, path):
    response = client.get(path)
    assert response.status_code == 200
    assert not find_early_players(response)
