"""Clients that send or read slowly time out, and do not block other clients."""

import asyncio
import http.client
import json
import socket
import time
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from passo.config import Config
from passo.runs.errors import RequestError
from passo.web.limits import MIN_PROGRESS_BYTES, UploadBudget
from scripts.harness import list_server_processes, start_server_process

pytestmark = pytest.mark.slow

MIB = 2**20


class MockUpload:
    """One request through the middleware. Its handler reads the body, then waits for `response_gate`."""

    def __init__(self, budget, *chunk_sizes, is_complete=False):
        self.messages, self.response_gate = asyncio.Queue(), asyncio.Event()
        for size in chunk_sizes:
            self.send_chunk(size)
        if is_complete:
            self.send_chunk(0, is_last=True)
        self.task = asyncio.ensure_future(budget({"type": "http", "upload": self}, self.messages.get, None))

    def send_chunk(self, size, is_last=False):
        self.messages.put_nowait({"type": "http.request", "body": bytes(size), "more_body": not is_last})

    async def get_status(self):
        self.response_gate.set()
        try:
            await asyncio.wait_for(self.task, 60)
        except RequestError as error:
            return error.status
        return 200


async def handle_mock_upload(scope, receive, send):
    while (await receive())["more_body"]:
        pass
    await scope["upload"].response_gate.wait()


def create_budget(**config):
    return UploadBudget(handle_mock_upload, Config(**{"io_timeout_seconds": 600, **config}))


def test_complete_uploads_fill_the_budget_until_they_are_answered():
    async def run_scenario():
        budget = create_budget(max_upload_bytes=MIB)
        first, second, small = (MockUpload(budget, size, is_complete=True) for size in (MIB, 100_000, 60_000))
        assert [await upload.get_status() for upload in (second, small, first)] == [503, 200, 200]
        assert await MockUpload(budget, MIB, is_complete=True).get_status() == 200

    asyncio.run(run_scenario())


def test_the_largest_stalled_upload_is_evicted_for_a_smaller_one():
    async def run_scenario():
        budget = create_budget(max_upload_bytes=4 * MIB)
        larger, smaller = MockUpload(budget, 2 * MIB + 1), MockUpload(budget, 2 * MIB - 1)
        assert await MockUpload(budget, MIB, is_complete=True).get_status() == 200
        smaller.send_chunk(1, is_last=True)
        assert (await larger.get_status(), await smaller.get_status()) == (503, 200)

    asyncio.run(run_scenario())


@pytest.mark.parametrize(("chunk_size", "expected_status"), [(1, 408), (MIN_PROGRESS_BYTES, 200)])
def test_only_chunks_of_the_minimum_size_extend_the_read_timeout(chunk_size, expected_status):
    async def run_scenario():
        mock_time = 0
        asyncio.get_running_loop().time = lambda: mock_time
        upload = MockUpload(create_budget(io_timeout_seconds=30))
        for _chunk in range(10):
            upload.send_chunk(chunk_size)
            for _iteration in range(5):
                await asyncio.sleep(0)
            mock_time += 10
        upload.send_chunk(0, is_last=True)
        return await upload.get_status()

    assert asyncio.run(run_scenario()) == expected_status


@pytest.fixture(scope="module")
def live_server():
    with start_server_process(env={"PASSO_IO_TIMEOUT_SECONDS": "2"}) as (site_url, process):
        yield urlsplit(site_url).port, list_server_processes(process)


def test_stalled_uploads_time_out_and_do_not_block_another(live_server):
    port, _processes = live_server
    with ExitStack() as stack:
        *stalled, other = (
            stack.enter_context(closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)))
            for _connection in range(8)
        )
        for connection in stalled:
            connection.request("POST", "/api/tables", b"x,y\n", {"Content-Length": str(8 * MIB)})
        other.request("POST", "/api/lessons/search/run", b"{}" + b" " * MIB)
        assert other.getresponse().status == 200
        for connection in stalled:
            with connection.getresponse() as reply:
                assert (reply.status, reply.headers["connection"]) == (408, "close")
                assert "The upload stalled" in json.load(reply)["detail"][0]["message"]


def request_export(connection, port):
    connection.sendall(b"GET /export/q-learning.json HTTP/1.1\r\nHost: localhost\r\n\r\n")


def request_blocks(connection, port):
    protocol = ClientProtocol(parse_uri(f"ws://127.0.0.1:{port}/ws"))
    protocol.send_request(protocol.connect())
    connection.sendall(b"".join(protocol.data_to_send()))
    while not protocol.events_received():
        protocol.receive_data(connection.recv(4096))
    for _request in range(100):
        protocol.send_text(json.dumps({"id": "x" * 1000, "lesson": "q-learning", "count": 256}).encode())
    connection.sendall(b"".join(protocol.data_to_send()))


@pytest.mark.parametrize("send_request", [request_export, request_blocks])
def test_client_that_stops_reading_is_disconnected(live_server, send_request):
    port, processes = live_server
    with socket.socket() as connection:
        # Small buffers on both sides, so that the kernel absorbs little of the reply.
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
        connection.connect(("127.0.0.1", port))
        send_request(connection, port)
        assert connection.recv(1)
        deadline = time.monotonic() + 120
        while any(
            peer.raddr == connection.getsockname()
            for process in processes
            for peer in process.net_connections()
        ):
            assert time.monotonic() < deadline
            time.sleep(0.1)
