"""One request, from its creation to its claim."""

import time
import uuid
from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from signalbox.arguments import as_json, fits_json, require_unchanged
from signalbox.decisions import Decision, Status
from signalbox.errors import Altered, Refused, SignalboxError, Unavailable
from signalbox.exchange import Call, Document, Exchange, given, path_of
from signalbox.outcomes import report_failure

DEFAULT_TIMEOUT = 7 * 24 * 60 * 60
POLL_SECONDS = 30
# The server's own deadline should end the wait; ours is for a server that never says so.
GRACE_SECONDS = 5
DECIDED = (Status.APPROVED, Status.REJECTED, Status.EXPIRED, Status.WITHDRAWN)


class Asking:
    def __init__(self, request: Mapping[str, Any]) -> None:
        renamed = {"assigned_to": "assignedTo", "run_id": "runId", "timeout": "timeoutSeconds"}
        body = given(**{renamed.get(name, name): value for name, value in request.items()})
        claimant = body.pop("claimant", None) or uuid.uuid4().hex
        # An answer allows nothing, so it may be read any number of times.
        self._claimant = None if body.get("type") == "QUESTION" else claimant
        self._has_key = "key" in body
        self._originals: Document | None = None
        if not fits_json(body.get("arguments")):
            # An edit arrives as JSON, which can't stand in for a Decimal or a date.
            self._originals = dict(body["arguments"])
            body |= {"arguments": as_json(self._originals), "editable": False}
        self._collection = "escalations" if "type" in body else "waitpoints"
        self._creation = Call("POST", path_of(self._collection), {"key": uuid.uuid4().hex} | body)
        self._deadline = time.monotonic() + body.get("timeoutSeconds", DEFAULT_TIMEOUT)
        self._is_being_created = False
        self._state: Document = {}

    def open(self) -> Exchange[None]:
        self._is_being_created = True
        try:
            self._state = _understood((yield self._creation))
        except SignalboxError:
            self._is_being_created = False
            raise
        self._is_being_created = False

    def wait(self) -> Exchange[None]:
        delay = 0.0
        while self._state["status"] not in DECIDED:
            asked = time.monotonic()
            left = max(self._deadline + GRACE_SECONDS - asked, 0)
            hold = min(POLL_SECONDS, int(left))
            # The card stays in front of people during an outage: only its deadline ends the wait.
            poll = Call("GET", self._path(), query={"wait": hold}, held_for=hold, patience=left)
            self._state = _understood((yield replace(poll, delay=delay)))
            if not left and self._state["status"] not in DECIDED:
                raise Unavailable("The request is still undecided after its deadline.")
            # A server that answers at once, as when it is stopping, is not asked in a tight loop.
            delay = max(asked + delay + 1 - time.monotonic(), 0)

    def collect(self) -> Exchange[Decision]:
        """Until it is claimed, an approval can be taken back, lapse, or be asked for afresh."""
        while self._claimant and self._state["status"] == Status.APPROVED:
            try:
                answer = yield Call("POST", self._path("claim"), {"claimant": self._claimant})
            except Refused as refusal:
                if refusal.status != HTTPStatus.CONFLICT:
                    raise
                before, self._state = self._state, _understood((yield Call("GET", self._path())))
                if self._state.get("claimed"):
                    taken = replace(self._decision(), status=Status.TAKEN, reason="")
                    return replace(taken, outcome=self._state.get("outcome"))
                if self._state == before:
                    raise
                yield from self.wait()
            else:
                self._state = _understood(answer)
                return (yield from self._claimed())
        return self._decision()

    def withdraw(self, *, may_return: bool) -> Exchange[None]:
        """One try. An undecided request is left where a restarted agent can find it by its key."""
        keep_pending = may_return and self._has_key
        if self._is_being_created:  # It may exist, and only asking again can tell its id.
            self._state = _understood((yield replace(self._creation, patience=0)))
        elif keep_pending and self._state.get("status") == "PENDING":
            self._state = _understood((yield Call("GET", self._path(), patience=0)))
        status = self._state.get("status")
        if (status == "PENDING" and not keep_pending) or (status == "APPROVED" and self._claimant):
            yield Call("DELETE", self._path(), patience=0)

    def _claimed(self) -> Exchange[Decision]:
        if self._state["status"] != Status.APPROVED:
            raise Unavailable("The server's answer to the claim is not an approval.")
        decision = replace(self._decision(), claimant=self._claimant)
        if self._originals is None:
            return decision
        try:
            require_unchanged(self._originals, decision.arguments)
        except Altered as error:
            yield from report_failure(decision, error)
            raise
        return replace(decision, arguments=self._originals)

    def _decision(self) -> Decision:
        return Decision(
            status=Status(self._state["status"]),
            id=self._state["id"],
            arguments=self._state.get("arguments") or {},
            edited=bool(self._state.get("edited")),
            reason=self._state.get("reason") or "",
            decided_by=self._state.get("decidedBy"),
            repeated=bool(self._state.get("repeatOf")),
        )

    def _path(self, *rest: str) -> str:
        return path_of(self._collection, self._state["id"], *rest)


def _understood(answer: Any) -> Document:
    match answer:
        case {"id": str(), "status": status} if status in (*DECIDED, "PENDING"):
            return dict(answer)
    raise Unavailable("The server's answer is not a decision that this client knows.")
