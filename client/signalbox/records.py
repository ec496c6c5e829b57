"""Telling Signalbox things: entries, runs, grades and messages. Each answers with the record."""

import uuid
from datetime import datetime
from typing import Literal

from signalbox.exchange import Call, Document, Exchange, given, path_of


def file_entry(
    *,
    title: str,
    body: str,
    source: str | None = None,
    routing_type: str | None = None,
    key: str | None = None,
) -> Exchange[Document]:
    """Add a learning entry to the inbox. The same `key` never adds a second."""
    fields = given(title=title, body=body, source=source, routingType=routing_type)
    return _create("/inbox", fields, key)


def record_run(
    workflow: str,
    *,
    status: Literal["Completed", "Failed"] = "Completed",
    input: str | None = None,
    response: str | None = None,
    version: str | None = None,
    created_at: datetime | None = None,
    key: str | None = None,
) -> Exchange[Document]:
    """Record a run that happened elsewhere. The workflow is created if it is new."""
    fields = given(
        workflowCode=workflow,
        status=status,
        input=input,
        response=response,
        version=version,
        # Without a zone, a time means this machine's, which the server can't know.
        createdAt=created_at and created_at.astimezone().isoformat(),
    )
    return _create("/runs", fields, key)


def set_grade(run: str, grade: int, *, entry: str | None = None) -> Exchange[Document]:
    """Grade a run, named by id, reference or trace id, from 0 to 100. `entry` explains why."""
    fields = given(grading=grade, inboxEntryReference=entry)
    graded: Document = yield Call("PUT", path_of("runs", run, "grading"), fields)
    return graded


def send_message(
    *,
    title: str,
    body: str | None = None,
    assigned_to: str | None = None,
    role: str | None = None,
    priority: Literal["low", "normal", "high", "urgent"] | None = None,
    thread_key: str | None = None,
    key: str | None = None,
) -> Exchange[Document]:
    """Put a message in the feed. Messages with one `thread_key` share a row."""
    fields = given(
        title=title,
        body=body,
        assignedTo=assigned_to,
        role=role,
        priority=priority,
        threadKey=thread_key,
    )
    return _create("/messages", fields, key)


def _create(path: str, fields: Document, key: str | None) -> Exchange[Document]:
    # With a key on every call, a retry after a lost reply can't create the record twice.
    headers = {"Idempotency-Key": key or uuid.uuid4().hex}
    created: Document = yield Call("POST", path, fields, headers=headers)
    return created
