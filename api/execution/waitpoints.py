"""An agent asks a person, waits, and acts on the answer. Escalations work the same way."""

import re
from contextlib import suppress

import orjson
from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.exact import ExactParser, ExactRenderer, as_exact_json
from api.execution.view import ExecutionViewSet
from api.execution.waitpoint_serializers import (
    ClaimSerializer,
    NewEscalationSerializer,
    NewMessageSerializer,
    NewWaitpointSerializer,
    ReportSerializer,
    SentMessageSerializer,
    WaitpointSerializer,
)
from api.idempotency import takes_idempotency_key
from api.views import answer_later
from approvals.models import ApprovalRequest
from approvals.operations.asking import NewRequest, request_decision
from approvals.operations.claims import claim_request, report_outcome
from approvals.operations.requests import expire_if_overdue, withdraw_request
from approvals.polling import read_waitpoint, wait_for_decision
from core.errors import Invalid, Unauthenticated
from core.stopping import until_stopping
from feed.operations.messages import send_message

LONGEST_POLL_SECONDS = 120
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")
_WAIT = OpenApiParameter(
    "wait",
    {"type": "integer", "minimum": 0},
    description=f"Seconds to wait for a decision; never more than {LONGEST_POLL_SECONDS}.",
)


class WaitpointViewSet(ExecutionViewSet):
    parser_classes = [ExactParser]
    renderer_classes = [ExactRenderer]
    lookup_url_kwarg = "id"
    serializer_class = WaitpointSerializer
    query_parameters = {"retrieve": [_WAIT]}
    body_serializers = {
        "create": NewWaitpointSerializer,
        "claim": ClaimSerializer,
        "outcome": ReportSerializer,
    }
    needs = {
        **dict.fromkeys(("create", "destroy", "claim", "outcome"), (Permission.ASK,)),
        "retrieve": (),  # `find_waitpoint` admits a key that may either ask or read.
    }

    def get_object(self) -> ApprovalRequest:
        return read_waitpoint(self.actor, self.kwargs["id"])

    @extend_schema(responses={201: WaitpointSerializer, 200: WaitpointSerializer})
    def create(self, request: Request) -> Response:
        """Ask for approval."""
        asked = NewRequest(**self.validated_body())
        waitpoint, is_new = request_decision(actor=self.actor, new=asked)
        return self.answer(expire_if_overdue(waitpoint), status=201 if is_new else 200)

    def retrieve(self, request: Request, id: str) -> HttpResponseBase:
        """Wait for the decision."""
        seconds = _seconds(request.query_params.get("wait") or "0")
        waitpoint = self.get_object()
        if not (seconds and waitpoint.is_pending):
            return self.answer(waitpoint)

        async def decision() -> orjson.Fragment:
            decided = waitpoint
            with suppress(Unauthenticated):  # The 200 has gone out. The next poll gets the 401.
                async with until_stopping():
                    decided = await wait_for_decision(self.actor, waitpoint.id, seconds)
            return orjson.Fragment(as_exact_json(self.get_serializer(decided).data))

        return answer_later(decision)

    @extend_schema(responses={200: WaitpointSerializer})
    def destroy(self, request: Request, id: str) -> Response:
        """Withdraw the request."""
        return self.answer(withdraw_request(actor=self.actor, request=self.get_object()))

    @action(["post"], detail=True)
    def claim(self, request: Request, id: str) -> Response:
        """Become the one caller that acts on an approval."""
        found, given = self.get_object(), self.validated_body()
        return self.answer(claim_request(actor=self.actor, request=found, **given))

    @action(["post"], detail=True)
    def outcome(self, request: Request, id: str) -> Response:
        """Say how it went."""
        found, given = self.get_object(), self.validated_body()
        return self.answer(report_outcome(actor=self.actor, request=found, **given))


@extend_schema_view(
    create=extend_schema(summary="Ask a question, or for leave to use a credential")
)
class EscalationViewSet(WaitpointViewSet):
    body_serializers = {**WaitpointViewSet.body_serializers, "create": NewEscalationSerializer}


class MessageViewSet(ExecutionViewSet):
    serializer_class = SentMessageSerializer
    body_serializers = {"create": NewMessageSerializer}
    needs = {"create": [Permission.ASK]}

    @takes_idempotency_key
    def create(self, request: Request) -> Response:
        """Tell people something."""
        given = self.validated_body()
        return self.create_once(lambda: send_message(actor=self.actor, **given))


def _seconds(text: str) -> float:
    if not _SECONDS.fullmatch(text):
        raise Invalid("Give a number of seconds.", field="wait")
    return min(float(text), LONGEST_POLL_SECONDS)
