"""A member's feed, under /inbox."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from api.exact import ExactRenderer
from api.fields import Length, Text, optional_text, whole_number
from api.people.feed_serializers import CardSerializer, ItemSerializer
from api.people.view import PeopleViewSet
from api.serializers import OptionsSerializer, Serializer
from approvals.operations.requests import catch_up_with_deadlines
from core.limits import PAGE_ROWS
from engine.feed.acting import act
from engine.feed.badge import unread_count
from engine.feed.cards import card_of
from engine.feed.triage import set_state, set_states
from feed.models import ItemKind, ItemState
from feed.queries.items import PAGE_SIZE, STATES, list_items, reader_of

_QUERY = [
    OpenApiParameter("state", enum=STATES, default="all"),
    OpenApiParameter("kind", enum=ItemKind.values),
    OpenApiParameter("limit", int, description=f"A page holds at most {PAGE_ROWS}."),
    OpenApiParameter("cursor", description="The previous page's `next_cursor`."),
]


class StateChangeSerializer(OptionsSerializer):
    state = serializers.ChoiceField(ItemState.values)
    resolved_action = optional_text(help_text="Such as `archived`.")


class BulkChangeSerializer(StateChangeSerializer):
    ids = serializers.ListField(child=Text(), source="item_ids", help_text=f"At most {PAGE_ROWS}.")


class ActSerializer(OptionsSerializer):
    action = Text(help_text="The id of one of the item's `actions`.")
    input = optional_text(source="text", help_text="The answer.")
    source_id = optional_text(help_text="The item's, as you read it. If it has changed: 409.")


class BadgeSerializer(Serializer):
    unread_count = serializers.IntegerField()


@extend_schema_serializer(many=False)
class FeedPageSerializer(BadgeSerializer):
    rows = ItemSerializer(many=True)
    count = Length(source="rows", help_text="The rows on this page.")
    next_cursor = Text(allow_null=True)


class BulkAnswerSerializer(Serializer):
    updated = serializers.IntegerField()
    skipped = Length(source="skipped_ids")
    skipped_ids = serializers.ListField(child=Text())
    not_found = serializers.IntegerField()
    state = Text()


class ActedSerializer(Serializer):
    id = serializers.UUIDField(source="item.id")
    state = Text(source="item.state")
    action = Text()
    receipt = serializers.DictField(source="item.payload.receipt")


class FeedViewSet(PeopleViewSet):
    lookup_url_kwarg = "id"
    pagination_class = None  # A page is merged from several ranges, by `list_items`.
    query_parameters = {"list": _QUERY}
    body_serializers = {
        "partial_update": StateChangeSerializer,
        "bulk": BulkChangeSerializer,
        "act": ActSerializer,
    }

    def get_serializer_class(self) -> Any:
        stock = {
            "list": FeedPageSerializer,
            "retrieve": CardSerializer,
            "partial_update": ItemSerializer,
        }
        return stock.get(self.action, self.serializer_class)

    def get_renderers(self) -> list[Any]:
        return [ExactRenderer()] if self.detail else super().get_renderers()

    @extend_schema(operation_id="list_feed")
    def list(self, request: Request) -> Response:
        """List your feed, newest first."""
        query = request.query_params
        catch_up_with_deadlines(self.actor)
        page = list_items(
            member=reader_of(self.actor),
            state=query.get("state") or "all",
            kind=query.get("kind", ""),
            limit=whole_number(query, "limit", default=PAGE_SIZE, most=1_000_000),
            cursor=query.get("cursor"),
        )
        return self.answer(page)

    def retrieve(self, request: Request, id: str) -> Response:
        """Read an item."""
        return self.answer(card_of(actor=self.actor, item_id=id))

    def partial_update(self, request: Request, id: str) -> Response:
        """Mark an item read or unread for yourself, or resolved for everyone."""
        return self.answer(set_state(actor=self.actor, item_id=id, **self.validated_body()))

    @action(detail=False, serializer_class=BadgeSerializer)
    def count(self, request: Request) -> Response:
        """Count what you have not read."""
        return self.answer({"unread_count": unread_count(reader_of(self.actor))})

    @action(["post"], detail=False, serializer_class=BulkAnswerSerializer)
    def bulk(self, request: Request) -> Response:
        """Mark many items. Resolving skips decisions."""
        given = self.validated_body()
        return self.answer(given | vars(set_states(actor=self.actor, **given)))

    @action(["post"], detail=True, serializer_class=ActedSerializer)
    def act(self, request: Request, id: str) -> Response:
        """Do what an item offers."""
        given = self.validated_body()
        return self.answer(given | {"item": act(actor=self.actor, item_id=id, **given)})
