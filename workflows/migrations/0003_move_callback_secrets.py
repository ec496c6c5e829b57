from typing import Any

from django.db import migrations

from core.encryption import encrypt
from core.webhooks import new_signing_secret


def give_every_brain_a_secret(apps: Any, _editor: object) -> None:
    earlier = apps.get_model("workflows", "CallbackSecret").objects
    kept = dict(earlier.values_list("brain_id", "encrypted_secret"))
    for brain in apps.get_model("accounts", "Brain").objects.all():
        apps.get_model("accounts", "CallbackSecret").objects.create(
            brain=brain, encrypted_secret=kept.get(brain.id) or encrypt(new_signing_secret())
        )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_callback_secret"), ("workflows", "0002_run_crashes")]

    operations = [
        # Only a restore goes backwards, and it starts from an instance with no brains.
        migrations.RunPython(give_every_brain_a_secret, migrations.RunPython.noop),
        migrations.DeleteModel("CallbackSecret"),
    ]
