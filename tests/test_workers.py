"""Several workers behave as one server, and each run has one owner."""

import gzip
import hashlib
import json
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import loky
import psutil
import pytest
from websockets.sync.client import connect

from passo.runs.ownership import (
    BUCKET_COUNT,
    BUCKET_LENGTH,
    ForeignRunError,
    OwnerTable,
    PeerWorker,
    allow_forwarding,
)
from passo.runs.packing import pack_params
from scripts.harness import start_server, start_server_process

WORKER_COUNT = 3
ENVIRONMENT = {"PASSO_WORKERS": str(WORKER_COUNT), "PASSO_ROOT_PATH": "/passo"}


def create_key(name):
    return hashlib.blake2b(name.encode(), digest_size=16).hexdigest()


def find_answering_index(worker, *names):
    """The index of the worker that answers a request that reaches `worker` and needs the runs `names`."""
    with allow_forwarding():
        try:
            for name in names:
                worker.require_ownership(create_key(name))
        except ForeignRunError as error:
            return error.owner_index
    return worker.index


@pytest.fixture
def workers():
    table = OwnerTable(2)
    return [PeerWorker(index, table) for index in range(2)]


def test_new_run_goes_to_the_least_loaded_worker_and_stays_there(workers):
    first, second = workers
    assert [find_answering_index(worker, "a") for worker in (second, first)] == [1, 1]
    with second.add_load():
        assert [find_answering_index(second, name) for name in "ab"] == [1, 0]
    assert [find_answering_index(second, name) for name in "bc"] == [0, 1]


def test_request_stays_with_the_owner_of_its_first_run(workers):
    first, second = workers
    find_answering_index(second, "foreign")
    find_answering_index(first, "own")
    with first.add_load():
        assert find_answering_index(first, "own", "new", "foreign") == 0
    assert [find_answering_index(second, name) for name in ("new", "foreign")] == [0, 1]


def test_full_bucket_drops_only_its_oldest_claim():
    table = OwnerTable(2)
    keys = [f"{number * BUCKET_COUNT:014x}" for number in range(1, BUCKET_LENGTH + 2)]
    for key in keys:
        table.claim_run(key, 1)
    assert [table.find_owner(key) for key in keys] == [None] + [1] * BUCKET_LENGTH


def list_private_urls(site_url, process):
    """The URL of each worker's own port."""
    connections = psutil.Process(process.pid).net_connections()
    urls = {f"http://127.0.0.1:{item.laddr.port}" for item in connections if item.status == "LISTEN"}
    return sorted(urls - {site_url})


@pytest.fixture(scope="module")
def site_url():
    with start_server(env=ENVIRONMENT) as url:
        yield url


@pytest.fixture(scope="module")
def single_worker_url():
    with start_server(env=ENVIRONMENT | {"PASSO_WORKERS": "1"}) as url:
        yield url


def send_request(url, body=None, **headers):
    """Each request opens a connection, which any worker may accept."""
    method = "GET" if body is None else "POST"
    with httpx2.Client(verify=False, trust_env=False, timeout=60) as client:
        return client.request(method, url, content=body, headers=headers)


def repeat_concurrently(function, count=12):
    with ThreadPoolExecutor(count) as executor:
        return list(executor.map(lambda _index: function(), range(count)))


def count_runs(site_url):
    return send_request(f"{site_url}/healthz").json()["runs"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "body", "expected_run_count"),
    [
        ("/lessons/k-means?shape=uniform&seed=1&step=2", None, 1),
        ("/lessons/k-means?shape=uniform&seed=2&k=%C3%A9+%26", None, 1),
        ("/lessons/k-means", "was=seed%3D3&restore=shape%3Duniform%26seed%3D4", 1),
        ("/compare/k-means?shape=uniform&seed=5&vs.k=4", None, 2),
        ("/embed/gan?rounds=20", None, 1),
        ("/api/lessons/gan/run", '{"rounds": 21}', 1),
        ("/export/k-means.csv?shape=uniform&seed=6", None, 1),
        ("/worksheet/k-means?variants=3", None, 3),
    ],
)
def test_every_worker_gives_the_reply_of_a_single_worker(
    site_url, single_worker_url, path, body, expected_run_count
):
    def describe_reply(url):
        headers = {"accept-language": "pt-BR", "cookie": "theme=dark", "origin": "null"}
        reply = send_request(url + path, body, **headers)
        headers = {name: set(value.split(", ")) for name, value in reply.headers.items() if name != "date"}
        return reply.status_code, reply.text, headers

    initial_run_count, expected = count_runs(site_url), describe_reply(single_worker_url)
    for actual in repeat_concurrently(lambda: describe_reply(site_url)):
        assert actual == expected
    assert count_runs(site_url) - initial_run_count == expected_run_count


