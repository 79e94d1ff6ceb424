"""Serves a built copy of TensorFlow Playground on loopback, as the baseline of the cold loads."""

import gzip
import mimetypes
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

# Blocks its web fonts and analytics in the browser, before any connection to their hosts.
CONTENT_SECURITY_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:"


@contextmanager
def serve_playground(directory: Path) -> Iterator[str]:
    """Serve the files in `directory`, which are gzipped in advance, and yield the URL of its index.html."""
    bodies = {
        f"/{path.name}": gzip.compress(path.read_bytes()) for path in directory.iterdir() if path.is_file()
    }
    if "/index.html" not in bodies:
        raise FileNotFoundError(f"The Playground directory {directory} has no index.html.")

    class RequestHandler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            if self.path not in bodies:
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", mimetypes.guess_type(self.path)[0] or "text/plain")
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(bodies[self.path])))
            self.send_header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
            self.end_headers()
            self.wfile.write(bodies[self.path])

        def log_message(self, format: str, *arguments: object) -> None:
            """Disables the access log."""

    with ThreadingHTTPServer(("127.0.0.1", 0), RequestHandler) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/index.html"
        finally:
            server.shutdown()
