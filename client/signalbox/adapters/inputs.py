"""From what a model sent to what its tool receives, which is what an approver must see.

A framework converts a call's input just before the tool runs: it coerces, fills in defaults and
applies validators. So the card shows the converted values, the framework is handed unconverted
ones, and the call runs only if the second still convert to the first.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from datetime import datetime, time
from decimal import Decimal
from typing import Any

from signalbox.arguments import as_json, schema_like
from signalbox.errors import Altered
from signalbox.exchange import Document


class ToolInput:
    def __init__(self, sent: Document, convert: Callable[[Document], Any] = dict) -> None:
        """`convert` does what the framework will, and raises where the framework would refuse."""
        self.sent = sent
        self._convert = convert
        # An ill-formed call is shown as it came, for a person to mend or reject.
        self.shown: Document = as_json(sent)
        self._is_valid = False
        with suppress(Altered):
            self.shown, self._is_valid = self._received(sent), True

    def input_for(self, approved: Document) -> Document:
        """The input that makes the tool receive these values. It keeps what it can of `sent`."""
        received = self.sent
        with suppress(Altered):
            received = self._received(self.sent)
        changed: Document = _merge(self.sent, received, approved)
        self.require_match(changed, approved)
        return self.sent if _same(changed, self.sent) and _same(received, approved) else changed

    def require_match(self, input: Document, approved: Document) -> None:
        require_same(self._received(input), approved)

    def schema(self, declared: Document | None) -> Document | None:
        """The tool's schema, in which a value that would be converted again can't be edited."""
        if not self._is_valid:
            return declared
        if not (declared and self.shown.keys() <= declared.get("properties", {}).keys()):
            declared = schema_like(self.shown, {})
        # What an edit left out would get a default that nobody saw.
        properties = declared["properties"] | self._fixed(self.shown, ())
        return declared | {"properties": properties, "required": list(self.shown)}

    def _fixed(self, values: Document, path: tuple[str, ...]) -> Document:
        fixed = {}
        for name, value in values.items():
            if self._survives(value, (*path, name)):
                continue
            if isinstance(value, dict) and (inner := self._fixed(value, (*path, name))):
                fixed[name] = schema_like(value, {})
                fixed[name]["properties"] |= inner
            else:
                why = "The tool converts this value, so it can't be edited."
                fixed[name] = {"const": value, "readOnly": True, "description": why}
        return fixed

    def _survives(self, value: Any, path: tuple[str, ...]) -> bool:
        """Whether the tool, sent this value, receives this value."""
        try:
            received = self._received(_with(self.sent, path, value))
            for name in path:
                received = received[name]
        except (Altered, LookupError, TypeError):
            return False
        return _same(received, value)

    def _received(self, input: Document) -> Document:
        try:
            # A copy, since a validator may change what it is given.
            received: Document = as_json(self._convert(deepcopy(input)), as_input=True)
        except Exception as error:
            raise Altered(f"The call did not run: its arguments are not valid. {error}") from error
        return received


def require_same(received: Document, approved: Document) -> None:
    names = [
        name
        for name in received | approved
        if not (name in received and name in approved and _same(received[name], approved[name]))
    ]
    if names:
        got, seen = ({n: each[n] for n in names if n in each} for each in (received, approved))
        raise Altered(
            f"The call did not run: {json.dumps(seen, ensure_ascii=False)} was approved, but the "
            f"tool would have received {json.dumps(got, ensure_ascii=False)}. "
            "Ask again, giving every argument."
        )


def _merge(sent: Any, received: Any, approved: Any) -> Any:
    if not all(isinstance(each, dict) for each in (sent, received, approved)):
        return approved
    merged = {name: each for name, each in sent.items() if name in approved or name not in received}
    for name, value in approved.items():
        if not (name in received and _same(received[name], value)):
            merged[name] = _merge(sent.get(name), received.get(name), value)
    return merged


def _with(document: Any, path: tuple[str, ...], value: Any) -> Any:
    if not path:
        return value
    within = document if isinstance(document, dict) else {}
    return within | {path[0]: _with(within.get(path[0]), path[1:], value)}


def _same(received: Any, shown: Any) -> bool:
    """Equal in value, though a number or a time may be spelt another way."""
    match received, shown:
        case dict(), dict():
            return received.keys() == shown.keys() and all(
                _same(each, shown[name]) for name, each in received.items()
            )
        case list(), list():
            return len(received) == len(shown) and all(map(_same, received, shown))
        case (bool(), _) | (_, bool()):
            return received is shown
        case str(), int() | float():
            with suppress(ArithmeticError):
                return Decimal(received) == Decimal(str(shown))
        case str(), str():
            for kind in (datetime, time):
                with suppress(ValueError):
                    return received in (shown, str(kind.fromisoformat(shown)))
    return bool(received == shown)
