"""Sending an `api` tool's request at most once, unless it is safe to send again."""

from functools import partial
from typing import Any
from urllib.parse import urlsplit

from brains import ParameterSpec
from brains.tools import ApiCall
from core.addresses import Unreachable, UnsafeAddress
from core.errors import SignalboxError
from core.jobs import uninterrupted
from core.outbound import Call, send
from core.threads import in_database
from core.transactions import atomically
from engine.runs.addresses import allowed_hosts_of, report_refused_address
from runner.api_requests import request_for
from runner.failure import RunFailure
from runner.results import Attempt, Output, RemoteCall
from workflows.operations.runs import hold


def prepare(attempt: Attempt, api: ApiCall, values: list[tuple[ParameterSpec, Any]]) -> RemoteCall:
    session, call = attempt.session, attempt.call
    if session.conversation.mark(call.id, "sent"):
        raise RunFailure(
            f"The run was interrupted while {call.name} was being called, so its outcome is "
            "unknown, and it was not sent again. Check with the service whether it took effect. "
            "If the service honours Idempotency-Key, declare the tool `idempotent: true`."
        )
    request = request_for(session, call.id, api, values)
    may_repeat = api.method == "GET" or session.definition.tools[call.name].idempotent
    return partial(_send, attempt, request, may_repeat)


async def _send(attempt: Attempt, request: Call, may_repeat: bool) -> None:
    with uninterrupted():
        allowed_hosts = await in_database(_before_sending, attempt, request, may_repeat)
        refusal = None
        try:
            answer = await send(request, allowed_hosts=allowed_hosts)
        except UnsafeAddress as error:
            output, refusal = Output(str(error), failed=True), error
        except Unreachable as error:
            doubt = "" if may_repeat else " If the request arrived, it may have taken effect."
            output = Output(f"{error}{doubt}", failed=True)
        except SignalboxError as error:
            output = Output(str(error), failed=True)
        else:
            status = f"The service answered with status {answer.status}. "
            lead = "" if answer.ok and answer.text else status
            output = Output(answer.text, failed=not answer.ok, lead=lead)
        await in_database(_store, attempt, request, output, refusal)


@atomically
def _before_sending(attempt: Attempt, request: Call, may_repeat: bool) -> tuple[str, ...]:
    run = hold(attempt.session.claim)
    if not may_repeat:
        host = urlsplit(request.url).hostname
        attempt.note(run, f"Calling {attempt.call.name}: {request.method} to {host}.", sent=True)
    return allowed_hosts_of(run)


@atomically
def _store(attempt: Attempt, request: Call, output: Output, refusal: UnsafeAddress | None) -> None:
    run = hold(attempt.session.claim)
    attempt.conclude(run, output)
    if refusal:
        redact = attempt.session.redaction.text
        used_for = f"the tool {attempt.call.name}"
        report_refused_address(run, redact(request.url), used_for, reason=redact(str(refusal)))
