"""Items as the API shows them."""

from typing import Any

from rest_framework import serializers

from api.bodies import Shape, Text, optional_text
from engine.feed.cards import Card
from feed.models import Item, ItemKind, ItemState, Priority


class ActionShape(Shape):
    id = Text()
    label = Text()  # type: ignore[assignment]
    effect = Text()
    irreversible = serializers.BooleanField()


class ItemShape(Shape):
    id = serializers.UUIDField()
    workspace_id = serializers.UUIDField()
    brain_id = serializers.UUIDField()
    kind = serializers.ChoiceField(ItemKind.values)
    source_id = Text()
    title = Text()
    sender_type = Text()
    sender_name = Text()
    state = serializers.ChoiceField(ItemState.values)
    priority = serializers.ChoiceField(Priority.values)
    blocking = serializers.BooleanField()
    deadline = serializers.DateTimeField(allow_null=True)
    target_user_id = serializers.UUIDField(allow_null=True)
    target_role = Text(allow_null=True)
    thread_key = Text(allow_null=True)
    count = serializers.IntegerField(help_text="How many times it has happened.")
    attention_class = Text(allow_null=True)
    actions = ActionShape(many=True)
    read_at = serializers.DateTimeField(allow_null=True)
    resolved_at = serializers.DateTimeField(allow_null=True)
    resolved_by_user_id = serializers.UUIDField(allow_null=True)
    resolved_action = Text(allow_null=True)
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()


class CardShape(ItemShape):
    body_md = Text()
    payload = serializers.DictField()
    source_missing = serializers.BooleanField(required=False)
    second_approver_required = serializers.BooleanField(required=False)
    second_approver_by_workspace = serializers.BooleanField(required=False)
    second_approver_by_tier = serializers.BooleanField(required=False)
    security_level_label = optional_text()


def describe_item(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "workspace_id": item.organisation_id,
        "brain_id": item.brain_id,
        "kind": item.kind,
        "source_id": item.source_id,
        "title": item.title,
        "sender_type": item.sender_type,
        "sender_name": item.sender_name,
        "state": item.state,
        "priority": item.priority,
        "blocking": item.blocking,
        "deadline": item.deadline,
        "target_user_id": item.target_user_id,
        "target_role": item.target_role or None,
        "thread_key": item.thread_key,
        "count": item.count,
        "attention_class": item.attention_class or None,
        "actions": item.actions,
        "read_at": item.read_at,
        "resolved_at": item.resolved_at,
        "resolved_by_user_id": item.resolved_by_user_id,
        "resolved_action": item.resolved_action or None,
        "created_at": item.created_at,
        "updated_at": item.updated_at,
    }


def describe_card(card: Card) -> dict[str, Any]:
    detail = describe_item(card.item) | {"body_md": card.item.body, "payload": card.payload}
    if card.source_missing is not None:
        detail["source_missing"] = card.source_missing
    if rule := card.second_approver:
        detail |= {
            "second_approver_required": rule.required,
            "second_approver_by_workspace": rule.by_workspace,
            "second_approver_by_tier": rule.by_tier,
            "security_level_label": rule.level.label,
        }
    return detail
