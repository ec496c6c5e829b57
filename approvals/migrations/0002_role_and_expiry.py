from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_event_text"),
        ("approvals", "0001_initial"),
        ("feed", "0003_drop_approvals"),
        ("workflows", "0002_hand_over_traces"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="approvalrequest",
            name="request_by_deadline",
        ),
        migrations.AddField(
            model_name="approvalrequest",
            name="expires_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="approvalrequest",
            name="is_restored",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="approvalrequest",
            name="role",
            field=models.CharField(
                blank=True,
                choices=[
                    ("VIEWER", "Viewer"),
                    ("MEMBER", "Member"),
                    ("MANAGER", "Manager"),
                    ("ADMIN", "Admin"),
                    ("OWNER", "Owner"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="approvalrequest",
            name="type",
            field=models.CharField(
                choices=[
                    ("TASK", "Task"),
                    ("APPROVAL", "Approval"),
                    ("PROPOSAL", "Proposal"),
                    ("QUESTION", "Question"),
                    ("CREDENTIAL", "Credential"),
                    ("INPUT", "Input"),
                    ("RESUME", "Resume"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="approvalrequest",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["expires_at"],
                name="request_expiring",
            ),
        ),
    ]
