"""An agent asks a person, waits, and acts on the answer. Escalations work the same way."""

import re
from typing import Any

import orjson
from django.http import HttpResponseBase
from django.urls import URLPattern, path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.exact import ExactParser, ExactRenderer, as_exact_json
from api.execution.view import ExecutionView
from api.execution.waitpoints_shapes import (
    Claim,
    NewEscalation,
    NewMessage,
    NewWaitpoint,
    Report,
    SentMessage,
    WaitpointShape,
)
from api.idempotency import IDEMPOTENCY_KEY
from api.views import answer_later
from approvals.operations import asking
from approvals.operations.claims import claim_request, report_outcome
from approvals.operations.requests import expire_if_overdue, withdraw_request
from approvals.polling import read_waitpoint, wait_for_decision
from approvals.queries.requests import describe_waitpoint
from core.errors import Invalid, Unauthenticated
from feed.operations.messages import send_message

LONGEST_POLL_SECONDS = 120
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")
_WAIT = OpenApiParameter(
    "wait",
    {"type": "integer", "minimum": 0},
    description=f"Seconds to wait for a decision; never more than {LONGEST_POLL_SECONDS}.",
)
_NEW_OR_REPEATED = {201: WaitpointShape, 200: WaitpointShape}


class ExactView(ExecutionView):
    parser_classes = [ExactParser]
    renderer_classes = [ExactRenderer]

    def ask(self, given: dict[str, Any]) -> Response:
        asked = asking.NewRequest(**given)
        waitpoint, is_new = asking.request_decision(actor=self.actor, new=asked)
        return Response(
            describe_waitpoint(expire_if_overdue(waitpoint)), status=201 if is_new else 200
        )


class WaitpointsView(ExactView):
    @extend_schema(summary="Ask for approval", request=NewWaitpoint, responses=_NEW_OR_REPEATED)
    def post(self, request: Request) -> Response:
        return self.ask(NewWaitpoint.read(request.data))


class EscalationsView(ExactView):
    @extend_schema(
        summary="Ask a question, or for leave to use a credential",
        request=NewEscalation,
        responses=_NEW_OR_REPEATED,
    )
    def post(self, request: Request) -> Response:
        return self.ask(NewEscalation.read(request.data))


class WaitpointView(ExactView):
    @extend_schema(summary="Wait for the decision", parameters=[_WAIT], responses=WaitpointShape)
    def get(self, request: Request, id: str) -> HttpResponseBase:
        seconds = _seconds(request.query_params.get("wait") or "0")
        waitpoint = read_waitpoint(self.actor, id)
        if not (seconds and waitpoint.is_pending):
            return Response(describe_waitpoint(waitpoint))

        async def decision() -> orjson.Fragment:
            try:
                decided = await wait_for_decision(self.actor, waitpoint.id, seconds)
            except Unauthenticated:
                decided = waitpoint  # The 200 has gone out. The next poll gets the 401.
            return orjson.Fragment(as_exact_json(describe_waitpoint(decided)))

        return answer_later(decision)

    @extend_schema(summary="Withdraw the request", responses={200: WaitpointShape})
    def delete(self, request: Request, id: str) -> Response:
        waitpoint = withdraw_request(actor=self.actor, request=read_waitpoint(self.actor, id))
        return Response(describe_waitpoint(waitpoint))


class ClaimView(ExactView):
    @extend_schema(
        summary="Become the one caller that acts on an approval",
        request=Claim,
        responses=WaitpointShape,
    )
    def post(self, request: Request, id: str) -> Response:
        found, given = read_waitpoint(self.actor, id), Claim.read(request.data)
        claimed = claim_request(actor=self.actor, request=found, **given)
        return Response(describe_waitpoint(claimed))


class OutcomeView(ExactView):
    @extend_schema(summary="Say how it went", request=Report, responses=WaitpointShape)
    def post(self, request: Request, id: str) -> Response:
        found, given = read_waitpoint(self.actor, id), Report.read(request.data)
        reported = report_outcome(actor=self.actor, request=found, **given)
        return Response(describe_waitpoint(reported))


class MessagesView(ExecutionView):
    @extend_schema(
        summary="Tell people something",
        parameters=[IDEMPOTENCY_KEY],
        request=NewMessage,
        responses={201: SentMessage},
    )
    def post(self, request: Request) -> Response:
        given = NewMessage.read(request.data)

        def send() -> dict[str, Any]:
            item = send_message(actor=self.actor, **given)
            return {"id": item.id, "threadKey": item.thread_key, "count": item.count}

        return self.create_once(send)


def _seconds(text: str) -> float:
    if not _SECONDS.fullmatch(text):
        raise Invalid("Give a number of seconds.", field="wait")
    return min(float(text), LONGEST_POLL_SECONDS)


def _paths(collection: str, asking: type[ExactView]) -> list[URLPattern]:
    return [
        path(collection, asking.as_view()),
        path(f"{collection}/<str:id>", WaitpointView.as_view()),
        path(f"{collection}/<str:id>/claim", ClaimView.as_view()),
        path(f"{collection}/<str:id>/outcome", OutcomeView.as_view()),
    ]


urlpatterns = [
    *_paths("waitpoints", WaitpointsView),
    *_paths("escalations", EscalationsView),
    path("messages", MessagesView.as_view()),
]
