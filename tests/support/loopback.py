"""HTTP servers on loopback that stand in for the world outside."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Received:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Connection(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def serve(self):
        address = urlsplit(self.path)
        body = self.rfile.read(length := int(self.headers.get("Content-Length", 0)))
        if len(body) < length:  # Its sender was killed half way, so it never arrived.
            return
        query = dict(parse_qsl(address.query))
        with suppress(ConnectionError):  # Callers may hang up; some tests make them.
            self.server.answer(
                Received(self.command, address.path, query, self.headers, body), self
            )

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve  # noqa: N815

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def respond(self, status, body, headers=None):
        kind = "text/plain" if isinstance(body, str | bytes) else "application/json"
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.begin(status, {"Content-Type": kind, "Content-Length": len(body), **(headers or {})})
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class LoopbackServer(ThreadingHTTPServer):
    """Serves on a free port inside a `with` block. Subclasses define `answer`."""

    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Connection)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self._arrival = threading.Condition()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def record(self, request):
        with self._arrival:
            self.requests.append(request)
            self._arrival.notify_all()

    def wait_for_requests(self, count, timeout=60):
        with self._arrival:
            arrived = self._arrival.wait_for(lambda: len(self.requests) >= count, timeout)
        assert arrived, f"Expected {count} requests, got {len(self.requests)}."


class OutsideService(LoopbackServer):
    """Somebody's API or webhook receiver.

    Set `respond` to a function from the request to `(status, body)` or `(status, body, headers)`,
    or to None to hang up without an answer.
    """

    def __init__(self):
        super().__init__()
        self.respond = lambda request: (200, {"ok": True})

    def answer(self, request, connection):
        self.record(request)
        if response := self.respond(request):
            connection.respond(*response)
