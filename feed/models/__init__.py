from feed.models.channels import Channel, ChannelKind, Delivery, DeliveryStatus
from feed.models.items import (
    DECISION_KINDS,
    Action,
    AttentionClass,
    Item,
    ItemKind,
    ItemState,
    ItemStatus,
    Priority,
    Read,
    Tally,
)

__all__ = [
    "DECISION_KINDS",
    "Action",
    "AttentionClass",
    "Channel",
    "ChannelKind",
    "Delivery",
    "DeliveryStatus",
    "Item",
    "ItemKind",
    "ItemState",
    "ItemStatus",
    "Priority",
    "Read",
    "Tally",
]
