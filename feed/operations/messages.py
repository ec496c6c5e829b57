"""An agent tells someone something. Nothing waits on it."""

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from core.errors import not_one_of
from core.limits import TEXT_CHARACTERS, TITLE_CHARACTERS
from core.references import new_id
from core.text import checked_text
from core.transactions import atomically
from feed.addressing import address_for
from feed.models import Item, ItemKind, Priority
from feed.operations.items import raise_item
from workflows.models import Run


@atomically
def send_message(
    *,
    actor: Actor,
    title: str,
    body: str = "",
    assigned_to: str = "",
    role: str = "",
    priority: str = Priority.NORMAL,
    thread_key: str = "",
    run: Run | None = None,
) -> Item:
    actor.require(Permission.ASK)
    if priority not in Priority.values:
        raise not_one_of(Priority.values, field="priority")
    address = address_for(actor, assigned_to=assigned_to, role=role)
    item = raise_item(
        brain=actor.own_brain,
        kind=ItemKind.MESSAGE,
        source_id=str(new_id()),
        title=checked_text(title, field="title", limit=TITLE_CHARACTERS, required=True),
        body=checked_text(body, field="body", limit=TEXT_CHARACTERS),
        sender_name=actor.name,
        priority=priority,
        member=address.member,
        role=address.role,
        thread_key=checked_text(thread_key, field="thread_key", limit=255),
        payload={"type": "message", "run_reference": run and run.reference},
    )
    record_event(actor=actor, subject=item, verb="sent")
    return item
