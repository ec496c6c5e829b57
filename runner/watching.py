"""Waiting on a model, while showing what it has said and noticing if the run is stopped."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from core.text import storable_json
from core.threads import in_database
from core.transactions import atomically
from core.wakeups import announce, listening
from runner.session import Session
from workflows.operations.runs import check_claim, hold

Result = TypeVar("Result")

DRAFT_SECONDS = 0.08
# Only for when a wake-up is lost.
CHECK_SECONDS = 20


class Draft:
    """A streamed reply so far."""

    def __init__(self) -> None:
        self.said = {"thinking": "", "text": ""}
        self.grown = asyncio.Event()

    def add(self, kind: str, piece: str) -> None:
        self.said[kind] += piece
        self.grown.set()


async def while_claimed(
    session: Session, work: Coroutine[Any, Any, Result], draft: Draft | None = None
) -> Result:
    """The work's result. If the claim is lost first, aborts the work and raises ClaimLost."""
    working = asyncio.create_task(work)
    watching = asyncio.create_task(_watch_claim(session))
    showing = asyncio.create_task(_show(session, draft or Draft()))
    tasks = (working, watching, showing)
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        if working not in done:
            done.pop().result()
        return working.result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _watch_claim(session: Session) -> None:
    with listening(f"run:{session.run.id}") as heard:
        while True:
            await in_database(check_claim, session.claim)
            await heard.next(CHECK_SECONDS)
            heard.drain()


async def _show(session: Session, draft: Draft) -> None:
    while await draft.grown.wait():
        draft.grown.clear()
        storing = asyncio.ensure_future(in_database(_store_draft, session, draft.said.copy()))
        try:
            await asyncio.shield(storing)
        finally:
            await storing  # Or it could land after the finished reply, and outlive it.
        await asyncio.sleep(DRAFT_SECONDS)


@atomically
def _store_draft(session: Session, said: dict[str, str]) -> None:
    run = hold(session.claim)
    shown = {kind: session.redaction.start_of(text) for kind, text in said.items()}
    run.execution.change(draft=storable_json(shown))
    announce(f"draft:{run.id}")
