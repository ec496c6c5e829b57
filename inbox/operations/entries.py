"""Filing and changing entries."""

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.models import ActorKind
from accounts.permissions import Permission
from core import limits
from core.errors import Conflict, Invalid
from core.text import checked_text, reveal
from core.transactions import atomically
from inbox.models import Entry, EntryStatus
from inbox.operations.changes import revise_waiting
from inbox.operations.tasks import create_task
from workflows.models import Workflow
from workflows.queries.releases import definition_of


@atomically
def file_entry(
    *,
    actor: Actor,
    title: str,
    body: str,
    source: str = "",
    routing_type: str = "",
    status: str = EntryStatus.PENDING,
) -> Entry:
    """File an entry. A PENDING one gets a task for each workflow that it triggers."""
    actor.require(Permission.ADD_ENTRY)
    status = status.strip().upper()
    if status not in (EntryStatus.PENDING, EntryStatus.PROCESSED):
        raise Invalid("A new entry is PENDING, or PROCESSED to skip triggers.", field="status")
    entry = Entry(
        brain=actor.own_brain,
        title=checked_text(title, field="title", limit=limits.TITLE_CHARACTERS, required=True),
        body=_checked_body(body),
        source=checked_text(source, field="source", limit=limits.TITLE_CHARACTERS),
        routing_type=_checked_routing_type(routing_type),
        status=EntryStatus.PROCESSED,
        depth=actor.cause.entry_depth + 1,
        filed_by=actor.name,
        filed_by_run_id=actor.id if actor.kind == ActorKind.RUN else None,
        authors=sorted(actor.cause.trees),
    ).insert()
    record_event(actor=actor, subject=entry, verb="filed", title=entry.title)
    if status == EntryStatus.PENDING:
        for workflow in _triggered_by(entry):
            create_task(actor=actor, entry=entry, workflow=workflow)
    return entry


@atomically
def update_entry(
    *,
    actor: Actor,
    entry: Entry,
    status: str | None = None,
    body: str | None = None,
    routing_type: str | None = None,
) -> Entry:
    """None leaves a field as it is. Completing an entry leaves its tasks as they are."""
    actor.require(Permission.TRIAGE)
    entry = entry.locked()
    if status is not None and (status := _forward_status(entry, status)) != entry.status:
        entry.change(status=status, updated_at=timezone.now())
        record_event(actor=actor, subject=entry, verb=status.lower())
    if routing_type is not None:
        _edit(actor, entry, "routing_type", _checked_routing_type(routing_type))
    if body is not None:
        _edit(actor, entry, "body", _checked_body(body))
    return entry


def _edit(actor: Actor, entry: Entry, field: str, value: str) -> None:
    if value == (was := getattr(entry, field)):
        return
    authors = sorted({*entry.authors, *actor.cause.trees})
    entry.change(**{field: value}, authors=authors, updated_at=timezone.now())
    record_event(actor=actor, subject=entry, verb="edited", field=field, was=was, to=value)
    revise_waiting(actor=actor, tasks=entry.tasks.all(), because="its entry changed")


def _forward_status(entry: Entry, status: str) -> str:
    order, wanted = EntryStatus.values, status.strip().upper()
    if wanted not in order:
        raise Conflict(
            f"'{reveal(status[:40])}' is not an entry status. An entry goes {' → '.join(order)}."
        )
    if order.index(wanted) < order.index(entry.status):
        raise Conflict(f"Entry {entry.reference} is {entry.status} and can't go back to {wanted}.")
    return wanted


def _triggered_by(entry: Entry) -> list[Workflow]:
    brain = entry.brain
    codes = [
        spec.code
        for spec in definition_of(brain.release_id).workflows.values()
        if spec.wants_entry(entry.routing_type or None, brain.learning_mode)
    ]
    return list(Workflow.objects.filter(brain=brain, code__in=codes).order_by("code"))


def _checked_body(body: str) -> str:
    return checked_text(body, field="body", limit=limits.TEXT_CHARACTERS, required=True)


def _checked_routing_type(routing_type: str) -> str:
    return checked_text(routing_type.strip(), field="routing_type", limit=limits.CODE_CHARACTERS)
