"""Decisions that take more than one person."""

from accounts.actor import Actor
from core.errors import Conflict, Forbidden

Signatures = list[dict[str, str]]


def countersign(signatures: Signatures, *, actor: Actor) -> Signatures:
    """The signatures with this person's added. The caller holds the row's lock."""
    if not actor.is_person:
        raise Forbidden("Only a person may approve this.")
    if any(each["member_id"] == str(actor.id) for each in signatures):
        raise Conflict("You have already approved this. It needs someone else's approval too.")
    return [*signatures, {"member_id": str(actor.id), "name": actor.name}]


def signers(signatures: Signatures) -> str:
    return " and ".join(each["name"] for each in signatures)
