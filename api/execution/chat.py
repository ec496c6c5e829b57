"""Runs that are followed live, and continued a message at a time."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from typing import Any

from django.http import StreamingHttpResponse
from django.urls import path
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import Body, Shape, Text
from api.execution.view import ExecutionView
from api.execution.workflows import RunRequest
from api.idempotency import IDEMPOTENCY_KEY, once
from core.errors import Conflict, Forbidden, NotFound
from core.streams import SERVER_STOPPING, event_stream
from core.threads import in_database
from runner.chat import Turn, abandon_turn, close_chat, send_message, start_chat, stop_turn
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


class NextMessage(Body):
    inputMessage = Text(source="message")


class RunState(Shape):
    runId = serializers.UUIDField()
    status = serializers.ChoiceField(RunStatus.values)


class TurnView(ExecutionView):
    def turn_once(self, begin: Callable[[], Turn]) -> Turn:
        """A repeat of an Idempotency-Key follows the first call's turn, and starts nothing."""

        def begun() -> dict[str, Any]:
            turn = begin()
            return {"run": turn.run.id, "position": turn.first_position}

        answer = once(self.request, self.brain, begun)
        return Turn(find_run(self.actor, answer["run"]), answer["position"])


class RunSyncView(TurnView):
    @extend_schema(
        summary="Start a chat, and stream its turn",
        parameters=[IDEMPOTENCY_KEY],
        request=RunRequest,
        responses=_EVENTS,
    )
    def post(self, request: Request, code: str) -> StreamingHttpResponse:
        given = RunRequest.read(request.data)
        given.pop("callback_url", None)  # The stream itself says when the turn has ended.
        try:
            turn = self.turn_once(lambda: start_chat(actor=self.actor, code=code, **given))
        except (NotFound, Conflict, Forbidden) as refusal:
            return event_stream(_refused(refusal.message))
        return event_stream(_narrated(turn))


class MessagesView(TurnView):
    @extend_schema(
        summary="Continue a chat",
        parameters=[IDEMPOTENCY_KEY],
        request=NextMessage,
        responses=_EVENTS,
    )
    def post(self, request: Request, run: str) -> StreamingHttpResponse:
        chat = find_run(self.actor, run)
        given = NextMessage.read(request.data)
        turn = self.turn_once(lambda: send_message(actor=self.actor, run=chat, **given))
        return event_stream(_narrated(turn))


class StopView(ExecutionView):
    @extend_schema(summary="Stop a turn, and leave the chat open", request=None, responses=RunState)
    def post(self, request: Request, run: str) -> Response:
        return _state_of(stop_turn(actor=self.actor, run=find_run(self.actor, run)))


class CompleteView(ExecutionView):
    @extend_schema(summary="Close a chat", request=None, responses=RunState)
    def post(self, request: Request, run: str) -> Response:
        return _state_of(close_chat(actor=self.actor, run=find_run(self.actor, run)))


def _state_of(run: Run) -> Response:
    return Response({"runId": run.id, "status": run.status})


def _frame(event: Event | None) -> bytes:
    # A comment keeps proxies from closing a quiet stream.
    return f"data: {json.dumps(event)}\n\n".encode() if event else b": waiting\n\n"


async def _refused(message: str) -> AsyncIterator[bytes]:
    yield _frame({"type": "error", "message": message})
    yield _frame({"type": "done"})


async def _narrated(turn: Turn) -> AsyncIterator[bytes]:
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


urlpatterns = [
    path("workflows/<path:code>/run/sync", RunSyncView.as_view()),
    path("runs/<str:run>/messages", MessagesView.as_view()),
    path("runs/<str:run>/stop", StopView.as_view()),
    path("runs/<str:run>/complete", CompleteView.as_view()),
]
