from typing import Any

from django.db import migrations
from django.utils import timezone


def revoke_overtaken(apps: Any, _: Any) -> None:
    """Those of people who have been deactivated since they were invited."""
    members = apps.get_model("accounts", "Member").objects
    deactivations = apps.get_model("accounts", "Event").objects.filter(verb="deactivated")
    for invitation in apps.get_model("accounts", "Invitation").objects.filter(revoked_at=None):
        invited = members.filter(
            organisation=invitation.organisation_id, user__email=invitation.email
        )
        if deactivations.filter(
            subject_id__in=invited.values("id"), created_at__gte=invitation.created_at
        ).exists():
            invitation.revoked_at = timezone.now()
            invitation.save(update_fields=["revoked_at"])


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_key_scopes")]

    operations = [migrations.RunPython(revoke_overtaken)]
