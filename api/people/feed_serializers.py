"""Items as the API shows them."""

from typing import Any

from rest_framework import serializers

from api.fields import Text, TextOrNull
from api.serializers import Fields, RowSerializer, Serializer
from feed.models import Item, ItemKind, ItemState, Priority


class ActionSerializer(Serializer):
    id = Text()
    label = Text()  # type: ignore[assignment]
    effect = Text()
    irreversible = serializers.BooleanField()


class ItemSerializer(RowSerializer):
    id = serializers.UUIDField()
    workspace_id = serializers.UUIDField(source="organisation_id")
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
    target_role = TextOrNull()
    thread_key = Text(required=False)
    count = serializers.IntegerField(help_text="How many times it has happened.")
    attention_class = Text(required=False)
    actions = ActionSerializer(many=True, required=False)
    read_at = serializers.DateTimeField(allow_null=True)
    resolved_at = serializers.DateTimeField(allow_null=True)
    resolved_by_user_id = serializers.UUIDField(allow_null=True)
    resolved_action = TextOrNull()
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    def to_representation(self, instance: Item) -> dict[str, Any]:
        """Read as a row, which is faster for a page of them."""
        own = {"state": instance.state, "read_at": instance.read_at}
        return _without_unused(super().to_representation(vars(instance) | own))


def _without_unused(shown: dict[str, Any]) -> dict[str, Any]:
    """An item that has a class keeps its `actions` even when none is left."""
    if not (shown["attention_class"] or shown["actions"]):
        del shown["actions"]
    for name in ("thread_key", "attention_class"):
        if not shown[name]:
            del shown[name]
    return shown


def _of_rule(name: str) -> serializers.BooleanField:
    return serializers.BooleanField(source=f"second_approver.{name}", required=False)


class CardSerializer(Serializer):
    body_md = Text(source="item.body")
    payload = serializers.DictField()
    source_missing = serializers.BooleanField(required=False)
    second_approver_required = _of_rule("required")
    second_approver_by_workspace = _of_rule("by_workspace")
    second_approver_by_tier = _of_rule("by_tier")
    security_level_label = Text(source="second_approver.level.label", required=False)

    def get_fields(self) -> Fields:
        """A card shows its item's fields as its own."""
        of_item = ItemSerializer().get_fields()
        for name, field in of_item.items():
            field.source = f"item.{field.source or name}"
        return of_item | super().get_fields()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if shown["source_missing"] is None:
            del shown["source_missing"]
        return _without_unused(shown)
