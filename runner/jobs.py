"""The job that takes a ready run and advances it."""

import logging
import traceback
from contextlib import suppress
from functools import partial
from uuid import UUID

from django.db import InterfaceError, OperationalError

from core.errors import SignalboxError
from core.jobs import Job, Sweep, worker_name
from core.threads import in_database
from core.transactions import atomically
from engine.runs.finishing import finish_run
from runner.admission import bring_turns_forward
from runner.chat import close_idle_chats
from runner.crashes import executions_whose_turn_it_is, refuse_if_deadly
from runner.failure import RunFailure
from runner.loop import advance
from runner.session import Session
from workflows.models import Lane
from workflows.operations.runs import Claim, ClaimLost, advance_job, claim_run, hold

ERROR_CHARACTERS = 4_000
SLOTS = {Lane.ATTENDED: 400, Lane.BACKGROUND: 400, Lane.EVAL: 100}

logger = logging.getLogger(__name__)


async def _perform(key: str) -> None:
    # The queue replays a dead worker's jobs. Naming the attempt keeps them from jumping their turn.
    run_id, _, attempt = key.partition("/")
    claim = await in_database(claim_run, UUID(run_id), attempt=int(attempt), worker=worker_name())
    if claim:
        with suppress(ClaimLost):
            await _advance_or_fail(claim)


async def _advance_or_fail(claim: Claim) -> None:
    session = None
    try:
        refuse_if_deadly(claim)
        session = await in_database(Session.open, claim)
        await advance(session)
    except (ClaimLost, OperationalError, InterfaceError):
        # The run is not at fault. It resumes from its last step once the database is back.
        raise
    except Exception as error:
        redact = session.redaction.text if session else str
        reason = str(error)
        if not isinstance(error, RunFailure | SignalboxError):
            logger.error("Run %s hit a bug.\n%s", claim.run_id, redact(traceback.format_exc()))
            reason = f"Signalbox hit an internal {type(error).__name__}. See the worker's log."
        await in_database(_fail, claim, redact(reason)[:ERROR_CHARACTERS])


@atomically
def _fail(claim: Claim, reason: str) -> None:
    finish_run(hold(claim), error=reason)


JOBS = tuple(
    Job(
        advance_job(lane),
        partial(executions_whose_turn_it_is, lane),
        _perform,
        f"{lane}_runs",
        since="ready_at",
        attempt="attempt",
        owner="workflow__brain",
        slots=slots,
    )
    for lane, slots in SLOTS.items()
)
SWEEPS = (
    Sweep("bring turns forward", 15, bring_turns_forward),
    Sweep("close idle chats", 10, close_idle_chats),
)
