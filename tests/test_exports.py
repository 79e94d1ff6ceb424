import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from passo.catalogue import LESSONS
from passo.runs.packing import pack_params
from tests.helpers import get_result

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("slug", LESSONS)
def test_csv_and_json_hold_the_same_steps(client, slug):
    document = client.get(f"/export/{slug}.json?to=12").json()
    rows = list(
        csv.DictReader(io.StringIO(client.get(f"/export/{slug}.csv?to=12").content.decode("utf-8-sig")))
    )
    assert document["result"] | {"ending": document["ending"]} == get_result(slug)
    assert [row["sentence"] for row in rows] == [step["sentence"] for step in document["steps"]]
    assert {name for step in document["steps"] for name in step} == set(rows[0])


def test_names_do_not_become_spreadsheet_formulas(client):
    text = client.post("/export/search.csv?lang=pt-BR", data={"edges": '[["=1+1","@x",0.5]]'}).text
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=";") for cell in row]
    assert {"'=1+1", "0,5"} <= set(cells)
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_cli_exports_a_link_without_a_server(tmp_path):
    def run_export(*arguments):
        command = [Path(sys.executable).with_name("passo"), "export", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    link = f"https://example.org/passo/lessons/minimax?data=fragment&lang=pt-BR#data={pack_params({'tree': [4, 7]})}"
    assert run_export(link).stdout == "minimax.html\n"
    assert 'id="block-0"' in (tmp_path / "minimax.html").read_text()
    run_export(link, "-o", "run.json")
    assert json.loads((tmp_path / "run.json").read_text())["result"]["value"] == 7
    process = run_export("search?goal=Paris")
    assert (process.returncode, "Paris" in process.stderr) == (1, True)


def test_formulas_are_exported_as_plain_text(client):
    steps = client.get("/export/k-means.json?start=plus-plus&to=1").json()["steps"]
    assert steps[1]["formula"] == "P = (D²/(Σ D²)) = (65/341) ≈ 0.191"
