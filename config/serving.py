"""Running the web server until it is told to stop."""

import asyncio
import signal
import socket
from collections.abc import Callable

from granian.constants import HTTPModes, Interfaces
from granian.server.embed.asyncio import Server

from config.front import Front
from core.errors import Conflict

_OPEN_REQUESTS = 10_000


def require_free_port(host: str, port: int) -> None:
    """Granian shares a port with whoever has it, which would split requests between servers."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise Conflict(f"Can't listen on {host} port {port}: {error}") from None


async def serve_web(host: str, port: int, *, on_listening: Callable[[], None]) -> None:
    front = Front()
    server = Server(
        front,
        address="127.0.0.1" if host == "localhost" else host,
        port=port,
        interface=Interfaces.ASGINL,
        http=HTTPModes.http1,
        websockets=False,
        backlog=2048,
        backpressure=_OPEN_REQUESTS,
        log_enabled=False,
    )
    loop = asyncio.get_running_loop()

    def stop() -> None:
        front.end_streams()
        server.stop()

    for each in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(each, stop)
    server.on_startup(lambda: loop.call_soon(on_listening))
    await server.serve()
