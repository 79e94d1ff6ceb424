"""A page shows a training's preview, and the whole run once it is complete."""

import gzip
import json
import re

import pytest
from fastapi.testclient import TestClient

from passo.catalogue import LESSONS
from passo.config import Config
from passo.runs.gestures import ToolSet
from passo.runs.recorder import PREVIEW_FRACTION, record_run
from passo.runs.renderer import RunRenderer
from passo.runs.spec import resolve_run_spec
from passo.web.site import create_app
from tests.helpers import get_cached_run

pytestmark = pytest.mark.slow

TRAININGS = [
    (slug, preset.name)
    for slug, lesson in LESSONS.items()
    for preset in lesson.presets
    if lesson.get_training_progress and lesson.has_preview(lesson.create_problem(preset.values))
]


def read_manifest(page):
    return json.loads(re.search(r"data-manifest>(.*?)</script>", page.text)[1])


@pytest.mark.parametrize(("slug", "preset"), TRAININGS)
def test_preview_has_the_sentences_of_the_complete_run(slug, preset):
    spec = resolve_run_spec(LESSONS[slug], {"preset": preset})
    preview, complete = (
        RunRenderer(record_run(spec, Config(), PREVIEW_FRACTION), "en"),
        RunRenderer(get_cached_run(spec), "en"),
    )
    assert preview.frame_count < complete.frame_count or not preview.run.is_preview
    assert ToolSet(preview).serialize_tools()
    for index in {0, preview.frame_count // 2, preview.frame_count - 1}:
        assert preview.render_frame(index).sentence == complete.render_frame(index).sentence


def test_page_has_the_preview_until_the_training_is_complete(client):
    preview_manifest = read_manifest(client.get("/lessons/gan?seed=77"))
    assert preview_manifest["opening"] == {"wantedStep": 0}
    fractions = [0]
    while fractions[-1] < 1:
        fractions.append(client.post("/progress/gan", content="seed=77").json()["share"])
    assert fractions == sorted(set(fractions))
    final_manifest = read_manifest(client.get("/lessons/gan?seed=77"))
    assert (final_manifest["opening"], final_manifest["steps"] > preview_manifest["steps"]) == (None, True)


def test_preview_block_does_not_record_the_complete_run(client):
    initial_run_count = client.get("/healthz").json()["runs"]
    request = {"id": 1, "lesson": "gan", "params": {"rounds": 5000}, "opening": True}
    block = json.loads(gzip.decompress(client.post("/frames", json=request).content[2:]))
    assert block["steps"] == read_manifest(client.get("/lessons/gan?rounds=5000"))["steps"]
    assert client.get("/healthz").json()["runs"] == initial_run_count


@pytest.mark.parametrize("path", ["embed/gan?seed=78", "lessons/gan?seed=79&mode=predict"])
def test_embeds_and_quizzes_have_the_whole_run(client, path):
    assert read_manifest(client.get(f"/{path}"))["opening"] is None


def test_training_over_the_time_limit_is_rejected():
    with TestClient(create_app(Config(max_seconds=0.01))) as client:
        for _attempt in range(2):
            assert (
                "mais de 0,01 segundo"
                in client.post("/progress/gan?lang=pt-BR", content="rounds=20000").json()["error"]
            )


def test_long_training_counts_against_max_long_runs(monkeypatch):
    monkeypatch.setattr("passo.runs.job.LONG_TASK_SECONDS", 0)
    monkeypatch.setattr("passo.runs.service.TRAINING_SLICE_SECONDS", 0)
    with TestClient(create_app(Config().model_copy(update={"max_long_runs": 0}))) as client:
        assert [client.post("/progress/gan", content="").status_code for _slice in range(2)] == [200, 503]


def test_invalid_link_falls_back_to_a_preview(client):
    page = client.get("/lessons/gan?seed=80&rounds=-1")
    assert (page.status_code, read_manifest(page)["opening"]) == (422, {"wantedStep": 0})
