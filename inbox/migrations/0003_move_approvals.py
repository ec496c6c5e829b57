"""Each task and waitpoint becomes a request with the same id."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db import migrations
from django.db.models import F

from core.references import new_reference

_STATUS_OF_DECISION = {"approved": "APPROVED", "marked done": "APPROVED", "rejected": "REJECTED"}


def move_approvals(apps: Any, _: Any) -> None:
    Task = apps.get_model("inbox", "Task")
    taken = set(Task.objects.values_list("reference", flat=True))
    tasks = Task.objects.defer("action", "response").annotate(
        title=F("entry__title"), entry_authors=F("entry__authors"), code=F("workflow__code")
    )
    for batch in _batches(tasks):
        _store(apps, {task.reference: (task, _of_task(task)) for task in batch})
    Task.objects.update(request=F("id"))
    for batch in _batches(apps.get_model("feed", "Waitpoint").objects.all()):
        _store(apps, {str(each.id): (each, _of_waitpoint(each, taken)) for each in batch})
    Credential = apps.get_model("approvals", "Credential")
    Credential.objects.bulk_create(
        Credential(**row) for row in apps.get_model("feed", "Credential").objects.values()
    )


def _of_task(task: Any) -> dict[str, Any]:
    is_waiting = task.status in ("PENDING", "AWAITING_APPROVAL")
    status = "PENDING" if is_waiting else _STATUS_OF_DECISION.get(task.decision, "NOT_NEEDED")
    same = ("id", "created_at", "brain_id", "reference", "title", "assignee_id", "revision")
    return {name: getattr(task, name) for name in (*same, "decided_by", "decided_at")} | {
        "type": "TASK",
        "status": status,
        "tool": task.code or "",
        "authors": sorted({*task.authors, *task.entry_authors}),
        "edited": task.was_edited,
        "reason": {"APPROVED": task.expert_opinion, "REJECTED": task.reason}.get(status, ""),
    }


def _of_waitpoint(waitpoint: Any, taken: set[str]) -> dict[str, Any]:
    while (reference := new_reference()) in taken:
        pass
    taken.add(reference)
    names = {field.attname for field in waitpoint._meta.concrete_fields} - {"signatures"}
    same = {name: getattr(waitpoint, name) for name in names}
    return same | {"reference": reference, "edited": bool(waitpoint.edited_json)}


def _store(apps: Any, by_source_id: dict[str, tuple[Any, dict[str, Any]]]) -> None:
    Request = apps.get_model("approvals", "ApprovalRequest")
    Signature = apps.get_model("approvals", "Signature")
    items = apps.get_model("feed", "Item").objects.filter(source_id__in=by_source_id)
    item_ids = dict(items.values_list("source_id", "id"))
    Request.objects.bulk_create(
        Request(item_id=item_ids.get(source_id), **fields)
        for source_id, (_, fields) in by_source_id.items()
    )
    Signature.objects.bulk_create(
        Signature(
            request_id=source.id,
            revision=source.revision,
            member_id=signature["member_id"],
            name=signature["name"],
            # A task kept its signers' notes as one text.
            note="" if place else getattr(source, "expert_opinion", ""),
            created_at=source.decided_at or source.created_at,
        )
        for source, _ in by_source_id.values()
        for place, signature in enumerate(source.signatures)
    )


def _batches(rows: Any) -> Iterator[list[Any]]:
    stream = rows.iterator(200)
    while batch := list(islice(stream, 200)):
        yield batch


class Migration(migrations.Migration):
    dependencies = [("feed", "0002_table_names"), ("inbox", "0002_task_request")]

    operations = [migrations.RunPython(move_approvals)]
