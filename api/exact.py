"""JSON for the calls that carry an approval's arguments, which the faster library would round."""

import json
from datetime import datetime
from typing import IO, Any

from api.encoding import JsonParser, JsonRenderer
from approvals.arguments import parse_exactly


def as_exact_json(value: object) -> bytes:
    return json.dumps(value, default=_as_text, separators=(",", ":")).encode()


def _as_text(value: object) -> str:
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, datetime) else str(value)


class ExactParser(JsonParser):
    def parse(self, stream: IO[bytes], *args: Any, **kwargs: Any) -> Any:
        return parse_exactly(stream.read(), field="")


class ExactRenderer(JsonRenderer):
    def render(self, data: Any, *args: Any, **kwargs: Any) -> bytes:
        return b"" if data is None else as_exact_json(data)
