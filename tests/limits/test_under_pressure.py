"""The largest and oddest input at full size."""

import gzip
import resource
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from core import limits
from tests.support.otlp import JSON, PROTOBUF, Trace, span_export

pytestmark = pytest.mark.soak

HEADROOM = 768 * limits.MEBIBYTE


def filled(unit, size):
    return unit * (size // len(unit) - 100)


def inside_fields(body, *tags):
    """Protobuf: the body as a message inside each of these fields, innermost first."""
    for tag in tags:
        length = [len(body) >> shift & 0x7F | 0x80 for shift in (0, 7, 14)] + [len(body) >> 21]
        body = bytes([tag, *length]) + body
    return body


def excessive_requests():
    """(path, content type, body, status). Exports are sent compressed."""
    spans = b'{"resourceSpans":[{"scopeSpans":[{"spans":[%s{}]}]}]}'
    empty_attributes = filled(b"\x4a\x00", limits.INFLATED_BYTES)
    yield (
        "/v1/traces",
        PROTOBUF,
        inside_fields(filled(b"\x12\x00", limits.INFLATED_BYTES), 0x12, 0x0A),
        413,
    )
    yield "/v1/traces", PROTOBUF, inside_fields(empty_attributes, 0x12, 0x12, 0x0A), 413
    yield (
        "/v1/traces",
        PROTOBUF,
        inside_fields(filled(b"\x12\x00", 2 * limits.EXPORT_VALUES), 0x12, 0x0A),
        413,
    )
    yield "/v1/logs", PROTOBUF, filled(b"\x0a\x00", limits.INFLATED_BYTES), 413
    yield "/v1/traces", JSON, spans % filled(b"{},", limits.INFLATED_BYTES), 413
    yield "/v1/traces", JSON, spans % filled(b"{},", 3 * limits.EXPORT_VALUES), 413
    yield "/v1/traces", JSON, bytes(4 * limits.INFLATED_BYTES), 413
    for path in ("/inbox", "/waitpoints", "/mcp"):
        yield path, JSON, b"[%s[]]" % filled(b"[],", limits.BODY_BYTES), 413
        yield path, JSON, b'[%s""]' % filled(b'"ab",', limits.BODY_BYTES), 413
        yield path, JSON, b"[" * 50_000, 400


@pytest.mark.skipif(sys.platform != "linux", reason="caps another process's memory")
def test_under_a_memory_cap_excess_is_refused_and_large_work_is_kept(own_server):
    tenant = own_server.start("--no-worker").tenant()
    process = psutil.Process(own_server.process.pid)

    with tenant.http() as agent, ThreadPoolExecutor(8) as senders:
        assert all(senders.map(lambda _: agent.post("/v1/traces", json={}).is_success, range(64)))
        cap = process.memory_info().data + HEADROOM
        process.rlimit(resource.RLIMIT_DATA, (cap, cap))

        for path, content_type, body, status in excessive_requests():
            headers = {"Content-Type": content_type}
            if path.startswith("/v1/"):
                body, headers["Content-Encoding"] = gzip.compress(body, 1), "gzip"
            response = agent.post(path, content=body, headers=headers)
            assert response.status_code == status, (path, response.content)

        vast = (bytes(limits.MEBIBYTE) for _ in range(200))
        assert agent.post("/inbox", content=vast).status_code == 413

        trace = Trace()
        chats = [trace.chat(number, "Go on", "Done") for number in range(3, 2_001)]
        export = span_export(trace.agent(), trace.chat(2, "Hi", "x" * 5_000_000), *chats)
        assert agent.post("/v1/traces", json=export).json() == {}
        assert agent.get(f"/runs/{trace.id}").is_success

    assert [line for line in own_server.log.read_text().splitlines() if "Traceback" in line] == []
