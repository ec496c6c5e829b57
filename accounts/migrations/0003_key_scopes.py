from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_event_text")]

    operations = [
        migrations.AddField(
            model_name="brainkey",
            name="scopes",
            field=models.JSONField(default=["ask", "report", "grade", "run", "read"]),
            preserve_default=False,
        ),
    ]
