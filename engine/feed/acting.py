"""Doing what a card offers, once, and leaving a receipt on it and in the event log."""

from typing import Any
from uuid import UUID

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import Record
from core.errors import Conflict, not_one_of
from core.transactions import atomically
from engine.feed.answering import answer_run, lock_question
from engine.feed.retrying import keep_open_for_the_rest, retry_run, retry_runs_of
from engine.releases.rollbacks import roll_back_release
from feed.models import Item, ItemKind
from feed.operations.rows import keep_receipt, resolve
from feed.queries.items import find_item, reader_of
from inbox.queries import task_behind
from workflows.models import Release, Run


@atomically
def act(
    *, actor: Actor, item_id: UUID | str, action: str, text: str = "", source_id: str = ""
) -> Item:
    """The item, with the receipt in its payload. It is resolved unless failures are left on it.

    `source_id` is what the item showed when it was read: a retry turns it to the next failure.
    """
    item = find_item(actor=actor, item_id=item_id)
    _require_offered(item, action)
    actor = actor.within(item.brain)
    # A source is always locked before its item.
    question = lock_question(item) if item.kind == ItemKind.RUN_NEEDS_HUMAN else None
    item = item.locked()
    if not item.is_open:
        raise Conflict(
            f"This item was already acted on: {item.resolved_action} by {item.resolved_by_name}."
        )
    if source_id and source_id != item.source_id:
        raise Conflict("This item shows another run now. Read it again before you act on it.")

    run = None
    produced: dict[str, Any]
    if question:
        run = question.run
        produced = answer_run(actor=actor, question=question, action=action, text=text)
    elif action == "retry":
        run = Run.objects.get(id=item.source_id)
        produced = retry_run(actor=actor, run=run)
    elif action == "retry_all":
        produced = retry_runs_of(actor=actor, item=item)
    else:
        produced = _roll_back_from(actor=actor, item=item)

    if item.kind == ItemKind.FAILED_RUN and (left := keep_open_for_the_rest(item, action=action)):
        produced = {**produced, "left": left}

    receipt = _receipt(actor, item, action, run) | produced
    subject: Record = (task_behind(run) or run) if run else item
    record_event(actor=actor, subject=subject, verb="inbox_acted", **receipt)
    item.refresh_from_db()
    if "left" not in produced:
        resolve([item], actor=actor, action=action)
    keep_receipt(item, receipt)
    return find_item(actor=actor, item_id=item.id)


def _require_offered(item: Item, action: str) -> None:
    if item.kind in (ItemKind.WAITPOINT, ItemKind.ESCALATION):
        raise Conflict(f"Decide this with `signalbox {item.kind}`, not with `inbox act`.")
    if not item.actions:
        raise Conflict("This item offers no action. Resolve or archive it.")
    if not item.offers(action):
        raise not_one_of([each["id"] for each in item.actions], field="action")


def _receipt(actor: Actor, item: Item, action: str, run: Run | None) -> dict[str, Any]:
    receipt = {
        "item_id": str(item.id),
        "action": action,
        "acted_by": actor.name,
        "acted_by_user_id": str(reader_of(actor).user_id),
        "acted_at": timezone.now().isoformat(),
    }
    return receipt | {"agent_version": run.version, "run_id": str(run.id)} if run else receipt


def _roll_back_from(*, actor: Actor, item: Item) -> dict[str, Any]:
    """Undo the change that an alert suspects, and say what was done."""
    release_id = item.payload.get("release_id")
    if item.sender_type != "system" or not release_id:
        raise Conflict("This item names no change to roll back.")
    suspect = Release.objects.visible_to(actor).find(release_id)
    release = roll_back_release(actor=actor, release=suspect)
    return {"release": release.number, "undoes": suspect.number, "summary": release.summary}
