from attention.models.channels import Channel, ChannelKind, Delivery, DeliveryStatus
from attention.models.credentials import Credential
from attention.models.items import (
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
from attention.models.waitpoints import (
    ESCALATION_TYPES,
    Waitpoint,
    WaitpointStatus,
    WaitpointType,
)

__all__ = [
    "DECISION_KINDS",
    "ESCALATION_TYPES",
    "Action",
    "AttentionClass",
    "Channel",
    "ChannelKind",
    "Credential",
    "Delivery",
    "DeliveryStatus",
    "Item",
    "ItemKind",
    "ItemState",
    "ItemStatus",
    "Priority",
    "Read",
    "Tally",
    "Waitpoint",
    "WaitpointStatus",
    "WaitpointType",
]
