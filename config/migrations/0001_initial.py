from django.db import migrations

from config import event_log


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.RunPython(lambda *_: event_log.seal(), lambda *_: event_log.unseal()),
    ]
