"""Requests that are still open get the role, expiry and authors that they would have been given."""

from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import F
from django.db.models.functions import Greatest


def fill(apps: Any, _: Any) -> None:
    requests = apps.get_model("approvals", "ApprovalRequest").objects
    pending = requests.filter(status="PENDING")
    pending.update(expires_at=F("deadline"))
    unclaimed = requests.filter(status="APPROVED", claimed_at=None)
    # A run did not claim leave to use a credential.
    unclaimed.filter(type__in=["APPROVAL", "CREDENTIAL"]).exclude(
        type="CREDENTIAL", parks_run=True
    ).update(expires_at=Greatest("deadline", F("decided_at") + timedelta(seconds=30)))
    # An item that names a member as well has the role because that member has signed.
    for role in ("MANAGER", "ADMIN", "OWNER"):
        pending.filter(item__target_role=role, item__target_user=None).update(role=role)
    by_keys = apps.get_model("accounts", "Event").objects.filter(
        actor_kind="key", verb__in=["filed", "added", "edited"]
    )
    for request in pending.filter(type="TASK").annotate(entry_id=F("task__entry")).iterator():
        events = by_keys.filter(subject_id__in=[request.id, request.entry_id])
        if keys := {f"key:{key_id}" for key_id in events.values_list("actor_id", flat=True)}:
            requests.filter(id=request.id).update(authors=sorted({*request.authors, *keys}))


class Migration(migrations.Migration):
    dependencies = [
        ("approvals", "0002_role_and_expiry"),
        ("inbox", "0004_drop_own_approval"),
    ]

    operations = [migrations.RunPython(fill)]
