import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workflows", "0005_narrow_run"),
    ]

    operations = [
        migrations.CreateModel(
            name="SkippedEvals",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("hour", models.DateTimeField()),
                ("count", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="execution",
            name="failure_item_id",
            field=models.UUIDField(null=True),
        ),
        migrations.AddField(
            model_name="execution",
            name="lane",
            field=models.CharField(
                choices=[("attended", "Attended"), ("background", "Background"), ("eval", "Eval")],
                default="background",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("ready_at__isnull", False)),
                fields=["lane", "ready_at"],
                name="executions_ready_in_lane",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("failure_item_id__isnull", False)),
                fields=["failure_item_id"],
                name="executions_to_retry",
            ),
        ),
        migrations.AddField(
            model_name="skippedevals",
            name="workflow",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="skipped",
                to="workflows.workflow",
            ),
        ),
        migrations.AddConstraint(
            model_name="skippedevals",
            constraint=models.UniqueConstraint(fields=("workflow", "hour"), name="skipped_by_hour"),
        ),
    ]
