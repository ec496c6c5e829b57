"""Waiting for a provider to recover. The run is let go meanwhile, and its steps count the tries."""

import random
from datetime import timedelta
from itertools import takewhile

from django.utils import timezone

from core.transactions import atomically
from runner.conversation import mark_of
from runner.failure import RunFailure
from runner.providers.terms import ProviderTrouble
from runner.session import Session
from workflows.models import Origin, Run, RunStatus, StepRole
from workflows.operations.runs import hold, queue_run

RETRY_SECONDS = (0.5, 1, 2, 4, 8)
# Then, unless a caller is on the line, for a little over an hour.
OUTAGE_SECONDS = (15, 30, 60, 120, *[240] * 15)
LONGEST_RETRY_AFTER_SECONDS = 120
CAUSE_CHARACTERS = 500


@atomically
def retry_later(session: Session, trouble: ProviderTrouble) -> None:
    """Queue the run for another try, which ends the claim, or raise RunFailure."""
    if not trouble.may_pass:
        raise RunFailure(str(trouble))
    run = hold(session.claim)
    steps = reversed(session.conversation.steps)
    retries = len(list(takewhile(lambda step: mark_of(step, "retry"), steps)))
    pauses = (*RETRY_SECONDS, *(() if _has_caller_waiting(run) else OUTAGE_SECONDS))
    if retries >= len(pauses):
        raise RunFailure(f"Gave up after {retries + 1} tries. {trouble}")
    # Spread out, so that runs that were refused together do not return together.
    seconds = pauses[retries] * random.uniform(1, 1.25)
    if trouble.retry_after:
        asked = min(trouble.retry_after, LONGEST_RETRY_AFTER_SECONDS)
        seconds = asked if retries < len(RETRY_SECONDS) else max(asked, seconds)
    cause = session.redaction.text(trouble.cause)[:CAUSE_CHARACTERS]
    note = f"{cause} Trying again in {seconds:.1f} s."
    session.write(run, role=StepRole.NOTE, content=note, native={"retry": True})
    queue_run(run, at=timezone.now() + timedelta(seconds=seconds))
    run.change(status=RunStatus.RUNNING)


def _has_caller_waiting(run: Run) -> bool:
    """A chat does, as does a workflow called as a tool from a chat or from outside."""
    while run.origin == Origin.TOOL and run.parent:
        run = run.parent
    return run.origin in (Origin.CHAT, Origin.TOOL)
