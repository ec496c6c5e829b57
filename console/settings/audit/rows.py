"""What one row of the log says, in a size that no agent's text can stretch."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Func, JSONField
from django.utils.html import escape

from core.text import reveal

# Of HTML. A row's details share theirs.
_NAME_BYTES, _DETAIL_BYTES = 200, 900
_FIRST = ("key", "tool", "workflow", "before", "after", "arguments", "instructions")
# Where an event that tells of a change keeps what it was changed to.
AFTER = ("arguments", "instructions", "to")


class StartOfEach(Func):
    """A JSON object with each value as text, cut to just more than a row can show."""

    output_field = JSONField()
    template = (
        f"(SELECT jsonb_object_agg(key, left(value, {_DETAIL_BYTES + 1}))"
        " FROM jsonb_each_text(%(expressions)s))"
    )

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        template = (
            "(SELECT json_group_object(key, CASE WHEN type IN ('true', 'false') THEN type"
            f" ELSE substr(value, 1, {_DETAIL_BYTES + 1}) END) FROM json_each(%(expressions)s))"
        )
        return self.as_sql(compiler, connection, template=template)


@dataclass(frozen=True)
class Summary:
    name: str
    details: list[tuple[str, str]]
    is_cut: bool


def summary_of(label: str, verb: str, detail: dict[str, str]) -> Summary:
    details = named_details(verb, detail)
    name = f"{label}: {details.pop('title')}" if "title" in details else label
    shown: dict[str, str] = {}
    room = _DETAIL_BYTES
    # Shortest first, so that what each leaves over goes to the longer ones.
    for field in sorted(details, key=lambda field: len(details[field])):
        shown[field] = fitted(details[field], room // (len(details) - len(shown)))
        room -= _size(shown[field])
    is_cut = any(shown[field] != reveal(text) for field, text in details.items())
    return Summary(fitted(name), [(field, shown[field]) for field in details], is_cut)


def named_details(verb: str, detail: dict[str, Any]) -> dict[str, Any]:
    """In reading order, with the two sides of a change called before and after."""
    details = dict(sorted(detail.items()))
    if verb == "edited" or "was" in details:
        afters = [details.pop(each) for each in AFTER if each in details]
        details |= {"after": afters[0]} if afters else {}
        details |= {"before": details.pop("was")} if "was" in details else {}
    return {field: details[field] for field in _FIRST if field in details} | details


def fitted(text: str, room: int = _NAME_BYTES) -> str:
    """Revealed, and cut until it takes no more room than this once escaped."""
    start = reveal(text)
    if _size(start) <= room:
        return start
    while (size := _size(start)) > room:
        start = start[: len(start) * room // size]
    return f"{start}…"


def _size(text: str) -> int:
    return len(escape(text).encode())
