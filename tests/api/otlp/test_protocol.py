import gzip
import json
import zlib

import pytest
from django.db import OperationalError, connection
from django.test.client import FakePayload
from django.test.utils import CaptureQueriesContext
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from rest_framework.test import APIClient

from core.limits import INFLATED_BYTES
from tests.support.otlp import JSON, PROTOBUF, Trace, post, send_logs, send_spans, span_export
from traces.models import SpanBatch
from traces.queries.transcript import steps_of
from workflows.models import Run


def test_one_trace_sent_four_ways_gives_the_same_run(api):
    seen = []
    for encoding in (JSON, PROTOBUF):
        for compress in (False, True):
            trace = Trace()
            spans = trace.agent(), trace.chat(2, "Où est 7 ?", "Shipped")
            response = send_spans(api, *spans, encoding=encoding, compress=compress)
            assert response["Content-Type"] == encoding
            assert response.content == (b"{}" if encoding == JSON else b"")
            run = Run.objects.get(trace_id=trace.id)
            said = [(step.role, step.content) for step in steps_of(run)]
            seen.append((run.workflow.code, run.status, run.input_tokens, said))

    said = [("user", "Où est 7 ?"), ("assistant", "Shipped")]
    assert seen == [("support", "Completed", 10, said)] * 4


def test_json_may_have_upper_case_ids_numeric_times_and_unknown_fields(api):
    trace = Trace()
    span = trace.agent(traceId=trace.id.upper(), startTimeUnixNano=trace.began, novel={"a": 1})

    response = post(api, "/v1/traces", json.dumps(span_export(span)), f"{JSON}; charset=utf-8")

    assert response.status_code == 200
    assert Run.objects.get(trace_id=trace.id).created_at.timestamp() == trace.began / 1e9


@pytest.mark.parametrize("path", ["/v1/traces", "/v1/logs"])
@pytest.mark.parametrize(("encoding", "body"), [(JSON, b"{}"), (PROTOBUF, b"")])
def test_an_empty_export_succeeds(api, path, encoding, body):
    response = api.request(
        REQUEST_METHOD="POST",
        PATH_INFO=path,
        CONTENT_TYPE=encoding,
        **{"wsgi.input": FakePayload(body)},
    )

    assert (response.status_code, response.content) == (200, body)


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b"\xff\xfe\xfd",
        b"[" * 100_000,
        b'{"resourceSpans": 3}',
        b'{"resourceSpans": [7]}',
        b'{"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": 7}]}]}]}',
        b'{"resourceSpans": [{"scopeSpans": [{"spans": [{"startTimeUnixNano": 1e999}]}]}]}',
        b'{"resourceSpans": [{"scopeSpans": [{"spans": [{"kind": [2]}]}]}]}',
        b'{"resourceSpans": [{"scopeSpans": [{"spans": [{"status": 2}]}]}]}',
    ],
    ids=lambda body: repr(body[-28:]),
)
def test_json_that_is_not_an_export_is_refused_for_good(api, body):
    response = post(api, "/v1/traces", body)

    assert response.status_code == 400
    assert "not an OTLP" in response.json()["message"]


def test_a_refusal_of_protobuf_is_a_protobuf_status(api):
    response = post(api, "/v1/traces", b"\xff\xff\xff", PROTOBUF)

    assert (response.status_code, response["Content-Type"]) == (400, PROTOBUF)
    assert "not an OTLP" in Status.FromString(response.content).message


def test_gzip_that_is_cut_off_is_refused(api):
    body = gzip.compress(json.dumps(span_export(Trace().agent())).encode())

    assert post(api, "/v1/traces", body[:-6], compressed=True).status_code == 400
    assert not Run.objects.exists()


def test_gzip_that_inflates_past_the_limit_is_too_large(api):
    response = post(api, "/v1/traces", gzip.compress(bytes(INFLATED_BYTES + 1), 1), JSON, True)

    assert response.status_code == 413
    assert "inflates" in response.json()["message"]


