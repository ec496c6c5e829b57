"""Runs that are followed live, and continued a message at a time."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.execution.view import ExecutionViewSet
from api.fields import Text
from api.idempotency import IDEMPOTENCY_KEY, once
from api.serializers import BodySerializer, Serializer
from core.streams import SERVER_STOPPING, event_stream
from core.threads import in_database
from runner.chat import Turn, abandon_turn, close_chat, send_message, stop_turn
from runner.live import Event, events_of
from workflows.models import Run, RunStatus
from workflows.queries.runs import find_run

_EVENTS = {
    (200, "text/event-stream"): OpenApiResponse(
        {"type": "object", "properties": {"data": {"type": "string"}}, "required": ["data"]},
        "Server-sent events, each a JSON object whose `type` is run_started, status, thinking, "
        "text, tool_call, tool_result, error or done.",
    )
}
streams_a_turn = extend_schema(parameters=[IDEMPOTENCY_KEY], responses=_EVENTS)


class NextMessageSerializer(BodySerializer):
    inputMessage = Text(source="message")


class RunStateSerializer(Serializer):
    runId = serializers.UUIDField(source="id")
    status = serializers.ChoiceField(RunStatus.values)


class ChatViewSet(ExecutionViewSet):
    lookup_url_kwarg = "run"
    serializer_class = RunStateSerializer
    body_serializers = {"messages": NextMessageSerializer}
    needs = dict.fromkeys(("messages", "stop", "complete"), (Permission.RUN,))

    def get_object(self) -> Run:
        return find_run(self.actor, self.kwargs["run"])

    @streams_a_turn
    @action(["post"], detail=True)
    def messages(self, request: Request, run: str) -> StreamingHttpResponse:
        """Continue a chat."""
        chat, given = self.get_object(), self.validated_body()
        turn = turn_once(self, lambda: send_message(actor=self.actor, run=chat, **given))
        return event_stream(narrated(turn))

    @action(["post"], detail=True)
    def stop(self, request: Request, run: str) -> Response:
        """Stop a turn, and leave the chat open."""
        return self.answer(stop_turn(actor=self.actor, run=self.get_object()))

    @action(["post"], detail=True)
    def complete(self, request: Request, run: str) -> Response:
        """Close a chat."""
        return self.answer(close_chat(actor=self.actor, run=self.get_object()))


def turn_once(view: ExecutionViewSet, begin: Callable[[], Turn]) -> Turn:
    """A repeat of an Idempotency-Key follows the first call's turn, and starts nothing."""

    def begun() -> dict[str, Any]:
        turn = begin()
        return {"run": turn.run.id, "position": turn.first_position}

    answer = once(view.request, view.brain, begun)
    return Turn(find_run(view.actor, answer["run"]), answer["position"])


def _frame(event: Event | None) -> bytes:
    # A comment keeps proxies from closing a quiet stream.
    return f"data: {json.dumps(event)}\n\n".encode() if event else b": waiting\n\n"


async def refused(message: str) -> AsyncIterator[bytes]:
    yield _frame({"type": "error", "message": message})
    yield _frame({"type": "done"})


async def narrated(turn: Turn) -> AsyncIterator[bytes]:
    try:
        yield _frame({"type": "run_started", "runId": str(turn.run.id)})
        async with aclosing(events_of(turn.run.id, position=turn.first_position)) as events:
            async for event in events:
                yield _frame(event)
    except (asyncio.CancelledError, GeneratorExit) as ending:
        # When it is the server that leaves, the run goes on under another worker.
        if SERVER_STOPPING not in ending.args:
            await in_database(abandon_turn, turn)
        raise
    yield _frame({"type": "done"})
