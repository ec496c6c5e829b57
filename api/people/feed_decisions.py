"""Deciding tasks, waitpoints and escalations, by the source id on their card."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import AnyJson, Options, Shape, Text, WholeNumber, optional_text
from api.exact import ExactParser, ExactRenderer
from api.people.feed_shapes import CardShape, describe_card
from api.people.view import WORKSPACE, PeopleView
from approvals.models import ApprovalRequest
from engine.decisions import approve, reject, resolve_escalation
from engine.feed.cards import card_of_source, decision_of


class Verdict(Options):
    revision = WholeNumber(required=False, allow_null=True, help_text="The revision that you saw.")
    arguments = AnyJson(required=False, allow_null=True, help_text="Approve these instead.")
    reason = optional_text()


class Resolution(Options):
    action = serializers.ChoiceField(["approve", "reject"])
    resolution = optional_text(help_text="The answer, or why not.")


class Decided(Shape):
    id = serializers.UUIDField()
    source_id = Text()
    status = Text(help_text="Unchanged while another approver is needed.")
    revision = serializers.IntegerField()
    decided_by = Text(allow_null=True)
    signed_by = serializers.ListField(child=Text())


class DecidingView(PeopleView):
    parser_classes = [ExactParser]
    renderer_classes = [ExactRenderer]


class SourceView(DecidingView):
    @extend_schema(summary="Read its item", parameters=[WORKSPACE], responses=CardShape)
    def get(self, request: Request, source_id: str) -> Response:
        return Response(describe_card(card_of_source(actor=self.actor, source_id=source_id)))


class ApproveView(DecidingView):
    @extend_schema(summary="Approve", parameters=[WORKSPACE], request=Verdict, responses=Decided)
    def post(self, request: Request, source_id: str) -> Response:
        return _decided(
            approve(actor=self.actor, source_id=source_id, **Verdict.read(request.data))
        )


class RejectView(DecidingView):
    @extend_schema(summary="Reject", parameters=[WORKSPACE], request=Verdict, responses=Decided)
    def post(self, request: Request, source_id: str) -> Response:
        given = Verdict.read(request.data)
        given.pop("arguments", None)  # Nothing will run, with these or any others.
        return _decided(reject(actor=self.actor, source_id=source_id, **given))


class ResolveView(DecidingView):
    @extend_schema(
        summary="Answer an escalation",
        parameters=[WORKSPACE],
        request=Resolution,
        responses=Decided,
    )
    def post(self, request: Request, source_id: str) -> Response:
        given = Resolution.read(request.data)
        return _decided(resolve_escalation(actor=self.actor, source_id=source_id, **given))


def _decided(request: ApprovalRequest) -> Response:
    return Response({"id": request.id, "source_id": request.source_id} | decision_of(request))


urlpatterns = [
    path("waitpoints/<str:source_id>", SourceView.as_view()),
    path("waitpoints/<str:source_id>/approve", ApproveView.as_view()),
    path("waitpoints/<str:source_id>/reject", RejectView.as_view()),
    path("escalations/<str:source_id>", SourceView.as_view()),
    path("escalations/<str:source_id>/resolve", ResolveView.as_view()),
]
