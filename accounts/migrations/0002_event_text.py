import django.core.serializers.json
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="EventText",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        on_delete=models.PROTECT,
                        primary_key=True,
                        related_name="text",
                        serialize=False,
                        to="accounts.event",
                    ),
                ),
                ("actor_name", models.TextField()),
                ("subject_label", models.TextField()),
                (
                    "detail",
                    models.JSONField(
                        default=dict, encoder=django.core.serializers.json.DjangoJSONEncoder
                    ),
                ),
            ],
        ),
        migrations.RunSQL(
            "INSERT INTO accounts_eventtext (event_id, actor_name, subject_label, detail) "
            "SELECT id, actor_name, subject_label, detail FROM accounts_event"
        ),
        migrations.RemoveField("event", "actor_name"),
        migrations.RemoveField("event", "subject_label"),
        migrations.RemoveField("event", "detail"),
    ]
