from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_revoke_overtaken_invitations")]

    operations = [
        migrations.AddIndex(
            model_name="event",
            index=models.Index(
                fields=["organisation_id", "verb", "created_at", "id"], name="events_by_verb"
            ),
        ),
    ]