def test_deflate_is_read_with_the_same_care(api):
    def status_of(body):
        headers = {"Content-Encoding": "deflate"}
        return api.generic("POST", "/v1/traces", body, JSON, headers=headers).status_code

    whole = zlib.compress(json.dumps(span_export(Trace().agent())).encode())
    too_large = zlib.compress(bytes(INFLATED_BYTES + 1), 1)

    assert [*map(status_of, (whole[:-2], whole + b"x", too_large, whole))] == [400, 400, 413, 200]
    assert Run.objects.count() == 1


def test_too_many_spans_in_one_request_are_refused_whole(api, monkeypatch):
    monkeypatch.setattr("api.otlp.reading.SPANS_PER_REQUEST", 2)
    export = span_export(*(Trace().agent() for _ in range(3)))

    assert post(api, "/v1/traces", json.dumps(export)).status_code == 413
    assert not Run.objects.exists()


def test_other_content_types_and_compressions_are_unsupported(api):
    brotli = api.generic("POST", "/v1/traces", b"x", JSON, headers={"Content-Encoding": "br"})

    assert post(api, "/v1/traces", b"x", "text/plain").status_code == 415
    assert brotli.status_code == 415


def test_an_export_needs_a_brain_key(db, api_as, owner):
    for client in (APIClient(), api_as(owner)):
        response = post(client, "/v1/traces", b"\n\x00", PROTOBUF)

        assert response.status_code == 401
        assert Status.FromString(response.content).message


def test_a_span_with_a_bad_id_is_rejected_alone(api):
    trace = Trace()
    good, zeros = trace.agent(), trace.agent(traceId="0" * 32)

    as_json = send_spans(api, good, zeros, trace.agent(spanId="not hex")).json()
    as_protobuf = send_spans(api, good, zeros, encoding=PROTOBUF).content

    assert as_json["partialSuccess"]["rejectedSpans"] == "2"
    assert "valid trace id" in as_json["partialSuccess"]["errorMessage"]
    assert ExportTraceServiceResponse.FromString(as_protobuf).partial_success.rejected_spans == 1
    assert Run.objects.count() == 1


def test_spans_past_the_limit_of_a_trace_are_reported_as_rejected(api, monkeypatch):
    monkeypatch.setattr("engine.traces.receiving.SPANS_PER_TRACE", 2)
    trace = Trace()
    send_spans(api, trace.agent())

    response = send_spans(api, trace.chat(2, "a", "b"), trace.chat(3, "c", "d"))

    assert response.json()["partialSuccess"]["rejectedSpans"] == "1"
    assert Run.objects.get().input_tokens == 10


def test_ordinary_log_records_are_reported_as_not_kept(api):
    response = send_logs(api, Trace().log("", {}, body="Listening on port 80"))

    assert response.json()["partialSuccess"]["rejectedLogRecords"] == "1"


def test_a_database_fault_asks_for_a_retry_and_stores_nothing(api):
    def fail_on_runs(execute, sql, *rest):
        if sql.startswith(f'INSERT INTO "{Run._meta.db_table}"'):
            raise OperationalError("disk full")
        return execute(sql, *rest)

    with connection.execute_wrapper(fail_on_runs):
        response = post(api, "/v1/traces", json.dumps(span_export(Trace().agent())))

    assert response.status_code == 503
    assert int(response["Retry-After"]) > 0
    assert not SpanBatch.objects.exists()


def test_an_export_takes_as_many_queries_for_many_traces_as_for_one(api):
    # SQLite takes few values in one statement, so there Django splits larger inserts.
    many = 50 if connection.vendor == "postgresql" else 15

    def queries_for(count):
        traces = [Trace() for _ in range(count)]
        with CaptureQueriesContext(connection) as queries:
            send_spans(api, *(trace.chat(2, "Hi", "Hello") for trace in traces))
            send_spans(api, *(trace.agent() for trace in traces))
        return len(queries)

    queries_for(1)

    assert queries_for(many) == queries_for(1)
