"""Two servers behind deploy/nginx.conf, under a sub-path and over TLS."""

import socket
import socketserver
import struct
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import httpx2
import pytest
from playwright.sync_api import expect

from scripts.harness import (
    PASSO_EXECUTABLE,
    ROOT,
    SOURCE_ROOT,
    find_free_port,
    run_server_command,
    wait_for_plotly,
    wait_for_step,
)
from tests.browser.helpers import expect_rerun
from tests.browser.programs import find_program

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs several loopback addresses")


@pytest.fixture
def context_options():
    return {"viewport": {"width": 1280, "height": 720}, "ignore_https_errors": True}


class DnsHandler(socketserver.BaseRequestHandler):
    """Like Docker's DNS server, answers a query with an A record for each of `server.replica_addresses`."""

    def handle(self):
        query, connection = self.request
        records = [
            struct.pack("!HHHIH4s", 0xC00C, 1, 1, 600, 4, socket.inet_aton(address))
            for address in self.server.replica_addresses
        ]
        header = query[:2] + struct.pack("!5H", 0x8180, 1, len(records), 0, 0)
        connection.sendto(header + query[12:] + b"".join(records), self.client_address)


class Cluster:
    """nginx and its replicas, which share a port and differ in address, as containers do."""

    def __init__(self, stack, directory):
        self.stack = stack
        self.directory = directory
        self.replica_port = find_free_port()
        self.dns_server = stack.enter_context(socketserver.UDPServer(("127.0.0.1", 0), DnsHandler))
        self.dns_server.replica_addresses = []
        threading.Thread(target=self.dns_server.serve_forever).start()
        stack.callback(self.dns_server.shutdown)

    def add_replica(self, title=""):
        address = f"127.0.0.{len(self.dns_server.replica_addresses) + 1}"
        command = [PASSO_EXECUTABLE, "serve", f"--host={address}", f"--port={self.replica_port}"]
        environment = {"PYTHONPATH": str(SOURCE_ROOT), "PASSO_ROOT_PATH": "/passo", "PASSO_TITLE": title}
        health_url = f"http://{address}:{self.replica_port}/healthz"
        process = self.stack.enter_context(run_server_command(command, health_url, env=environment))
        self.dns_server.replica_addresses.append(address)
        return process

    def start_nginx(self, allow_upgrades=True):
        """Return the site's HTTPS URL."""
        nginx_path = find_program("nginx", "/usr/sbin/nginx")
        http_port, https_port = find_free_port(), find_free_port()
        command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out key.pem"
        subprocess.run(command.split(), cwd=self.directory, check=True, capture_output=True)
        listeners = f"listen 127.0.0.1:{http_port}; listen 127.0.0.1:{https_port} ssl; ssl_certificate key.pem; ssl_certificate_key key.pem;"
        if not allow_upgrades:
            listeners += "if ($http_upgrade) { return 403; }"
        replacements = {
            "/tmp/": f"{self.directory}/",
            "worker_processes auto;": "daemon off; master_process off;",
            "127.0.0.11 valid=5s": f"127.0.0.1:{self.dns_server.server_address[1]} valid=1s",
            "passo:8000;": f"passo:{self.replica_port};",
            "listen 8080;": listeners,
        }
        config = (ROOT / "deploy/nginx.conf").read_text()
        for original, replacement in replacements.items():
            assert original in config
            config = config.replace(original, replacement)
        (self.directory / "nginx.conf").write_text(config)
        command = [nginx_path, "-e", "stderr", "-c", str(self.directory / "nginx.conf")]
        self.stack.enter_context(run_server_command(command, f"http://127.0.0.1:{http_port}/passo/healthz"))
        return f"https://127.0.0.1:{https_port}/passo"


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(stack, tmp_path)


def test_a_replica_added_later_receives_requests(cluster):
    first_replica = cluster.add_replica()
    site_url = cluster.start_nginx()
    cluster.add_replica(title="Second replica")
    deadline = time.monotonic() + 60
    with httpx2.Client(verify=False, timeout=60) as client:
        while "Second replica" not in client.get(f"{site_url}/").text:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        # DNS still lists the dead replica, so nginx must retry these on the other one.
        first_replica.kill()
        assert {client.get(f"{site_url}/healthz").status_code for _ in range(20)} == {200}


def wait_for_step_after(page, step):
    page.wait_for_function("step => document.querySelector('[data-player]').dataset.step > step", arg=step)


def test_playback_continues_after_its_replica_is_killed(page, cluster):
    first_replica = cluster.add_replica()
    site_url = cluster.start_nginx()
    websocket_urls = []
    page.on("websocket", lambda socket: websocket_urls.append(socket.url))
    page.goto(f"{site_url}/")
    page.get_by_role("heading", name="Q-learning").first.click()
    wait_for_plotly(page)
    cluster.add_replica()
    page.select_option("[data-speed]", "600")
    page.click("[data-action=play]")
    wait_for_step_after(page, 100)
    first_replica.kill()
    current_step = int(page.get_attribute("[data-player]", "data-step"))
    wait_for_step_after(page, current_step + 1500)  # beyond the prefetched frames
    assert set(websocket_urls) == {f"{site_url.replace('https', 'wss')}/ws"}
    assert len(websocket_urls) > 1
    with expect_rerun(page):
        page.select_option("[name=preset]", "by-hand")
    page.click("[data-open=share]")
    wait_for_step(page.frame_locator("#share iframe"))
    assert f'src="{site_url}/embed/q-learning?preset=by-hand' in page.input_value("[data-snippet]")


def test_playback_works_when_the_proxy_rejects_websocket_upgrades(page, cluster):
    cluster.add_replica()
    site_url = cluster.start_nginx(allow_upgrades=False)
    page.goto(f"{site_url}/lessons/value-iteration")
    wait_for_step(page, 0)
    page.select_option("[data-speed]", "600")
    page.click("[data-action=play]")
    expect(page.locator("[data-narration]")).to_contain_text("Converged", timeout=20_000)
    expect(page.locator("[data-status]")).to_be_empty()