@pytest.mark.slow
def test_progress_only_rises_and_the_training_is_computed_once(site_url):
    def complete_training():
        fractions = [0]
        while fractions[-1] < 1:
            fractions.append(send_request(f"{site_url}/progress/gan", "rounds=6000").json()["share"])
        return fractions

    initial_run_count = count_runs(site_url)
    for fractions in repeat_concurrently(complete_training, 6):
        assert fractions == sorted(set(fractions))
    assert send_request(f"{site_url}/api/lessons/gan/run", '{"rounds": 6000}').status_code == 200
    assert count_runs(site_url) - initial_run_count == 1


@pytest.mark.slow
def test_every_socket_serves_blocks_and_errors_by_params_or_by_key(site_url):
    params = {"data": pack_params({"shape": "uniform", "seed": 7})}

    def request_blocks():
        with connect(f"{site_url.replace('http', 'ws')}/ws", proxy=None) as websocket:

            def exchange(**fields):
                websocket.send(json.dumps({"id": "é", "lesson": "k-means", "count": 2, **fields}))
                return websocket.recv()

            request_id, _newline, block = exchange(params=params).partition(b"\n")
            key = json.loads(gzip.decompress(block))["run"]
            errors = [exchange(run=key, start=9999), exchange(run="é"), exchange(run=key, lesson="pca")]
            error_fields = [json.loads(error)["field"] for error in errors]
            return json.loads(request_id), error_fields, block, exchange(run=key, start=1)

    initial_run_count = count_runs(site_url)
    first, *others = repeat_concurrently(request_blocks)
    assert first[:2] == ("é", ["start", "run", "run"])
    assert isinstance(first[3], bytes)
    assert others == [first] * len(others)
    assert count_runs(site_url) - initial_run_count == 1


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_stopped(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.slow
def test_killed_workers_are_replaced_and_none_outlives_the_supervisor():
    with start_server_process(env=ENVIRONMENT) as (site_url, process):
        supervisor, url = psutil.Process(process.pid), f"{site_url}/embed/search"
        assert len(list_private_urls(site_url, process)) == WORKER_COUNT
        expected = send_request(url).text
        wait_until(lambda: len(supervisor.children()) == WORKER_COUNT)
        workers = supervisor.children()
        for worker in workers:
            worker.kill()
        wait_until(lambda: all(map(has_stopped, workers)))
        assert repeat_concurrently(lambda: send_request(url).text) == [expected] * 12

        wait_until(lambda: len(set(supervisor.children()) - set(workers)) == WORKER_COUNT)
        replacements = supervisor.children()
        process.kill()
        wait_until(lambda: all(map(has_stopped, replacements)))


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_default_has_a_worker_for_each_core_and_stops_cleanly(signal_number):
    core_count = min(loky.cpu_count(), 8)
    with start_server_process(env={"PASSO_WORKERS": ""}) as (site_url, process):
        workers = psutil.Process(process.pid).children()
        assert max(len(list_private_urls(site_url, process)), 1) == core_count
        process.send_signal(signal_number)
        assert process.wait(30) == 0
        assert all(map(has_stopped, workers))


@pytest.mark.slow
def test_worker_that_gets_both_signals_stops_silently(capfd):
    with start_server_process(env=ENVIRONMENT) as (site_url, process):
        for private_url in list_private_urls(site_url, process):
            send_request(f"{private_url}/healthz")  # waits until that worker has started
        workers = psutil.Process(process.pid).children()
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            for worker in workers:
                worker.send_signal(signal_number)
            time.sleep(0.002)  # otherwise the lower signal number is delivered first
        wait_until(lambda: all(map(has_stopped, workers)))
        assert send_request(f"{site_url}/healthz").status_code == 200
    assert capfd.readouterr().err == ""
