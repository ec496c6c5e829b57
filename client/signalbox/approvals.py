"""Asking a person: create the request, wait for the decision, claim it."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus
from typing import Any, Required, TypedDict, Unpack, cast

from signalbox.asking import Asking
from signalbox.decisions import Decision, Status
from signalbox.errors import Refused, Unavailable
from signalbox.exchange import Exchange
from signalbox.outcomes import report_unused

logger = logging.getLogger("signalbox")

KEY_REFUSED = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class Routing(TypedDict, total=False):
    """Who is asked, and for how long."""

    assigned_to: str
    """A member's email address."""
    role: str
    """The lowest role that sees the request."""
    approvers: int
    """How many different people must approve. One by default."""
    timeout: int
    """Seconds until the request expires. Seven days by default."""


class Request(Routing, total=False):
    key: str | None
    """Unique within the brain. Asking again with the same key finds the same request.

    Without one, the request is this call's alone, and is withdrawn if the call is cancelled.
    """
    title: Required[str]
    body: str
    run_id: str | None
    """The run or OpenTelemetry trace that the request belongs to."""
    claimant: str
    """Who will act on the approval. By default each call is a new claimant."""


class ApprovalRequest(Request, total=False):
    tool: str | None
    arguments: Mapping[str, Any] | None
    schema: Mapping[str, Any] | None
    """A JSON Schema that edited arguments must satisfy."""
    editable: bool


class Escalation(Request, total=False):
    credential: str
    """The name of a credential to ask leave to use. Without it, the title is a question."""


def routed(request: ApprovalRequest, routing: Routing) -> ApprovalRequest:
    return cast(ApprovalRequest, {**request, **routing})


def request_approval(**request: Unpack[ApprovalRequest]) -> Exchange[Decision]:
    """Ask for approval and wait. The decision is true only if the caller may go ahead."""
    decisions = yield from request_approvals([request])
    return decisions[0]


def request_approvals(requests: Sequence[ApprovalRequest]) -> Exchange[list[Decision]]:
    """Put several requests in front of people at once, and wait for all the decisions."""
    return ask(requests)


def escalate(**escalation: Unpack[Escalation]) -> Exchange[Decision]:
    """Ask a question, or for leave to use a credential. The answer is the decision's `reason`."""
    kind = "CREDENTIAL" if "credential" in escalation else "QUESTION"
    decisions = yield from ask([{**escalation, "type": kind}])
    return decisions[0]


def ask(requests: Sequence[Mapping[str, Any]]) -> Exchange[list[Decision]]:
    """Approvals and escalations alike. An escalation is a request with a `type`."""
    for request in requests:
        # A misspelt `approvers` must not quietly become one approver.
        if unknown := set(request) - {*ApprovalRequest.__annotations__, "credential", "type"}:
            raise TypeError(f"Unknown option: {', '.join(sorted(unknown))}")
    asked = [Asking(request) for request in requests]
    decisions: list[Decision] = []
    try:
        for each in asked:
            yield from each.open()
        # Nothing is claimed until all is decided: a restart meanwhile would waste the approval.
        for each in asked:
            yield from each.wait()
        for each in asked:
            decisions.append((yield from each.collect()))
    except Unavailable as error:
        yield from _withdraw(asked[len(decisions) :], may_return=False)
        denial = Decision(status=Status.UNAVAILABLE, reason=str(error))
        decisions += [denial] * (len(requests) - len(decisions))
    except GeneratorExit:
        raise
    except BaseException as error:
        if not (isinstance(error, Refused) and error.status in KEY_REFUSED):
            yield from _withdraw(asked[len(decisions) :], may_return=True)
            yield from report_unused(decisions, "The agent stopped before the call ran.")
        raise
    return decisions


def _withdraw(abandoned: Iterable[Asking], *, may_return: bool) -> Exchange[None]:
    for each in abandoned:
        try:
            yield from each.withdraw(may_return=may_return)
        except Refused:  # It has been claimed, or has ended.
            continue
        except Unavailable as error:
            logger.warning("An abandoned request was not withdrawn: %s", error)
            return
