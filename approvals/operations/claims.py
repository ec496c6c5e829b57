"""After an approval: one caller collects it and says how it went, or the feed hears otherwise."""

from datetime import timedelta

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from approvals.models import Waitpoint, WaitpointStatus, WaitpointType
from core.errors import Conflict
from core.jobs import DUE_AT_ONCE
from core.limits import NOTE_CHARACTERS
from core.masking import mask_secrets
from core.text import checked_text, storable
from core.transactions import atomically
from core.wakeups import announce
from feed.models import AttentionClass
from feed.operations.deliveries import queue_deliveries
from feed.operations.rows import bring_back, locked_items_of, resolve, update

TIME_TO_COLLECT = timedelta(minutes=5)
_UNCOLLECTED = "Approved, not collected: "


@atomically
def claim_waitpoint(*, actor: Actor, waitpoint: Waitpoint, claimant: str) -> Waitpoint:
    """One approval allows one execution. Its claimant may ask again; anyone else is refused."""
    actor.require(Permission.RUN)
    checked_text(claimant, field="claimant", limit=255, required=True)
    waitpoint = waitpoint.locked()
    if waitpoint.status != WaitpointStatus.APPROVED:
        raise Conflict(f"Only an approved request can be claimed. This one is {waitpoint.status}.")
    _require_asker(actor, waitpoint)
    if waitpoint.claimed_at:
        _require_claimant(waitpoint, claimant)
        return waitpoint
    was_given_up = waitpoint.type == WaitpointType.APPROVAL and waitpoint.collect_by is None
    waitpoint.change(claimant=claimant, claimed_at=timezone.now(), collect_by=None)
    record_event(actor=actor, subject=waitpoint, verb="collected", claimant=claimant)
    for item in locked_items_of(waitpoint) if was_given_up else ():
        update([item], title=item.title.removeprefix(_UNCOLLECTED))
        resolve([item], actor=actor, action="collected")
    announce(f"feed:{actor.organisation_id}")
    return waitpoint


@atomically
def report_outcome(
    *, actor: Actor, waitpoint: Waitpoint, ok: bool, detail: str = "", claimant: str = ""
) -> Waitpoint:
    """The first report stands. Repeating it is harmless."""
    actor.require(Permission.RUN)
    # The action has happened, so its report is never refused for its wording.
    detail = mask_secrets(storable(detail))
    if len(detail) > NOTE_CHARACTERS:
        detail = f"{detail[:NOTE_CHARACTERS]}… (cut from {len(detail):,} characters)"
    waitpoint = waitpoint.locked()
    _require_asker(actor, waitpoint)
    if not waitpoint.claimed_at:
        raise Conflict("Claim this request before you act on it and report the outcome.")
    if claimant:
        _require_claimant(waitpoint, claimant)
    if waitpoint.outcome_at:
        if (waitpoint.outcome_ok, waitpoint.outcome_detail) != (ok, detail):
            raise Conflict("A different outcome has already been reported.")
        return waitpoint
    waitpoint.change(outcome_ok=ok, outcome_detail=detail, outcome_at=timezone.now())
    record_event(actor=actor, subject=waitpoint, verb="done" if ok else "failed", detail=detail)
    announce(f"feed:{actor.organisation_id}")
    return waitpoint


def return_uncollected() -> None:
    """Whoever approved believes that the work is under way. Tell them that it is not."""
    for waitpoint in Waitpoint.objects.filter(collect_by__lte=timezone.now())[:DUE_AT_ONCE]:
        _return_to_feed(waitpoint)


@atomically
def _return_to_feed(waitpoint: Waitpoint) -> None:
    waitpoint = waitpoint.locked()
    if waitpoint.collect_by is None:
        return
    waitpoint.change(collect_by=None)
    record_event(actor=Actor.system(waitpoint.brain), subject=waitpoint, verb="not collected")
    for item in locked_items_of(waitpoint):
        bring_back(
            item,
            title=_UNCOLLECTED + item.title,
            attention_class=AttentionClass.REPAIR,
            actions=[],
            blocking=False,
            deadline=None,
        )
        queue_deliveries(item, assignee=waitpoint.assignee)


def _require_asker(actor: Actor, waitpoint: Waitpoint) -> None:
    if waitpoint.parks_run and actor.id != waitpoint.run_id:
        raise Conflict("This approval belongs to the run that asked for it.")


def _require_claimant(waitpoint: Waitpoint, claimant: str) -> None:
    # It does not say by whom: the name is all that another caller would need to pass for them.
    if waitpoint.claimant != claimant:
        raise Conflict("This approval is taken: another caller has already claimed it.")
