"""Announcing, and handing what was announced to this process's listeners."""

import asyncio
import contextlib
import functools
import json
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db import connection, transaction

from core.references import new_id
from core.wakeups.carriers import Carrier, Pipes, PostgresChannel

# As JSON. With its envelope a message then fits one atomic write to a pipe.
PAYLOAD_BYTES = 3_500
_BACKLOG = 10_000
_STARTED_AS = new_id().hex


class Message(NamedTuple):
    topic: str
    payload: str


class Listener:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._messages: asyncio.Queue[Message | None] = asyncio.Queue(_BACKLOG)

    async def next(self, timeout: float) -> Message | None:
        """The next message. None after `timeout` seconds, or if some may have been missed."""
        try:
            async with asyncio.timeout(timeout):
                return await self._messages.get()
        except TimeoutError:
            return None

    def drain(self) -> list[Message]:
        """The messages that have piled up, so that one read can answer them all."""
        waiting = (self._messages.get_nowait() for _ in range(self._messages.qsize()))
        return [message for message in waiting if message]

    def hear(self, message: Message | None) -> None:
        with contextlib.suppress(RuntimeError):  # its loop has closed
            self._loop.call_soon_threadsafe(self._keep, message)

    def _keep(self, message: Message | None) -> None:
        with contextlib.suppress(asyncio.QueueFull):
            self._messages.put_nowait(message)


_listeners: defaultdict[str, set[Listener]] = defaultdict(set)
_listeners_lock = threading.Lock()


def announce(topic: str, payload: str = "") -> None:
    _carrier().send(json.dumps([_this_process(), topic, payload]))
    transaction.on_commit(functools.partial(_deliver, Message(topic, payload)))


@contextlib.contextmanager
def listening(*topics: str) -> Iterator[Listener]:
    listener = Listener()
    with _listeners_lock:
        _start_receiving()
        for topic in topics:
            _listeners[topic].add(listener)
    try:
        yield listener
    finally:
        with _listeners_lock:
            for topic in topics:
                _listeners[topic].discard(listener)
                if not _listeners[topic]:
                    del _listeners[topic]


def _this_process() -> str:
    return f"{_STARTED_AS}-{os.getpid()}"  # a fork has the same first half


@functools.cache
def _carrier() -> Carrier:
    return Pipes(_this_process) if connection.vendor == "sqlite" else PostgresChannel()


@functools.cache
def _start_receiving() -> None:
    threading.Thread(target=_receive, name="wakeups", daemon=True).start()


def _receive() -> None:
    for line in _carrier().lines():
        if line is None:
            _wake_everyone()
            continue
        sender, topic, payload = json.loads(line)
        if sender != _this_process():
            _deliver(Message(topic, payload))


def _deliver(message: Message) -> None:
    with _listeners_lock:
        for listener in _listeners.get(message.topic, ()):
            listener.hear(message)


def _wake_everyone() -> None:
    with _listeners_lock:
        for listener in set[Listener]().union(*_listeners.values()):
            listener.hear(None)
