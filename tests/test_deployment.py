"""Configuration through environment variables, and the server's resource limits."""

import asyncio
import threading

import pytest
from fastapi.testclient import TestClient

from passo.config import Config
from passo.runs.errors import ServerBusyError
from passo.runs.packing import MAX_JSON_CONTAINERS, pack_params
from passo.runs.scheduler import Scheduler
from passo.web.site import create_app


def test_settings_come_from_the_environment(monkeypatch):
    settings = {"TITLE": "IA <2027>", "LANGUAGE": "pt-BR", "LESSONS": "minimax, search", "ROOT_PATH": ""}
    for name, value in settings.items():
        monkeypatch.setenv(f"PASSO_{name}", value)
    with TestClient(create_app()) as client:
        html = client.get("/", headers={"Accept-Language": "en"}).text
        assert "<h1>IA &lt;2027&gt;</h1>" in html
        assert 'lang="pt-BR"' in html
        assert html.count('class="card"') == 2
        assert '<html lang="en"' in client.get("/lessons/k-means?lang=en").text
        assert [lesson["slug"] for lesson in client.get("/api/lessons").json()] == ["search", "minimax"]


def test_an_unknown_lesson_slug_aborts_startup():
    with pytest.raises(SystemExit, match="kmeans"):
        create_app(Config(lessons="kmeans"))


@pytest.mark.parametrize(
    ("limit", "expected_text"),
    [({"max_seconds": 0.001}, "seconds"), ({"max_run_bytes": 2**20}, "1 MB of memory")],
)
def test_a_run_that_exceeds_a_limit_is_rejected(limit, expected_text):
    with TestClient(create_app(Config(**limit))) as client:
        response = client.post("/api/lessons/q-learning/run", json={"episodes": 100_000})
    assert response.status_code == 422
    assert expected_text in response.text


def test_deep_nesting_is_rejected(client):
    response = client.post("/api/lessons/minimax/run", content='{"tree":' + "[" * 500 + "]" * 500 + "}")
    assert "nested more than 20" in response.text


def test_json_with_too_many_lists_is_rejected_before_parsing(client):
    values = {"points": [[]] * MAX_JSON_CONTAINERS}
    for body in (values, {"data": pack_params(values)}):
        response = client.post("/api/lessons/k-means/run", json=body)
        assert response.status_code == 422
        assert "opening brackets" in response.text


def test_the_rate_limit_applies_per_websocket():
    with TestClient(create_app(Config(max_socket_rate=1))) as client:
        for _connection in range(3):
            with client.websocket_connect("/ws") as socket:
                for request_id in range(10):
                    socket.send_json({"id": request_id, "lesson": "search"})
                replies = [socket.receive() for _ in range(10)]
            assert replies[0].get("bytes")
            assert any('"retry":true' in (reply.get("text") or "") for reply in replies)


def test_concurrent_long_runs_are_limited():
    async def run_scenario():
        scheduler, release_event = Scheduler(Config(max_long_runs=2)), threading.Event()
        blocked_tasks = [
            asyncio.ensure_future(scheduler.run_task(release_event.wait, "long")) for _ in range(2)
        ]
        await asyncio.sleep(0)
        with pytest.raises(ServerBusyError):
            await scheduler.run_task(release_event.wait, "long")
        assert await scheduler.run_task(lambda: 7) == 7
        release_event.set()
        await asyncio.gather(*blocked_tasks)
        scheduler.close()

    asyncio.run(run_scenario())


def test_the_content_security_policy_is_strict_and_allows_framing(client):
    headers = client.get("/embed/search").headers
    assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]
    assert "frame-ancestors" not in headers["content-security-policy"]
    assert "x-frame-options" not in headers
