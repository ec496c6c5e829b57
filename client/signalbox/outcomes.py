"""Saying how an approved action went."""

import logging
from collections.abc import Iterable

from signalbox.decisions import Decision
from signalbox.errors import SignalboxError
from signalbox.exchange import Call, Exchange, path_of

logger = logging.getLogger("signalbox")

LONGEST_DETAIL = 2000


def report_outcome(decision: Decision, *, ok: bool, detail: str = "") -> Exchange[None]:
    """Say how an approved action went. A failure to say so is logged, since the action is done."""
    body = {"ok": ok, "detail": _storable(detail), "claimant": decision.claimant}
    try:
        yield Call("POST", path_of("waitpoints", decision.id or "", "outcome"), body)
    except SignalboxError as error:
        logger.warning("The outcome of waitpoint %s was not recorded: %s", decision.id, error)


def report_failure(decision: Decision, error: BaseException) -> Exchange[None]:
    return report_outcome(decision, ok=False, detail=f"{type(error).__name__}: {error}")


def report_unused(decisions: Iterable[Decision], why: str) -> Exchange[None]:
    """Whoever approved these must not be left believing that they are under way."""
    for decision in decisions:
        if decision.claimant:
            yield from report_outcome(decision, ok=False, detail=why)


def _storable(detail: str) -> str:
    """An exception's text can hold anything; the server refuses NUL and lone surrogates."""
    return detail[:LONGEST_DETAIL].replace("\0", "\ufffd").encode(errors="replace").decode()
