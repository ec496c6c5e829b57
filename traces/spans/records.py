"""Spans and events as they were sent, and the form in which they are stored."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import orjson

Attributes = dict[str, Any]

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass
class Event:
    """A span event or a log record. Times are nanoseconds since 1970; ids are lower-case hex."""

    trace_id: str
    span_id: str
    name: str
    at: int
    attributes: Attributes
    body: Any = None


@dataclass
class Span:
    trace_id: str
    span_id: str
    parent_id: str
    parent_is_remote: bool
    name: str
    start: int
    end: int
    failed: bool
    status_message: str
    attributes: Attributes
    resource: dict[str, str]
    events: list[Event]
    linked_trace_id: str


def moment(nanoseconds: int) -> datetime:
    return EPOCH + timedelta(microseconds=nanoseconds // 1000)


def pack(spans: Iterable[Span], events: Iterable[Event]) -> bytes:
    # Each model call repeats the conversation so far, so even the fastest level saves most of it.
    return zlib.compress(orjson.dumps([list(spans), list(events)]), level=1)


def unpack(batches: Iterable[bytes | memoryview]) -> dict[str, Span]:
    """One trace's spans by id, each joined by the log records that name it."""
    spans: dict[str, Span] = {}
    logged: dict[bytes, Event] = {}
    for batch in batches:
        stored_spans, stored_events = orjson.loads(zlib.decompress(batch))
        for fields in stored_spans:
            fields["events"] = [Event(**event) for event in fields["events"]]
            spans[fields["span_id"]] = Span(**fields)
        # A log record has no id, so one that was sent twice is known by its content.
        logged |= {orjson.dumps(fields): Event(**fields) for fields in stored_events}
    for event in sorted(logged.values(), key=lambda event: event.at):
        if event.span_id in spans:
            spans[event.span_id].events.append(event)
    return spans
