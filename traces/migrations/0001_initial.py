import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import core.references


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("workflows", "0001_initial"),
    ]

    # The tables exist: `workflows` made them.
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="ModelResponse",
                    fields=[
                        (
                            "id",
                            models.UUIDField(
                                default=core.references.new_id,
                                editable=False,
                                primary_key=True,
                                serialize=False,
                            ),
                        ),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("response_id", models.CharField(max_length=200)),
                        ("trace_id", models.CharField(max_length=32)),
                        (
                            "brain",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="accounts.brain",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "workflows_modelresponse",
                        "constraints": [
                            models.UniqueConstraint(
                                fields=("brain", "response_id"), name="model_response_id"
                            )
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Score",
                    fields=[
                        (
                            "id",
                            models.UUIDField(
                                default=core.references.new_id,
                                editable=False,
                                primary_key=True,
                                serialize=False,
                            ),
                        ),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("trace_id", models.CharField(blank=True, max_length=32)),
                        ("response_id", models.CharField(blank=True, max_length=200)),
                        ("digest", models.CharField(max_length=32)),
                        ("name", models.CharField(max_length=200)),
                        ("value", models.FloatField(null=True)),
                        ("label", models.TextField(blank=True)),
                        ("explanation", models.TextField(blank=True)),
                        ("error", models.TextField(blank=True)),
                        ("scored_at", models.DateTimeField()),
                        ("became_grade", models.BooleanField(default=False)),
                        (
                            "brain",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="accounts.brain",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "workflows_score",
                        "indexes": [
                            models.Index(
                                fields=["brain", "trace_id", "response_id"], name="scores_of_trace"
                            )
                        ],
                        "constraints": [
                            models.UniqueConstraint(fields=("brain", "digest"), name="score_digest")
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="SpanBatch",
                    fields=[
                        (
                            "id",
                            models.UUIDField(
                                default=core.references.new_id,
                                editable=False,
                                primary_key=True,
                                serialize=False,
                            ),
                        ),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("trace_id", models.CharField(max_length=32)),
                        ("facts", models.BinaryField()),
                        ("body", models.BinaryField()),
                        (
                            "brain",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="accounts.brain",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "workflows_spanbatch",
                        "indexes": [
                            models.Index(fields=["brain", "trace_id"], name="batches_of_trace")
                        ],
                    },
                ),
                migrations.CreateModel(
                    name="Trace",
                    fields=[
                        (
                            "id",
                            models.UUIDField(
                                default=core.references.new_id,
                                editable=False,
                                primary_key=True,
                                serialize=False,
                            ),
                        ),
                        ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("trace_id", models.CharField(max_length=32)),
                        ("received_at", models.DateTimeField()),
                        ("settles_at", models.DateTimeField(null=True)),
                        ("evals_started", models.BooleanField(default=False)),
                        ("failure_reported", models.BooleanField(default=False)),
                        (
                            "brain",
                            models.ForeignKey(
                                db_index=False,
                                on_delete=django.db.models.deletion.PROTECT,
                                related_name="+",
                                to="accounts.brain",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "workflows_trace",
                        "indexes": [
                            models.Index(
                                condition=models.Q(("settles_at__isnull", False)),
                                fields=["settles_at"],
                                name="traces_settling",
                            )
                        ],
                        "constraints": [
                            models.UniqueConstraint(fields=("brain", "trace_id"), name="trace_id")
                        ],
                    },
                ),
            ]
        )
    ]
