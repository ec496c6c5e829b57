import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import core.references


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0002_event_text"),
        ("feed", "0002_table_names"),
        ("workflows", "0002_hand_over_traces"),
    ]

    operations = [
        migrations.CreateModel(
            name="ApprovalRequest",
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
                (
                    "reference",
                    models.CharField(
                        default=core.references.new_reference, editable=False, max_length=8
                    ),
                ),
                (
                    "type",
                    models.CharField(
                        choices=[
                            ("TASK", "Task"),
                            ("APPROVAL", "Approval"),
                            ("PROPOSAL", "Proposal"),
                            ("QUESTION", "Question"),
                            ("CREDENTIAL", "Credential"),
                            ("INPUT", "Input"),
                        ],
                        max_length=10,
                    ),
                ),
                ("key", models.CharField(max_length=255, null=True)),
                ("content_digest", models.CharField(blank=True, max_length=64)),
                ("title", models.TextField()),
                ("body", models.TextField(blank=True)),
                ("requested_by", models.TextField()),
                ("authors", models.JSONField(default=list)),
                ("trace_id", models.CharField(blank=True, max_length=32)),
                ("parks_run", models.BooleanField(default=False)),
                ("tool", models.CharField(blank=True, max_length=255)),
                ("credential", models.CharField(blank=True, max_length=255)),
                ("editable", models.BooleanField(default=False)),
                ("edited", models.BooleanField(default=False)),
                ("arguments_json", models.TextField(default="null")),
                ("edited_json", models.TextField(blank=True)),
                ("schema_json", models.TextField(default="null")),
                ("proposal_json", models.TextField(default="null")),
                ("call_digest", models.CharField(blank=True, max_length=64)),
                ("approvers", models.PositiveSmallIntegerField(default=1)),
                ("revision", models.PositiveIntegerField(default=1)),
                ("deadline", models.DateTimeField(null=True)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("PENDING", "Pending"),
                            ("APPROVED", "Approved"),
                            ("REJECTED", "Rejected"),
                            ("EXPIRED", "Expired"),
                            ("WITHDRAWN", "Withdrawn"),
                            ("NOT_NEEDED", "Not Needed"),
                        ],
                        default="PENDING",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("decided_by", models.TextField(blank=True)),
                ("decided_at", models.DateTimeField(null=True)),
                ("collect_by", models.DateTimeField(null=True)),
                ("claimant", models.CharField(blank=True, max_length=255)),
                ("claimed_at", models.DateTimeField(null=True)),
                ("outcome_ok", models.BooleanField(null=True)),
                ("outcome_detail", models.TextField(blank=True)),
                ("outcome_at", models.DateTimeField(null=True)),
                (
                    "assignee",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="accounts.member",
                    ),
                ),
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
                    "item",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="request",
                        to="feed.item",
                    ),
                ),
                (
                    "repeat_of",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="repeats",
                        to="approvals.approvalrequest",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="requests",
                        to="workflows.run",
                    ),
                ),
            ],
            options={
                "verbose_name": "request",
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Credential",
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
                ("name", models.CharField(max_length=255)),
                (
                    "level",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (1, "L1 · low"),
                            (2, "L2 · medium"),
                            (3, "L3 · high"),
                            (4, "L4 · critical"),
                        ]
                    ),
                ),
                (
                    "organisation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="credentials",
                        to="accounts.organisation",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Signature",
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
                ("revision", models.PositiveIntegerField()),
                ("name", models.TextField()),
                ("note", models.TextField(blank=True)),
                (
                    "member",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="accounts.member",
                    ),
                ),
                (
                    "request",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="signatures",
                        to="approvals.approvalrequest",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "id"],
            },
        ),
        migrations.AddIndex(
            model_name="approvalrequest",
            index=models.Index(
                condition=models.Q(("assignee__isnull", False)),
                fields=["assignee", "status"],
                name="request_by_assignee",
            ),
        ),
        migrations.AddIndex(
            model_name="approvalrequest",
            index=models.Index(fields=["status", "deadline"], name="request_by_deadline"),
        ),
        migrations.AddIndex(
            model_name="approvalrequest",
            index=models.Index(fields=["brain", "tool", "decided_at"], name="request_by_tool"),
        ),
        migrations.AddIndex(
            model_name="approvalrequest",
            index=models.Index(fields=["brain", "call_digest"], name="request_by_call"),
        ),
        migrations.AddIndex(
            model_name="approvalrequest",
            index=models.Index(fields=["brain", "trace_id"], name="request_by_trace"),
        ),
        migrations.AddIndex(
            model_name="approvalrequest",
            index=models.Index(
                condition=models.Q(("collect_by__isnull", False)),
                fields=["collect_by"],
                name="request_uncollected",
            ),
        ),
        migrations.AddConstraint(
            model_name="approvalrequest",
            constraint=models.UniqueConstraint(
                fields=("reference",), name="approvalrequest_reference"
            ),
        ),
        migrations.AddConstraint(
            model_name="approvalrequest",
            constraint=models.UniqueConstraint(fields=("brain", "key"), name="one_request_per_key"),
        ),
        migrations.AddConstraint(
            model_name="credential",
            constraint=models.UniqueConstraint(
                fields=("organisation", "name"), name="credential_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="signature",
            constraint=models.UniqueConstraint(
                fields=("request", "revision", "member"), name="one_signature_each"
            ),
        ),
    ]
