import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("workflows", "0002_hand_over_traces")]

    operations = [
        migrations.CreateModel(
            name="Execution",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="execution",
                        serialize=False,
                        to="workflows.run",
                    ),
                ),
                ("ready_at", models.DateTimeField(null=True)),
                ("worker", models.CharField(max_length=100, null=True)),
                ("attempt", models.PositiveIntegerField(default=0)),
                ("crashes", models.PositiveSmallIntegerField(default=0)),
                (
                    "waiting_for",
                    models.CharField(
                        blank=True,
                        choices=[("waitpoint", "Waitpoint"), ("run", "Run"), ("task", "Task")],
                        max_length=10,
                    ),
                ),
                ("waiting_id", models.UUIDField(null=True)),
                ("expires_at", models.DateTimeField(null=True)),
                ("admitted_at", models.DateTimeField(null=True)),
                ("draft", models.JSONField(default=dict)),
                ("callback_url", models.TextField(blank=True)),
                ("callback_due_at", models.DateTimeField(null=True)),
                ("callback_attempts", models.PositiveSmallIntegerField(default=0)),
                ("encrypted_caller_jwt", models.TextField(blank=True)),
                (
                    "workflow",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="workflows.workflow",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Headline",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="stored_headline",
                        related_query_name="headline",
                        serialize=False,
                        to="workflows.run",
                    ),
                ),
                ("value", models.PositiveSmallIntegerField()),
                (
                    "band",
                    models.CharField(
                        choices=[("green", "Green"), ("orange", "Orange"), ("red", "Red")],
                        max_length=6,
                    ),
                ),
                ("entry_reference", models.CharField(blank=True, max_length=8)),
                ("is_corrected", models.BooleanField(default=False)),
                ("version", models.CharField(blank=True, max_length=200)),
                ("run_created_at", models.DateTimeField()),
                (
                    "brain",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.brain",
                    ),
                ),
                (
                    "workflow",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="headlines",
                        to="workflows.workflow",
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("ready_at__isnull", False)),
                fields=["ready_at"],
                name="executions_ready",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("worker__isnull", False)),
                fields=["worker"],
                name="executions_of_worker",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("waiting_id__isnull", False)),
                fields=["waiting_id"],
                name="executions_waiting",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["expires_at"],
                name="executions_expiring",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("admitted_at__isnull", False)),
                fields=["workflow", "admitted_at"],
                name="executions_admitted",
            ),
        ),
        migrations.AddIndex(
            model_name="execution",
            index=models.Index(
                condition=models.Q(("callback_due_at__isnull", False)),
                fields=["callback_due_at"],
                name="executions_calling_back",
            ),
        ),
        migrations.AddIndex(
            model_name="headline",
            index=models.Index(
                fields=["brain", "band", "run_created_at", "run"], name="headlines_by_band"
            ),
        ),
        migrations.AddIndex(
            model_name="headline",
            index=models.Index(
                fields=["workflow", "run_created_at", "run", "value"], name="headlines_of_workflow"
            ),
        ),
        migrations.AddIndex(
            model_name="headline",
            index=models.Index(
                condition=models.Q(("is_corrected", True)),
                fields=["workflow", "run_created_at"],
                name="headlines_corrected",
            ),
        ),
    ]
