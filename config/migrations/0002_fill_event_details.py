"""Events of requests and tasks gain what was asked, wherever the records leave no doubt of it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import migrations
from django.db.models import F

from core.text import reveal, storable_json

# These follow the decision, after which nothing is edited.
_AFTERWARDS = ("collected", "not collected", "done", "failed", "asked again")


def fill_details(apps: Any, _: Any) -> None:
    EventText = apps.get_model("accounts", "EventText")
    requests = apps.get_model("approvals", "ApprovalRequest").objects.defer("body", "proposal_json")
    stream = requests.annotate(action=F("task__action")).iterator(200)
    while batch := {request.id: request for request in islice(stream, 200)}:
        texts = EventText.objects.filter(event__subject_id__in=batch).select_related("event")
        histories = defaultdict(list)
        for text in texts.order_by("-event__created_at", "-event__id"):
            histories[text.event.subject_id].append(text)
        for id, newest_first in histories.items():
            facts = _of_task if batch[id].type == "TASK" else _of_waitpoint
            for text, known in zip(newest_first, facts(batch[id], newest_first), strict=True):
                given = {name: value for name, value in known.items() if value}
                text.detail = storable_json(given) | text.detail
        EventText.objects.bulk_create(
            [text for history in histories.values() for text in history],
            update_conflicts=True,
            update_fields=["detail"],
            unique_fields=["event"],
        )


def _of_task(request: Any, newest_first: list[Any]) -> Iterator[dict[str, Any]]:
    """Each edit kept the instructions that it replaced, but not the workflow."""
    instructions, workflow = request.action, request.tool
    for text in newest_first:
        yield {"title": request.title, "workflow": workflow, "instructions": instructions}
        if text.event.verb == "edited":
            instructions, workflow = text.detail.get("was"), None


def _of_waitpoint(request: Any, newest_first: list[Any]) -> Iterator[dict[str, Any]]:
    """Only the first and the last arguments were kept."""
    arguments = {
        request.revision: _as_logged(request.edited_json or request.arguments_json),
        1: _as_logged(request.arguments_json),
    }
    for text in newest_first:
        verb, revision = text.event.verb, text.detail.get("revision")
        if verb == "requested" or request.revision == 1:
            revision = 1
        elif verb in _AFTERWARDS:
            revision = request.revision
        yield {
            "key": request.key,
            "tool": request.tool,
            "credential": request.credential,
            "arguments": arguments.get(revision),
            "was": verb == "edited" and arguments.get(revision - 1),
        }


def _as_logged(stored: str) -> str:
    return "" if stored == "null" else reveal(json.dumps(json.loads(stored), ensure_ascii=False))


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_event_text"),
        ("approvals", "0003_fill_role_and_expiry"),
        ("config", "0001_initial"),
        ("inbox", "0004_drop_own_approval"),
    ]

    operations = [migrations.RunPython(fill_details)]
