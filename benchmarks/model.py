"""A model provider on loopback that answers at once, so that only Signalbox's time is counted."""

import contextlib
import json
import queue
import threading
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from benchmarks.timing import HOST

# The two models that do not.
HANGING, REFUSING = "hanging", "refusing"
_COMPLETION = {
    "id": "instant",
    "object": "chat.completion",
    "created": 1,
    "model": "instant",
    "choices": [
        {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "Done."}}
    ],
    "usage": {"prompt_tokens": 20, "completion_tokens": 2, "total_tokens": 22},
}


class InstantModel(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self) -> None:
        super().__init__((HOST, 0), _Call)
        # The `time.perf_counter()` reading at which each call arrived.
        self.arrivals: queue.SimpleQueue[float] = queue.SimpleQueue()

    @property
    def variables(self) -> dict[str, str]:
        return {"OPENAI_API_KEY": "none", "OPENAI_BASE_URL": f"http://{HOST}:{self.server_port}/v1"}


class _Call(BaseHTTPRequestHandler):
    server: InstantModel
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.arrivals.put(time.perf_counter())
        if asked["model"] == HANGING:
            self.rfile.read()  # until the caller gives up
            return
        if asked["model"] == REFUSING:
            body = json.dumps({"error": {"message": "Rate limit reached."}}).encode()
            self.send_response(429)
            self.send_header("Retry-After", "60")
        else:
            body = json.dumps(_COMPLETION).encode()
            self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


@contextlib.contextmanager
def instant_model() -> Iterator[InstantModel]:
    with InstantModel() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
