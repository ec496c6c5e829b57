"""From OTLP's messages to plain spans and events."""

import base64
import time
from collections.abc import Iterable, Iterator
from typing import Any

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1 import trace_pb2

from core.errors import TooLarge
from core.limits import SPANS_PER_REQUEST
from traces.spans.facts import identity_in
from traces.spans.records import Attributes, Event, Span
from traces.spans.values import as_text

TRACE_ID_BYTES = 16
SPAN_ID_BYTES = 8
PARENT_IS_REMOTE = trace_pb2.SPAN_FLAGS_CONTEXT_IS_REMOTE_MASK
FAILED = trace_pb2.Status.STATUS_CODE_ERROR


def spans_in(export: ExportTraceServiceRequest) -> Iterator[Span]:
    _check_count(len(scope.spans) for each in export.resource_spans for scope in each.scope_spans)
    for group in export.resource_spans:
        resource = identity_in(_attributes(group.resource.attributes))
        for scope in group.scope_spans:
            for span in scope.spans:
                yield _span(span, resource)


def events_in(export: ExportLogsServiceRequest) -> Iterator[Event]:
    _check_count(len(s.log_records) for each in export.resource_logs for s in each.scope_logs)
    for group in export.resource_logs:
        for scope in group.scope_logs:
            for record in scope.log_records:
                attributes = _attributes(record.attributes)
                yield Event(
                    _id(record.trace_id, TRACE_ID_BYTES),
                    _id(record.span_id, SPAN_ID_BYTES),
                    record.event_name or as_text(attributes.get("event.name")),
                    record.time_unix_nano or record.observed_time_unix_nano,
                    attributes,
                    _value(record.body),
                )


def _check_count(counts: Iterable[int]) -> None:
    if sum(counts) > SPANS_PER_REQUEST:
        raise TooLarge(f"Send at most {SPANS_PER_REQUEST:,} spans or log records in one request.")


def _span(span: trace_pb2.Span, resource: dict[str, str]) -> Span:
    trace_id, span_id = _id(span.trace_id, TRACE_ID_BYTES), _id(span.span_id, SPAN_ID_BYTES)
    start = span.start_time_unix_nano or span.end_time_unix_nano or time.time_ns()
    status, events, links = span.status, span.events, span.links
    return Span(
        trace_id,
        span_id,
        _id(span.parent_span_id, SPAN_ID_BYTES),
        bool(span.flags & PARENT_IS_REMOTE),
        span.name,
        start,
        max(span.end_time_unix_nano, start),
        status.code == FAILED,
        status.message,
        _attributes(span.attributes),
        resource,
        [
            Event(trace_id, span_id, each.name, each.time_unix_nano, _attributes(each.attributes))
            for each in events
        ],
        _id(links[0].trace_id, TRACE_ID_BYTES) if links else "",
    )


def _id(raw: bytes, length: int) -> str:
    """Blank unless valid: the right length, and not all zeros."""
    return raw.hex() if len(raw) == length and any(raw) else ""


def _attributes(pairs: Iterable[KeyValue]) -> Attributes:
    return {pair.key: pair.value.string_value or _value(pair.value) for pair in pairs}


def _value(value: AnyValue) -> Any:
    match value.WhichOneof("value"):
        case None:
            return None
        case "array_value":
            return [_value(item) for item in value.array_value.values]
        case "kvlist_value":
            return _attributes(value.kvlist_value.values)
        case "bytes_value":
            return base64.b64encode(value.bytes_value).decode()
        case scalar:
            return getattr(value, scalar)
