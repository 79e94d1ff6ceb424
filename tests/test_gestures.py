"""How the server handles a posted gesture."""

import json
import re

import pytest

from passo.runs.gestures import ToolSet
from passo.runs.links import read_link
from passo.runs.spec import find_lesson

LINK = "points=[[0,0],[1,0],[5,5],[6,5]]&k=2"


def post_gesture(client, gesture, language="en", **fields):
    form = {"was": LINK, "gesture": json.dumps(gesture), "editing": "1", "has_tools": "1", **fields}
    return client.post(f"/lessons/k-means?lang={language}", data=form)


@pytest.mark.parametrize(
    ("gesture", "language", "message"),
    [
        ({"tool": "erase"}, "en", "This run has no tool called “erase”."),
        ({"tool": "move-point"}, "en", "Too few targets for the tool “move-point”: expected 1, received 0."),
        (
            {"tool": "move-point", "targets": [4]},
            "en",
            "index 4 is out of range: the target count of the tool “move-point” is 4.",
        ),
        ({"tool": "remove-point", "targets": [0, -1]}, "en", "Target index -1 is out of range"),
        ({"tool": "move-point", "targets": [10**400]}, "en", "is out of range"),
        ({"tool": "move-point"}, "pt-BR", "ela exige 1 e recebeu 0."),
    ],
)
def test_each_kind_of_invalid_gesture_has_its_own_message(client, gesture, language, message):
    response = post_gesture(client, gesture, language)
    assert response.status_code == 422
    assert message in response.text


def test_request_creates_each_runs_tools_once(client, monkeypatch):
    timeline_keys = []

    def create_tool_set(renderer):
        timeline_keys.append(renderer.key)
        return ToolSet(renderer)

    monkeypatch.setattr("passo.web.updates.ToolSet", create_tool_set)
    response = post_gesture(client, {"tool": "remove-point", "targets": [1]}, source=LINK)
    editor_state = json.loads(re.search(r'<script type="application/json">(.*?)</script>', response.text)[1])
    assert editor_state["indexMaps"]["move-point"] == [0, None, 1, 2]
    assert len(timeline_keys) == 2
    assert timeline_keys[0] == read_link(find_lesson("k-means"), LINK).key != timeline_keys[1]
