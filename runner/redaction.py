"""Keeping the values of secrets out of everything that a run stores or says."""

import json
import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from typing import Any
from urllib.parse import quote, quote_plus

from core.encryption import decrypt
from runner.providers.endpoints import server_keys
from workflows.models import Run
from workflows.queries.releases import definition_of

REDACTED = "[secret]"
_SOUNDS_SECRET = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.IGNORECASE)
# Hiding a placeholder key such as "none" would damage ordinary text and protect nothing.
_SHORTEST_DECLARED, _SHORTEST_GUESSED = 4, 8


class Redaction:
    def __init__(
        self, variables: Mapping[str, str], *, declared: Collection[str], others: Iterable[str]
    ) -> None:
        """`declared` names the variables that some `secret:` reads; `others` are more values."""
        guessed = [*others, *(v for name, v in variables.items() if _SOUNDS_SECRET.search(name))]
        values = {value for value in guessed if len(value) >= _SHORTEST_GUESSED}
        values |= {
            v for n, v in variables.items() if n in declared and len(v) >= _SHORTEST_DECLARED
        }
        spellings = {spelling for value in values for spelling in _spellings(value)}
        self._spellings = sorted(spellings, key=len, reverse=True)

    def text(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, REDACTED)
        return text

    def start_of(self, text: str) -> str:
        """For text that is still arriving: holds back an ending that may become a secret."""
        text = self.text(text)
        longest = max(map(len, self._spellings), default=0)
        for start in range(max(len(text) - longest, 0), len(text)):
            if any(spelling.startswith(text[start:]) for spelling in self._spellings):
                return text[:start]
        return text

    def data(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {self.data(key): self.data(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.data(item) for item in value]
        return value


def redaction_for(run: Run) -> Redaction:
    definition = definition_of(run.release_id)
    declared = {each.secret for tool in definition.tools.values() for each in tool.parameters}
    for connector in definition.connectors.values():
        declared |= {connector.api_key_variable, *(d.secret for d in connector.request_defaults)}
    encrypted = run.execution.encrypted_caller_jwt if hasattr(run, "execution") else ""
    caller_jwt = encrypted and decrypt(encrypted)
    return Redaction(run.brain.variables(), declared=declared, others=[caller_jwt, *server_keys()])


def _spellings(value: str) -> set[str]:
    """The forms in which a service is likely to echo a value back."""
    escaped = json.dumps(value)[1:-1]
    return {
        value,
        escaped,
        escaped.replace("/", "\\/"),
        quote(value),
        quote(value, safe=""),
        quote_plus(value),
        b64encode(value.encode()).decode(),
    }
