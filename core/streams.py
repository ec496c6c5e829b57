"""Responses that go on after their view has returned."""

from collections.abc import AsyncIterable, Iterable

from django.http import StreamingHttpResponse

# The message of the CancelledError that ends a streamed response when the server is stopping.
# Without it, the client has gone.
SERVER_STOPPING = "The server is stopping."


def event_stream(frames: AsyncIterable[bytes] | Iterable[bytes]) -> StreamingHttpResponse:
    """Server-sent events, which no proxy should hold back."""
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(frames, content_type="text/event-stream", headers=headers)
