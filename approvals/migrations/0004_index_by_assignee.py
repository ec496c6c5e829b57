from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_event_text"),
        ("approvals", "0003_fill_role_and_expiry"),
        ("feed", "0003_drop_approvals"),
        ("workflows", "0005_narrow_run"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="approvalrequest",
            index=models.Index(
                condition=models.Q(("assignee__isnull", False)),
                fields=["brain", "assignee", "created_at", "id"],
                name="request_of_assignee",
            ),
        ),
    ]
