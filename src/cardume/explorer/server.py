"""Serve the page and its answers, to this computer and this page only."""

import errno
import json
import os
import socket
import sys
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from socketserver import ThreadingTCPServer
from typing import Any

from threadpoolctl import threadpool_limits

from cardume.explorer.answers import Answers
from cardume.explorer.state import read_state

MOST_BYTES = 2**20
_MOST_DISCARDED = 2**25
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingTCPServer):
    """Listens as soon as it is made. Port 0 takes any free one."""

    daemon_threads = True
    request_queue_size = 64
    allow_reuse_address = os.name != "nt"  # Windows would share a port that is in use.

    def __init__(self, answers: Answers, port: int) -> None:
        if not 0 <= port <= 65535:
            raise ValueError(f"--port is {port}; give 1 to 65535, or 0 for any free port.")
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            reason = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
            raise OSError(
                f"Port {port} {reason}. Choose another with --port, or any free one with --port 0."
            ) from None
        port = self.server_address[1]
        self.answers, self.url = answers, f"http://127.0.0.1:{port}/"
        self.hosts = {name + f":{port}" * (port != 80) for name in ("127.0.0.1", "localhost")}
        # Read once, so that no request ever names a path on the disk.
        self.pages = {
            f"/{file.name}": (file.read_bytes(), _TYPES[suffix])
            for file in files(__package__).joinpath("static").iterdir()
            if (suffix := file.name.rpartition(".")[2]) in _TYPES
        }
        self.pages["/"] = self.pages["/index.html"]

    def serve(self) -> None:
        """Warm up and answer, until Ctrl-C."""
        # A step waits this long for the interpreter after each kernel, while a review runs.
        sys.setswitchinterval(2e-4)
        with threadpool_limits(1):  # Leave the other cores to the browser.
            threading.Thread(target=self.answers.warm_up, daemon=True).start()
            self.serve_forever()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A tab may close at any time.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 30

    def parse_request(self) -> bool:
        """Refuse other sites' pages, and other names that have been pointed at this computer."""
        if not super().parse_request():
            return False
        hosts, origin = self.headers.get_all("Host", []), self.headers.get("Origin")
        if len(hosts) != 1 or hosts[0] not in self.server.hosts:
            self.send_error(HTTPStatus.FORBIDDEN, f"Unknown Host. Open {self.server.url}")
        elif origin not in (None, f"http://{hosts[0]}"):
            self.send_error(HTTPStatus.FORBIDDEN, "Requests from another Origin are refused.")
        elif self.command not in ("GET", "POST"):
            self.send_error(HTTPStatus.METHOD_NOT_ALLOWED, "Use GET or POST.")
        else:
            return True
        return False

    def do_GET(self) -> None:
        if page := self.server.pages.get(self.path.partition("?")[0]):
            self._send(HTTPStatus.OK, *page)
        else:
            self.send_error(HTTPStatus.NOT_FOUND, f"No such page. Open {self.server.url}")

    def do_POST(self) -> None:
        folder, _, name = self.path.rpartition("/")
        length = self.headers.get("Content-Length", "")
        if folder != "/api" or name not in self.server.answers.questions:
            self.send_error(HTTPStatus.NOT_FOUND, "There is no such question.")
        elif self.headers.get_content_type() != "application/json":
            self.send_error(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send application/json.")
        elif not length.isdecimal():
            self.send_error(HTTPStatus.LENGTH_REQUIRED, "Give a Content-Length.")
        elif len(length) > 12 or int(length) > MOST_BYTES:
            self.send_error(413, f"A request may hold at most {MOST_BYTES:,} bytes.")
        else:
            self._answer(name, self.rfile.read(int(length)))

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self.close_connection = True  # The body may not have been read.
        self._send_json(code, {"error": message or HTTPStatus(code).phrase})
        # Closing on a client that is still sending would reset it before it had read the answer.
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
            self.connection.settimeout(1)
            self.rfile.read(_MOST_DISCARDED)

    def log_message(self, format: str, *args: Any) -> None:
        """Keep the terminal quiet."""

    def _answer(self, name: str, body: bytes) -> None:
        try:
            answer = self.server.answers.questions[name](read_state(json.loads(body)))
        except json.JSONDecodeError, UnicodeDecodeError, RecursionError:
            self.send_error(HTTPStatus.BAD_REQUEST, "The request is not valid JSON.")
        except ValueError as error:
            self.send_error(HTTPStatus.BAD_REQUEST, str(error))
        except Exception:
            self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR, "Cardume failed; see its terminal.")
            raise
        else:
            self._send_json(HTTPStatus.OK, answer)

    def _send_json(self, code: int, content: Any) -> None:
        self._send(code, json.dumps(content, separators=(",", ":")).encode(), "application/json")

    def _send(self, code: int, body: bytes, kind: str) -> None:
        self.send_response(code)
        headers = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        if self.close_connection:
            headers["Connection"] = "close"
        for name, value in (_HEADERS | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
