"""Running the web server until it is told to stop."""

import asyncio
import multiprocessing
import os
import resource
import signal
import socket
from collections.abc import Callable
from importlib import import_module

import uvloop
from django.conf import settings
from granian.constants import HTTPModes, Interfaces
from granian.server.embed.asyncio import Server

from config.asgi import application
from config.interpreter import tune_interpreter
from config.web_processes import forked, web_process_count
from core.errors import Conflict

_OPEN_REQUESTS = 10_000
# How long a stopping server waits for a client to send its request, or to read its answer.
_GRACE_SECONDS = 3


def require_free_port(host: str, port: int) -> None:
    """Granian shares a port with whoever has it, which would split requests between servers."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise Conflict(f"Can't listen on {host} port {port}: {error}") from None


def serve_web(host: str, port: int, *, on_listening: Callable[[], None]) -> None:
    """Call before any thread has started, and with no connection open."""
    others = web_process_count() - 1
    _allow_open_files()
    import_module(settings.ROOT_URLCONF)
    tune_interpreter()
    with forked(others, lambda: uvloop.run(_listen(host, port))) as stop_others:
        uvloop.run(_listen(host, port, on_listening, on_stopping=stop_others))


def _allow_open_files() -> None:
    """Each open stream is a file, and the usual limit is 1,024."""
    now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 < now < _OPEN_REQUESTS:
        wanted = _OPEN_REQUESTS if most == resource.RLIM_INFINITY else min(most, _OPEN_REQUESTS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


async def _listen(
    host: str,
    port: int,
    on_listening: Callable[[], None] = lambda: None,
    on_stopping: Callable[[], None] = lambda: None,
) -> None:
    server = Server(
        application,
        address="127.0.0.1" if host == "localhost" else host,
        port=port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        websockets=False,
        backlog=2048,
        backpressure=_OPEN_REQUESTS,
        log_enabled=False,
    )
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()

    def stop() -> None:
        on_stopping()
        application.end_streams()
        server.stop()
        stopping.set()

    for each in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(each, stop)
    if parent := multiprocessing.parent_process():
        # A copy that outlived a killed parent would keep the port from the next server.
        loop.add_reader(parent.sentinel, os._exit, 1)
    server.on_startup(lambda: loop.call_soon(on_listening))
    serving = asyncio.create_task(server.serve())
    patience = asyncio.create_task(_out_of_patience(stopping))
    finished, _ = await asyncio.wait([serving, patience], return_when=asyncio.FIRST_COMPLETED)
    finished.pop().result()


async def _out_of_patience(stopping: asyncio.Event) -> None:
    """Granian would wait for ever on a stalled client. Only our own views are worth waiting for."""
    await stopping.wait()
    await asyncio.sleep(_GRACE_SECONDS)
    while application.is_busy:
        await asyncio.sleep(_GRACE_SECONDS)
