"""A member's feed, under /inbox."""

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import Options, Shape, Text, optional_text, whole_number
from api.exact import ExactRenderer
from api.people.feed_shapes import CardShape, ItemShape, describe_card, describe_item
from api.people.view import WORKSPACE, PeopleView
from approvals.operations.requests import catch_up_with_deadlines
from core.limits import PAGE_ROWS
from engine.feed.acting import act
from engine.feed.badge import unread_count
from engine.feed.cards import card_of
from engine.feed.triage import set_state, set_states
from feed.models import ItemKind, ItemState
from feed.queries.items import PAGE_SIZE, STATES, list_items


class StateChange(Options):
    state = serializers.ChoiceField(ItemState.values)
    resolved_action = optional_text(help_text="Such as `archived`.")


class BulkChange(StateChange):
    ids = serializers.ListField(child=Text(), source="item_ids", help_text=f"At most {PAGE_ROWS}.")


class Act(Options):
    action = Text(help_text="The id of one of the item's `actions`.")
    input = optional_text(source="text", help_text="The answer.")


class Badge(Shape):
    unread_count = serializers.IntegerField()


class FeedPage(Badge):
    rows = ItemShape(many=True)
    count = serializers.IntegerField(help_text="The rows on this page.")
    next_cursor = Text(allow_null=True)


class BulkAnswer(Shape):
    updated = serializers.IntegerField()
    skipped = serializers.IntegerField()
    skipped_ids = serializers.ListField(child=Text())
    not_found = serializers.IntegerField()
    state = Text()


class Acted(Shape):
    id = serializers.UUIDField()
    state = Text()
    action = Text()
    receipt = serializers.DictField()


class FeedView(PeopleView):
    @extend_schema(
        operation_id="list_feed",
        summary="List your feed, newest first",
        parameters=[
            WORKSPACE,
            OpenApiParameter("state", enum=STATES, default="all"),
            OpenApiParameter("kind", enum=ItemKind.values),
            OpenApiParameter("limit", int, description=f"A page holds at most {PAGE_ROWS}."),
            OpenApiParameter("cursor", description="The previous page's `next_cursor`."),
        ],
        responses=FeedPage,
    )
    def get(self, request: Request) -> Response:
        query = request.query_params
        catch_up_with_deadlines(self.actor)
        page = list_items(
            member=self.member,
            state=query.get("state") or "all",
            kind=query.get("kind", ""),
            limit=whole_number(query, "limit", default=PAGE_SIZE, most=1_000_000),
            cursor=query.get("cursor"),
        )
        return Response(
            {
                "rows": [describe_item(item) for item in page.rows],
                "count": len(page.rows),
                "unread_count": page.unread_count,
                "next_cursor": page.next_cursor,
            }
        )


class BadgeView(PeopleView):
    @extend_schema(summary="Count what you have not read", parameters=[WORKSPACE], responses=Badge)
    def get(self, request: Request) -> Response:
        return Response({"unread_count": unread_count(self.member)})


class ItemView(PeopleView):
    renderer_classes = [ExactRenderer]

    @extend_schema(summary="Read an item", parameters=[WORKSPACE], responses=CardShape)
    def get(self, request: Request, id: str) -> Response:
        return Response(describe_card(card_of(actor=self.actor, item_id=id)))

    @extend_schema(
        summary="Mark an item read or unread for yourself, or resolved for everyone",
        parameters=[WORKSPACE],
        request=StateChange,
        responses=ItemShape,
    )
    def patch(self, request: Request, id: str) -> Response:
        item = set_state(actor=self.actor, item_id=id, **StateChange.read(request.data))
        return Response(describe_item(item))


class BulkView(PeopleView):
    @extend_schema(
        summary="Mark many items. Resolving skips decisions",
        parameters=[WORKSPACE],
        request=BulkChange,
        responses=BulkAnswer,
    )
    def post(self, request: Request) -> Response:
        given = BulkChange.read(request.data)
        result = set_states(actor=self.actor, **given)
        return Response(
            vars(result) | {"skipped": len(result.skipped_ids), "state": given["state"]}
        )


class ActView(PeopleView):
    @extend_schema(
        summary="Do what an item offers", parameters=[WORKSPACE], request=Act, responses=Acted
    )
    def post(self, request: Request, id: str) -> Response:
        given = Act.read(request.data)
        item = act(actor=self.actor, item_id=id, **given)
        receipt = item.payload["receipt"]
        return Response(
            {"id": item.id, "state": item.state, "action": given["action"], "receipt": receipt}
        )


urlpatterns = [
    path("inbox/count", BadgeView.as_view()),
    path("inbox", FeedView.as_view()),
    path("inbox/bulk", BulkView.as_view()),
    path("inbox/<str:id>", ItemView.as_view()),
    path("inbox/<str:id>/act", ActView.as_view()),
]
