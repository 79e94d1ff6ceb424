import gzip
import json

import pytest
from fastapi.testclient import TestClient

from passo.catalogue import LESSONS
from passo.config import Config
from passo.web.site import create_app


def parse_block_reply(reply):
    """Return the request id and the decoded block."""
    request_id, _, body = reply.partition(b"\n")
    return json.loads(request_id), json.loads(gzip.decompress(body))


def test_health_check_succeeds(client):
    assert client.get("/healthz").status_code == 200


def test_lists_lessons_with_presets_and_schemas(client):
    lessons = client.get("/api/lessons?lang=pt-BR").json()
    assert [lesson["slug"] for lesson in lessons] == list(LESSONS)
    assert lessons[0]["presets"][0] == {"name": "astar", "title": "O A* acha a melhor rota"}
    assert "greedy" in lessons[0]["schema"]["properties"]["strategy"]["enum"]


def test_parameters_override_the_preset(client):
    assert client.post("/api/lessons/search/run", json={"preset": "greedy"}).json()["result"]["cost"] == 450
    reply = client.post("/api/lessons/search/run", json={"preset": "greedy", "strategy": "ucs"}).json()
    assert (reply["ending"], reply["result"]["cost"], reply["steps"]) == ("solved", 418, 45)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ('{"k": 0}', "k"),
        ('{"k": "many"}', "k"),
        ('{"points": [[1, "nan"]]}', "points"),
        ('{"clusters": 3}', "clusters"),
        ('{"preset": ["x"]}', "preset"),
        ('{"data": "AAAA"}', "data"),
        ('{"k": NaN}', None),
        ("[" * 100_000, None),
        ("[]", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_validation_error_names_the_field(client, body, field):
    reply = client.post("/api/lessons/k-means/run", content=body)
    assert reply.status_code == 422
    assert reply.json()["detail"][0]["field"] == field


def test_unknown_slug_gets_404_and_is_escaped(client):
    assert client.post("/api/lessons/nothing/run", json={}).status_code == 404
    page = client.get("/lessons/<script>")
    assert page.status_code == 404
    assert "&lt;script&gt;" in page.text


def test_run_over_the_step_limit_is_rejected():
    with TestClient(create_app(Config(max_steps=10))) as client:
        reply = client.post("/api/lessons/search/run", json={})
    assert (reply.status_code, "more than 10 steps" in reply.text) == (422, True)


def test_socket_returns_a_block_by_params_or_by_run_key(client):
    with client.websocket_connect("/ws") as socket:
        socket.send_json(
            {"id": "a", "lesson": "search", "params": {}, "lang": "pt-BR", "start": 20, "count": 9}
        )
        request_id, block = parse_block_reply(socket.receive_bytes())
        assert (request_id, block["start"], block["steps"], len(block["frames"])) == ("a", 20, 23, 3)
        assert "é o objetivo" in block["frames"][-1]["sentence"]

        socket.send_json(
            {"id": 2, "lesson": "search", "run": block["run"], "lang": "pt-BR", "start": 20, "count": 9}
        )
        assert parse_block_reply(socket.receive_bytes()) == (2, block)


def test_socket_stays_open_after_invalid_requests(client):
    invalid_requests = [
        ({"lesson": "nothing"}, "lesson"),
        ({"lesson": "k-means", "params": {"k": -1}}, "k"),
        ({"lesson": "search", "start": 23}, "start"),
        ({"lesson": "search", "count": 0}, "count"),
        ({"lesson": "search", "run": "forgotten"}, "run"),
    ]
    with client.websocket_connect("/ws") as socket:
        for request_id, (request, field) in enumerate(invalid_requests):
            socket.send_json({"id": request_id, **request})
            reply = socket.receive_json()
            assert (reply["id"], reply["field"], bool(reply["error"])) == (request_id, field, True)
        socket.send_bytes(b"\xff")
        assert socket.receive_json()["id"] is None
        socket.send_json({"id": 9, "lesson": "search"})
        assert parse_block_reply(socket.receive_bytes())[0] == 9


def test_prefetched_block_equals_the_interactive_block(client):
    with client.websocket_connect("/ws") as socket:
        socket.send_json({"id": 1, "lesson": "minimax", "start": 3, "count": 50, "background": True})
        socket.send_json({"id": 2, "lesson": "minimax", "start": 3, "count": 51})
        blocks = dict(parse_block_reply(socket.receive_bytes()) for _ in range(2))
    assert blocks[1] == blocks[2]
