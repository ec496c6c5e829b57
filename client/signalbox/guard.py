"""A decorator under which a function runs only once a person has approved the call."""

import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from signalbox.approvals import ApprovalRequest, Routing, request_approval, routed
from signalbox.arguments import as_json, is_plain, require_unchanged, schema_like
from signalbox.decisions import Decision, Denied
from signalbox.errors import Altered
from signalbox.exchange import Exchange
from signalbox.outcomes import report_failure, report_outcome
from signalbox.transport import Transport

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True, kw_only=True)
class Guard:
    transport: Transport
    title: str | None
    key: str | None
    hide: Collection[str]
    editable: bool
    routing: Routing

    def __call__(self, function: F) -> F:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("A generator has no one outcome. Guard the function that consumes it.")
        if hasattr(function, "raw_function"):
            raise TypeError(
                "Put @validate_call above the guard. Below it, it would convert the arguments "
                "after they were approved."
            )
        signature = inspect.signature(function)
        # A misspelt name would show the very value that was meant to be hidden.
        if unknown := set(self.hide) - set(signature.parameters):
            raise TypeError(f"{function.__name__} has no parameter to hide named {min(unknown)!r}.")

        @functools.wraps(function)
        def guarded(*args: Any, **kwargs: Any) -> Any:
            call = signature.bind(*args, **kwargs)
            decision = self.transport.run(self._clear(function, call))
            try:
                result = function(*call.args, **call.kwargs)
            except Exception as error:
                self.transport.run(report_failure(decision, error))
                raise
            self.transport.run(report_outcome(decision, ok=True))
            return result

        @functools.wraps(function)
        async def guarded_async(*args: Any, **kwargs: Any) -> Any:
            call = signature.bind(*args, **kwargs)
            decision = await self.transport.arun(self._clear(function, call))
            try:
                result = await function(*call.args, **call.kwargs)
            except Exception as error:
                await self.transport.arun(report_failure(decision, error))
                raise
            await self.transport.arun(report_outcome(decision, ok=True))
            return result

        return cast(F, guarded_async if inspect.iscoroutinefunction(function) else guarded)

    def _clear(
        self, function: Callable[..., Any], call: inspect.BoundArguments
    ) -> Exchange[Decision]:
        """Get the call approved and put the approved values into it, or raise `Denied`."""
        call.apply_defaults()
        hidden = {"self", "cls", *self.hide}
        values = {name: value for name, value in call.arguments.items() if name not in hidden}
        shown = as_json(values)
        # An edit arrives as JSON, which can't stand in for a Decimal or a dataclass.
        editable = self.editable and is_plain(values)
        request: ApprovalRequest = {
            "key": self.key.format_map(call.arguments) if self.key else None,
            "title": self.title.format_map(values) if self.title else f"Run {function.__name__}",
            "body": inspect.getdoc(function) or "",
            "tool": function.__name__,
            "arguments": shown,
            "schema": schema_like(shown, function.__annotations__) if editable else None,
            "editable": editable,
        }
        decision = yield from request_approval(**routed(request, self.routing))
        if not decision:
            raise Denied(decision)
        if editable:
            call.arguments.update({name: decision.arguments[name] for name in values})
            return decision
        try:
            require_unchanged(values, decision.arguments)
        except Altered as error:
            yield from report_failure(decision, error)
            raise
        return decision
