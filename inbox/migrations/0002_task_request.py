from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("approvals", "0001_initial"), ("inbox", "0001_initial")]

    operations = [
        migrations.AddField(
            "task",
            "request",
            models.OneToOneField(
                "approvals.approvalrequest", models.PROTECT, null=True, related_name="task"
            ),
        )
    ]
