"""Decisions that take more than one person."""

from accounts.actor import Actor
from core.errors import Conflict, Forbidden

Signatures = list[dict[str, str]]


def countersign(signatures: Signatures, *, actor: Actor) -> Signatures:
    """The signatures with this person's added. The caller holds the row's lock."""
    if not actor.is_person:
        raise Forbidden("Only a person may approve this.")
    if has_signed(signatures, actor=actor):
        raise Conflict("You have already approved this. It needs someone else's approval too.")
    return [*signatures, {"member_id": str(actor.id), "name": actor.name}]


def has_signed(signatures: Signatures, *, actor: Actor) -> bool:
    return any(each["member_id"] == str(actor.id) for each in signatures)


def signer_names(signatures: Signatures) -> list[str]:
    return [each["name"] for each in signatures]


def signers(signatures: Signatures) -> str:
    return " and ".join(signer_names(signatures))
