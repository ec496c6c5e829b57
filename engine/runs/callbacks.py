"""Telling whoever started a run that it has finished, by a signed webhook."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain, CallbackSecret
from accounts.permissions import Permission
from core.addresses import Unreachable, UnsafeAddress, check_address
from core.encryption import decrypt
from core.errors import SignalboxError
from core.jobs import Job, id_in
from core.outbound import send
from core.threads import in_database
from core.transactions import atomically
from core.webhooks import signed_call
from engine.runs.addresses import allowed_hosts_of, report_refused_address
from engine.runs.finishing import finish_run
from workflows.models import Run, RunStatus
from workflows.operations.runs import CALLBACK_JOB, Claim, ClaimLost, add_note, hold

RETRY_SECONDS = (1, 5, 30, 120, 600, 3600, 4 * 3600)

logger = logging.getLogger(__name__)


def callback_secret(*, actor: Actor) -> str:
    """What a receiver checks the signatures of this brain's callbacks with."""
    actor.require(Permission.RUN)
    return _secret_of(actor.own_brain)


def _secret_of(brain: Brain) -> str:
    return decrypt(CallbackSecret.objects.get(brain=brain).encrypted_secret)


async def vet_callback(claim: Claim, run: Run) -> None:
    """Fail a run whose callback could never be sent, before it has done any work.

    That ends the claim, so it raises ClaimLost.
    """
    allowed_hosts = await in_database(allowed_hosts_of, run)
    try:
        with suppress(Unreachable):  # The name may resolve by the time the run ends.
            await asyncio.to_thread(
                check_address, run.execution.callback_url, allowed_hosts=allowed_hosts
            )
    except UnsafeAddress as refusal:
        await in_database(_refuse, claim, refusal)
        raise ClaimLost from None


@atomically
def _refuse(claim: Claim, refusal: UnsafeAddress) -> None:
    run = hold(claim)
    report_refused_address(run, run.execution.callback_url, "a callback", reason=str(refusal))
    run.execution.change(callback_url="")
    finish_run(run, error=f"The callbackUrl was refused. {refusal}")


def _due_runs() -> QuerySet[Run]:
    due = Run.objects.filter(execution__callback_due_at__lte=timezone.now())
    return due.order_by("execution__callback_due_at")


async def _perform(key: str) -> None:
    run_id = id_in(key)
    run = await in_database(
        _due_runs().select_related("brain", "execution").filter(id=run_id).first
    )
    if run is None:
        return
    status = "complete" if run.status == RunStatus.COMPLETED else "failed"
    call = signed_call(
        run.execution.callback_url,
        secret=await in_database(_secret_of, run.brain),
        message_id=str(run.id),
        event={"runId": str(run.id), "status": status},
    )
    problem: SignalboxError | None = None
    try:
        answer = await send(call, allowed_hosts=await in_database(allowed_hosts_of, run))
        if not answer.ok:
            kind = Unreachable if answer.is_transient else SignalboxError
            problem = kind(f"The receiver answered with status {answer.status}.")
    except SignalboxError as error:
        problem = error
    await in_database(_record_attempt, run, problem)


@atomically
def _record_attempt(run: Run, problem: SignalboxError | None) -> None:
    run = run.locked()
    tries = run.execution.callback_attempts
    retry_at = None
    if isinstance(problem, Unreachable) and tries < len(RETRY_SECONDS):
        retry_at = timezone.now() + timedelta(seconds=RETRY_SECONDS[tries])
    elif problem:
        logger.warning("The callback of run %s was not delivered. %s", run.id, problem)
        add_note(run, f"The callback was not delivered. {problem}")
    if isinstance(problem, UnsafeAddress):
        report_refused_address(run, run.execution.callback_url, "a callback", reason=str(problem))
    run.execution.change(callback_attempts=tries + 1, callback_due_at=retry_at)


JOBS = (
    Job(CALLBACK_JOB, _due_runs, _perform, "unsent_callbacks", since="execution__callback_due_at"),
)
