"""Large exports are read one at a time, and ordinary ones never wait for them."""

import gzip
import json
from contextlib import closing, contextmanager

import pytest

from api.otlp.memory import Allowance
from core.limits import ORDINARY_EXPORT_BYTES, ORDINARY_EXPORT_VALUES
from tests.support.otlp import JSON, PROTOBUF, Trace, post, send_spans
from workflows.models import Run

LONG = b"{}" + b" " * ORDINARY_EXPORT_BYTES
LARGE_EXPORTS = {
    "as sent": (LONG, JSON, False),
    "inflated": (gzip.compress(LONG), JSON, True),
    "values": (json.dumps({"novel": [[0] * 10] * 50_000}).encode(), JSON, False),
    "fields": (b"\x12\x00" * (ORDINARY_EXPORT_VALUES + 1), PROTOBUF, False),
}


@contextmanager
def another_large_export():
    with closing(Allowance()) as allowance:
        allowance.enlarge()
        yield


@pytest.mark.parametrize("path", ["/v1/traces", "/v1/logs"])
@pytest.mark.parametrize("large", LARGE_EXPORTS)
def test_a_second_large_export_is_told_when_to_come_back(api, path, large):
    with another_large_export():
        refused = post(api, path, *LARGE_EXPORTS[large])

    assert (refused.status_code, refused["Retry-After"]) == (503, "2")
    assert refused["Content-Type"] == LARGE_EXPORTS[large][1]
    assert post(api, path, *LARGE_EXPORTS[large]).status_code == 200


@pytest.mark.parametrize("encoding", [JSON, PROTOBUF])
def test_a_long_run_with_a_long_step_is_stored_meanwhile(api, encoding):
    trace = Trace()
    chats = [trace.chat(number, "Go on", "Done") for number in range(3, 2_001)]
    spans = trace.agent(), trace.chat(2, "Hi", "b" * 5_000_000), *chats

    with another_large_export():
        send_spans(api, *spans, encoding=encoding, compress=True)

    assert Run.objects.get().trace_id == trace.id


def test_a_large_export_that_is_refused_gives_up_its_turn(api):
    assert post(api, "/v1/traces", LONG + b"}").status_code == 400
    assert post(api, "/v1/traces", LONG).status_code == 200
