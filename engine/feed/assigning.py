"""Handing a decision to someone, by the source id on its card."""

from accounts.actor import Actor
from attention.models import Waitpoint
from attention.operations.waitpoints import assign_waitpoint
from engine.feed.sources import find_source
from inbox.models import Task
from inbox.operations.tasks import assign_task


def assign(*, actor: Actor, source_id: str, email: str | None) -> Task | Waitpoint:
    source = find_source(actor, source_id)
    if isinstance(source, Waitpoint):
        return assign_waitpoint(actor=actor, waitpoint=source, email=email)
    return assign_task(actor=actor, task=source, email=email)
