"""Links whose data are in the fragment: the page that posts them, and the response."""

import base64
import hashlib
import html
import json
import re
import zlib

import pytest

from passo.runs.links import write_link
from passo.runs.spec import find_lesson, resolve_run_spec

PLACEHOLDER = "<!--data-->"


def create_link(**params):
    points = [[index * 37 % 101 / 7, index * 53 % 103 / 9] for index in range(300)]
    return write_link(resolve_run_spec(find_lesson("k-means"), {"points": points, **params}))


def decode_data(link):
    return base64.urlsafe_b64decode(link.params["data"] + "==")


def post_data(client, page_url, data):
    """Post `data` to the URL that the page gives its inline script."""
    url = html.unescape(re.search(r'<script data-url="([^"]*)"', client.get(page_url).text)[1])
    return client.post(url, content=data)


def test_the_policy_allows_only_the_inline_script_of_the_page(client):
    response = client.get("/lessons/k-means?data=fragment")
    (script,) = re.findall(r"<script data-url=[^>]*>(.*?)</script>", response.text, flags=re.S)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{digest}' 'self';" in response.headers["content-security-policy"]


@pytest.mark.parametrize("route", ["lessons", "embed", "compare"])
def test_the_response_is_the_form_update_without_the_data(client, route):
    link = create_link(k=4)
    query = f"{link.query}&step=2&panels=main&lang=pt-BR"
    response = post_data(client, f"/{route}/k-means?{query}", decode_data(link))
    fields = {
        "restore": f"mode={'compare' if route == 'compare' else ''}&{link.query_string}",
        "step": "2",
        "framing": query if route == "embed" else "",
    }
    expected = client.post("/lessons/k-means?lang=pt-BR", data=fields)

    assert response.status_code == expected.status_code == 200
    assert link.params["data"] not in response.text
    assert response.text.replace(PLACEHOLDER, link.params["data"]) == expected.text


def test_data_from_another_packer_get_the_whole_canonical_link(client):
    link = create_link()
    values = json.loads(zlib.decompress(decode_data(link)))
    data = zlib.compress(json.dumps(values).encode())
    page = post_data(client, "/lessons/k-means?data=fragment", data).text
    assert PLACEHOLDER not in page
    assert f'name="was" value="{html.escape(link.query_string)}"' in page


def test_the_response_is_cached_by_its_data(client, monkeypatch):
    links = [create_link(), create_link(points=[[index**2 / 7, index / 3] for index in range(300)])]
    pages = [client.post("/links/k-means?data=fragment", content=decode_data(link)).text for link in links]
    assert pages[0] != pages[1]

    monkeypatch.delattr("passo.web.fragment_links.resolve_run_spec")
    assert [
        client.post("/links/k-means?data=fragment", content=decode_data(link)).text for link in links
    ] == pages


@pytest.mark.parametrize("data", [b"", b"abc", zlib.compress(b'{"k": 3}')[:-2]])
def test_damaged_data_give_an_error(client, data):
    response = client.post("/links/k-means?data=fragment", content=data)
    assert response.status_code == 422
    assert "Copy the whole link again" in response.text
