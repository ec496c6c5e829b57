"""Asking a person: create the request, wait for the decision, claim it."""

import logging
import time
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any, Required, TypedDict, Unpack, cast

from signalbox.decisions import Decision, Status
from signalbox.errors import Refused, SignalboxError, Unavailable
from signalbox.exchange import Call, Document, Exchange, given, path_of

logger = logging.getLogger("signalbox")

DEFAULT_TIMEOUT = 7 * 24 * 60 * 60
POLL_SECONDS = 30
# The server's own deadline should end the wait; ours is for a server that never says so.
GRACE_SECONDS = 5
LONGEST_DETAIL = 2000
DECIDED = (Status.APPROVED, Status.REJECTED, Status.EXPIRED, Status.WITHDRAWN)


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
    key: Required[str]
    """Unique within the brain. Asking again with the same key finds the same request."""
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
    return _ask("waitpoints", requests)


def escalate(**escalation: Unpack[Escalation]) -> Exchange[Decision]:
    """Ask a question, or for leave to use a credential. The answer is the decision's `reason`."""
    kind = "CREDENTIAL" if "credential" in escalation else "QUESTION"
    decisions = yield from _ask("escalations", [{**escalation, "type": kind}])
    return decisions[0]


def report_outcome(decision: Decision, *, ok: bool, detail: str = "") -> Exchange[None]:
    """Say how an approved action went. A failure to say so is logged, since the action is done."""
    body = {"ok": ok, "detail": _storable(detail), "claimant": decision.claimant}
    try:
        yield Call("POST", path_of("waitpoints", decision.id or "", "outcome"), body)
    except SignalboxError as error:
        logger.warning("The outcome of waitpoint %s was not recorded: %s", decision.id, error)


def report_failure(decision: Decision, error: BaseException) -> Exchange[None]:
    return report_outcome(decision, ok=False, detail=f"{type(error).__name__}: {error}")


@dataclass(frozen=True)
class _Opened:
    path: str
    state: Document
    deadline: float
    claimant: str | None


def _ask(collection: str, requests: Sequence[Mapping[str, Any]]) -> Exchange[list[Decision]]:
    opened: list[_Opened] = []
    decisions: list[Decision] = []
    try:
        for request in requests:
            opened.append((yield from _open(collection, request)))
        # Nothing is claimed until all is decided: a restart meanwhile would waste the approval.
        for position, each in enumerate(opened):
            opened[position] = replace(each, state=(yield from _wait(each)))
        for each in opened:
            decisions.append((yield from _collect(each)))
    except Unavailable as error:
        denial = Decision(status=Status.UNAVAILABLE, reason=str(error))
        decisions += [denial] * (len(requests) - len(decisions))
    return decisions


def _open(collection: str, request: Mapping[str, Any]) -> Exchange[_Opened]:
    renamed = {"assigned_to": "assignedTo", "run_id": "runId", "timeout": "timeoutSeconds"}
    # A misspelt `approvers` must not quietly become one approver.
    if unknown := set(request) - {*ApprovalRequest.__annotations__, "credential", "type"}:
        raise TypeError(f"Unknown option: {', '.join(sorted(unknown))}")
    body = given(**{renamed.get(name, name): value for name, value in request.items()})
    claimant = body.pop("claimant", None) or uuid.uuid4().hex
    if body.get("type") == "QUESTION":
        claimant = None  # An answer allows nothing, so it may be read any number of times.
    state = _understood((yield Call("POST", path_of(collection), body)))
    deadline = time.monotonic() + body.get("timeoutSeconds", DEFAULT_TIMEOUT) + GRACE_SECONDS
    return _Opened(path_of(collection, state["id"]), state, deadline, claimant)


def _collect(opened: _Opened) -> Exchange[Decision]:
    state = opened.state
    decision = Decision(
        status=Status(state["status"]),
        id=state["id"],
        arguments=state.get("arguments") or {},
        edited=bool(state.get("edited")),
        reason=state.get("reason") or "",
        decided_by=state.get("decidedBy"),
        repeated=bool(state.get("repeatOf")),
    )
    if not (decision.approved and opened.claimant):
        return decision
    try:
        yield Call("POST", f"{opened.path}/claim", {"claimant": opened.claimant})
    except Refused as refusal:
        if refusal.status != HTTPStatus.CONFLICT:
            raise
        return replace(decision, status=Status.TAKEN, reason="", outcome=state.get("outcome"))
    return replace(decision, claimant=opened.claimant)


def _wait(opened: _Opened) -> Exchange[Document]:
    state, delay = opened.state, 0.0
    while state["status"] not in DECIDED:
        asked = time.monotonic()
        left = max(opened.deadline - asked, 0)
        hold = min(POLL_SECONDS, int(left))
        # The card stays in front of people during an outage, so only its deadline ends the wait.
        poll = Call("GET", opened.path, query={"wait": hold}, held_for=hold, patience=left)
        state = _understood((yield replace(poll, delay=delay)))
        if not left and state["status"] not in DECIDED:
            raise Unavailable("The request is still undecided after its deadline.")
        # A server that answers at once, as it does while stopping, is not asked in a tight loop.
        delay = max(asked + delay + 1 - time.monotonic(), 0)
    return state


def _understood(answer: Any) -> Document:
    match answer:
        case {"id": str(), "status": status} if status in (*DECIDED, "PENDING"):
            return dict(answer)
    raise Unavailable("The server's answer is not a decision that this client knows.")


def _storable(detail: str) -> str:
    """An exception's text can hold anything; the server refuses NUL and lone surrogates."""
    return detail[:LONGEST_DETAIL].replace("\0", "\ufffd").encode(errors="replace").decode()
