"""Deciding tasks, waitpoints and escalations, by the source id on their card."""

from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from api.exact import ExactParser, ExactRenderer
from api.fields import AnyJson, Text, WholeNumber, optional_text
from api.people.feed_serializers import CardSerializer
from api.people.view import PeopleViewSet
from api.serializers import OptionsSerializer, Serializer
from approvals.models import ApprovalRequest
from engine.decisions import approve, edit, reject, resolve_escalation
from engine.feed.cards import card_of_source, decision_of


class SeenSerializer(OptionsSerializer):
    revision = WholeNumber(
        required=False,
        allow_null=True,
        help_text="The one that you read. Needed once it has changed.",
    )


class EditSerializer(SeenSerializer):
    arguments = AnyJson()


class VerdictSerializer(SeenSerializer):
    arguments = AnyJson(required=False, allow_null=True, help_text="Approve these instead.")
    reason = optional_text()


class ResolutionSerializer(SeenSerializer):
    action = serializers.ChoiceField(["approve", "reject"])
    resolution = optional_text(help_text="The answer, or why not.")


class DecidedSerializer(Serializer):
    id = serializers.UUIDField(source="request.id")
    source_id = Text(source="request.source_id")
    status = Text(help_text="Unchanged while another approver is needed.")
    revision = serializers.IntegerField()
    decided_by = Text(allow_null=True)
    signed_by = serializers.ListField(child=Text())


class DecidingViewSet(PeopleViewSet):
    parser_classes = [ExactParser]
    renderer_classes = [ExactRenderer]
    lookup_url_kwarg = "source_id"
    serializer_class = CardSerializer

    def retrieve(self, request: Request, source_id: str) -> Response:
        """Read its item."""
        return self.answer(card_of_source(actor=self.actor, source_id=source_id))

    def decided(self, request: ApprovalRequest) -> Response:
        return self.answer({"request": request} | decision_of(request))


class ApprovalViewSet(DecidingViewSet):
    body_serializers = {
        "approve": VerdictSerializer,
        "edit": EditSerializer,
        "reject": VerdictSerializer,
    }

    @action(["post"], detail=True, serializer_class=DecidedSerializer)
    def approve(self, request: Request, source_id: str) -> Response:
        """Approve."""
        return self.decided(approve(actor=self.actor, source_id=source_id, **self.validated_body()))

    @action(["post"], detail=True, serializer_class=DecidedSerializer)
    def edit(self, request: Request, source_id: str) -> Response:
        """Save other arguments without approving them."""
        return self.decided(edit(actor=self.actor, source_id=source_id, **self.validated_body()))

    @action(["post"], detail=True, serializer_class=DecidedSerializer)
    def reject(self, request: Request, source_id: str) -> Response:
        """Reject it, or take back an approval that has not been claimed."""
        given = self.validated_body()
        given.pop("arguments", None)  # Nothing will run, with these or any others.
        return self.decided(reject(actor=self.actor, source_id=source_id, **given))


class EscalationViewSet(DecidingViewSet):
    body_serializers = {"resolve": ResolutionSerializer}

    @action(["post"], detail=True, serializer_class=DecidedSerializer)
    def resolve(self, request: Request, source_id: str) -> Response:
        """Answer an escalation."""
        given = self.validated_body()
        return self.decided(resolve_escalation(actor=self.actor, source_id=source_id, **given))
