"""Runs the site under uvicorn: in this process, or in worker processes that it supervises."""

import gc
import multiprocessing
import multiprocessing.connection
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess
from types import FrameType

import loky
import uvicorn
from fastapi import FastAPI
from uvicorn.config import STARTUP_FAILURE

from passo.config import Config
from passo.runs.ownership import OwnerTable, PeerWorker
from passo.web.forwarding import LOOPBACK_HOST
from passo.web.site import create_app, preload_resources

MAX_DEFAULT_WORKERS = 8  # each may take 500 MB
POLL_SECONDS = 0.1
HEAP_BLOCK_BYTES = 4 * 2**20
FATAL_EXIT_CODES = (1, STARTUP_FAILURE)  # an exception at start-up, which a replacement would repeat


class WorkerServer(uvicorn.Server):
    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Ctrl+C signals a worker twice: directly and through its supervisor. That must not force an exit."""
        self.should_exit = True


def run_server(config: Config) -> None:
    """Serve until SIGINT or SIGTERM. Raises `SystemExit` if the site cannot start."""
    # uvicorn raises a signal again once it has shut down. A clean stop should exit with 0.
    _install_signal_handler(lambda *_: sys.exit(0))
    # An invalid plugin or slug fails here, once. Forked workers share all that is loaded by now.
    uvicorn_config = _create_uvicorn_config(create_app(config), config)
    preload_resources()
    _tune_interpreter()
    worker_count = config.workers or min(loky.cpu_count(), MAX_DEFAULT_WORKERS)  # it honours CPU quotas
    if worker_count == 1:
        uvicorn.Server(uvicorn_config).run()
    else:
        _supervise_workers(config, worker_count, uvicorn_config.bind_socket())


def _supervise_workers(config: Config, worker_count: int, public_socket: socket.socket) -> None:
    """Replace a worker that stops. This process keeps the sockets, so requests wait for the replacement."""
    table = OwnerTable(worker_count)
    private_sockets = [socket.create_server((LOOPBACK_HOST, 0)) for _index in range(worker_count)]
    ports = [private_socket.getsockname()[1] for private_socket in private_sockets]

    def start_worker(index: int) -> BaseProcess:
        arguments = config, PeerWorker(index, table), ports, [public_socket, private_sockets[index]]
        process = multiprocessing.Process(target=_run_worker, args=arguments)
        process.start()
        return process

    # A handler that raised would go unnoticed during a fork, whose hooks ignore exceptions.
    stop_signals: list[int] = []
    _install_signal_handler(lambda signal_number, _frame: stop_signals.append(signal_number))
    try:
        processes = [start_worker(index) for index in range(worker_count)]
        while not stop_signals:
            for index, process in enumerate(processes):
                if process.exitcode in FATAL_EXIT_CODES:
                    raise SystemExit(f"Worker {index} failed with exit code {process.exitcode}.")
                if process.exitcode is not None:
                    processes[index] = start_worker(index)
            _wait_for_exit(processes)
    finally:
        _stop_workers()


def _stop_workers() -> None:
    """Repeat the signal, because a worker that has only just been forked can miss it."""
    while processes := multiprocessing.active_children():
        for process in processes:
            process.terminate()
        _wait_for_exit(processes)


def _wait_for_exit(processes: Sequence[BaseProcess]) -> None:
    """Return when one of `processes` exits, or after `POLL_SECONDS`."""
    multiprocessing.connection.wait([process.sentinel for process in processes], POLL_SECONDS)


def _run_worker(
    config: Config, worker: PeerWorker, ports: Sequence[int], sockets: list[socket.socket]
) -> None:
    server = WorkerServer(_create_uvicorn_config(create_app(config, worker, ports), config))
    _install_signal_handler(server.handle_exit)

    def stop_with_supervisor() -> None:
        if supervisor := multiprocessing.parent_process():
            supervisor.join()
            server.should_exit = True

    threading.Thread(target=stop_with_supervisor, daemon=True).start()
    _tune_interpreter()
    server.run(sockets)


def _create_uvicorn_config(app: FastAPI, config: Config) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        host=config.host,
        port=config.port,
        workers=1,
        root_path=config.root_path,
        access_log=False,  # URLs hold users' data
        log_level="warning",
        http="passo.web.write_timeout:HttpProtocol",
        ws="passo.web.write_timeout:WebSocketProtocol",
        ws_max_size=config.max_message_bytes,
        ws_per_message_deflate=False,  # blocks are compressed once, when they are cached
        timeout_keep_alive=75,  # seconds; longer than a proxy keeps an idle connection
        timeout_graceful_shutdown=3,
    )


def _install_signal_handler(handler: Callable[[int, FrameType | None], None]) -> None:
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, handler)


def _tune_interpreter() -> None:
    # A computing thread releases the GIL to the event loop after 1 ms, instead of 5 ms.
    sys.setswitchinterval(0.001)
    # Freeing one large block raises glibc's trim threshold to twice its size. Otherwise the heap is trimmed
    # and faulted in again at each iteration of a batch, which makes it a third slower.
    bytes(HEAP_BLOCK_BYTES)
    # Steps are numerous and long-lived, so the default thresholds would only rescan them. `Cache` runs a
    # full collection as it evicts runs.
    gc.freeze()
    gc.set_threshold(20_000, 20, 50)
