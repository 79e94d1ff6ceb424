"""Baselines for comparison: a bare page with one Plotly chart, and a Dash app that serves K-means frames.

`python -m scripts.benchmarks.baselines PORT small|large` serves both.
"""

import gzip
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dash
import flask
import uvicorn

from passo.catalogue import LESSONS
from passo.config import Config
from passo.paths import STATIC_DIRECTORY
from passo.runs.recorder import record_run
from passo.runs.spec import resolve_run_spec
from scripts.harness import find_free_port, run_server_command

SMALL_K_MEANS_PARAMS = {"preset": "restarts"}
BARE_PAGE = """<!doctype html><div id="chart"></div><script src="/plotly.js"></script>
<script>
Plotly.newPlot("chart", [{x: [1, 2, 3], y: [2, 1, 3]}]).then(() => { window.drawnAt = performance.now() })
</script>"""


@contextmanager
def start_baseline_server(input_size: str) -> Iterator[str]:
    """Serve the baselines in a subprocess, and yield its URL. `input_size` is "small" or "large"."""
    port = find_free_port()
    url = f"http://127.0.0.1:{port}"
    with run_server_command([sys.executable, "-m", __name__, str(port), input_size], f"{url}/bare"):
        yield url


def create_k_means_figures(input_size: str) -> list[dict[str, Any]]:
    """Return a figure for each step. Precomputed plain dictionaries are the fastest input for Dash."""
    lesson = LESSONS["k-means"]
    params = lesson.create_benchmark_params(1) if input_size == "large" else SMALL_K_MEANS_PARAMS
    run: Any = record_run(resolve_run_spec(lesson, params), Config())
    x, y = run.problem.sample.x.T.tolist()
    return [
        {
            "data": [
                {"x": x, "y": y, "mode": "markers", "marker": {"color": getattr(step, "labels", None)}},
                {"x": step.mu[:, 0], "y": step.mu[:, 1], "mode": "markers", "marker": {"size": 20}},
            ],
            "layout": {"title": {"text": str(index)}},
        }
        for index, step in enumerate(run.steps)
    ]


def main(port: int, input_size: str) -> None:
    figures = create_k_means_figures(input_size)
    app = dash.Dash(__name__)
    slider = dash.dcc.Slider(0, len(figures) - 1, 1, value=0, id="step", marks=None)
    app.layout = dash.html.Div([dash.dcc.Graph(id="chart"), slider])
    app.callback(dash.Output("chart", "figure"), dash.Input("step", "value"))(lambda step: figures[step])

    plotly_gzip = gzip.compress((STATIC_DIRECTORY / "vendor/plotly.js").read_bytes())
    app.server.add_url_rule("/bare", "bare", lambda: BARE_PAGE)
    app.server.add_url_rule(
        "/plotly.js",
        "plotly",
        lambda: flask.Response(plotly_gzip, headers={"Content-Encoding": "gzip"}, mimetype="text/javascript"),
    )
    logging.disable(logging.WARNING)
    uvicorn.run(app.server, port=port, interface="wsgi")


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
