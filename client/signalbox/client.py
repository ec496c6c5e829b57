"""The client, blocking and async. Both run the same exchanges."""

from collections.abc import Callable, Collection, Coroutine
from typing import Any, Concatenate, ParamSpec, Self, TypeVar, Unpack

from signalbox import approvals, outcomes, records
from signalbox.approvals import Routing
from signalbox.credentials import find_credentials
from signalbox.exchange import Exchange
from signalbox.guard import Guard
from signalbox.transport import Transport

P = ParamSpec("P")
T = TypeVar("T")


class Client:
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        patience: float = 60,
        request_timeout: float = 15,
    ) -> None:
        """`url` and `token`, a brain key, default to SIGNALBOX_URL and SIGNALBOX_TOKEN.

        A call that fails, or gets no answer within `request_timeout` seconds, is tried again for
        `patience` seconds. The wait for a decision outlasts any outage, up to its own deadline.
        """
        credentials = find_credentials(url, token)
        self.transport = Transport(credentials, patience=patience, timeout=request_timeout)

    def guard(
        self,
        *,
        title: str | None = None,
        key: str | None = None,
        hide: Collection[str] = (),
        editable: bool = True,
        **routing: Unpack[Routing],
    ) -> Guard:
        """Decorate a function, plain or async, so that each call waits for approval.

        The function runs with the approved arguments and its outcome is reported. Anything else
        raises `Denied`. `title` and `key` are format strings over the arguments; without a `key`,
        each call is a new request. Parameters named in `hide` are not sent.
        """
        return Guard(
            transport=self.transport,
            title=title,
            key=key,
            hide=hide,
            editable=editable,
            routing=routing,
        )

    def close(self) -> None:
        self.transport.close()


def _blocking(exchange: Callable[P, Exchange[T]]) -> Callable[Concatenate[Client, P], T]:
    def method(self: Client, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.transport.run(exchange(*args, **kwargs))

    return _named_after(exchange, method)


def _awaitable(
    exchange: Callable[P, Exchange[T]],
) -> Callable[Concatenate[Client, P], Coroutine[Any, Any, T]]:
    async def method(self: Client, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.transport.arun(exchange(*args, **kwargs))

    return _named_after(exchange, method)


def _named_after(exchange: Callable[..., Any], method: T) -> T:
    # Not `functools.wraps`: the signature it leaves behind has no `self`, which misleads `inspect`.
    for attribute in ("__name__", "__qualname__", "__doc__"):
        setattr(method, attribute, getattr(exchange, attribute))
    return method


class Signalbox(Client):
    """A blocking client for one brain. Threads may share it."""

    request_approval = _blocking(approvals.request_approval)
    request_approvals = _blocking(approvals.request_approvals)
    report_outcome = _blocking(outcomes.report_outcome)
    escalate = _blocking(approvals.escalate)
    file_entry = _blocking(records.file_entry)
    record_run = _blocking(records.record_run)
    set_grade = _blocking(records.set_grade)
    send_message = _blocking(records.send_message)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncSignalbox(Client):
    """The same calls as `Signalbox`, awaited. Within `async with`, they share connections."""

    request_approval = _awaitable(approvals.request_approval)
    request_approvals = _awaitable(approvals.request_approvals)
    report_outcome = _awaitable(outcomes.report_outcome)
    escalate = _awaitable(approvals.escalate)
    file_entry = _awaitable(records.file_entry)
    record_run = _awaitable(records.record_run)
    set_grade = _awaitable(records.set_grade)
    send_message = _awaitable(records.send_message)

    async def __aenter__(self) -> Self:
        self.transport.keep_connections()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.transport.aclose()
