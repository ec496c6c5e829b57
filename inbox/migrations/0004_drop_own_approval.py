from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("inbox", "0003_move_approvals")]

    operations = [
        migrations.RemoveIndex("task", "tasks_by_assignee"),
        migrations.RemoveIndex("task", "tasks_of_assignee"),
        migrations.RemoveIndex("task", "tasks_decided"),
        migrations.RemoveField("task", "assignee"),
        migrations.RemoveField("task", "authors"),
        migrations.RemoveField("task", "decided_at"),
        migrations.RemoveField("task", "decided_by"),
        migrations.RemoveField("task", "decision"),
        migrations.RemoveField("task", "revision"),
        migrations.RemoveField("task", "signatures"),
        migrations.RemoveField("task", "was_edited"),
        migrations.AlterField(
            "task",
            "request",
            models.OneToOneField("approvals.approvalrequest", models.PROTECT, related_name="task"),
        ),
    ]
