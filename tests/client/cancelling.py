"""An async agent that is told to stop."""

import asyncio
from concurrent.futures import Future
from contextlib import contextmanager

from tests.support.command_line import in_background


@contextmanager
def cancellable(coroutine):
    """Runs it in the background, and at the end of the block cancels it and waits for that."""
    started = Future()

    async def main():
        started.set_result(asyncio.current_task())
        return await coroutine

    running = in_background(asyncio.run, main())
    yield running
    task = started.result()
    task.get_loop().call_soon_threadsafe(task.cancel)
    assert isinstance(running.exception(), asyncio.CancelledError)
