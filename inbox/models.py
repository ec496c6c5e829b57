from django.db import models
from django.utils import timezone

from accounts.models import Member, ReferencedRecord
from core.limits import CODE_CHARACTERS
from workflows.models import Run, Workflow


class EntryStatus(models.TextChoices):
    """In the only order that an entry moves."""

    PENDING = "PENDING"
    PROCESSED = "PROCESSED"
    COMPLETED = "COMPLETED"


class Entry(ReferencedRecord):
    """One signal that the brain might learn from or act on."""

    title = models.TextField()
    body = models.TextField()
    source = models.TextField(blank=True)
    routing_type = models.CharField(max_length=CODE_CHARACTERS, blank=True)
    status = models.CharField(max_length=10, choices=EntryStatus)
    depth = models.PositiveIntegerField(default=1)
    filed_by = models.TextField(blank=True)
    filed_by_run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="entries")
    # The call trees that wrote, edited or caused it. None of them may approve its tasks.
    authors = models.JSONField(default=list)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta(ReferencedRecord.Meta):
        verbose_name = "inbox entry"
        indexes = [
            models.Index(fields=["brain", "created_at", "id"], name="entries_newest"),
            models.Index(fields=["brain", "status", "created_at", "id"], name="entries_by_status"),
            models.Index(
                fields=["brain", "routing_type", "created_at", "id"], name="entries_by_routing"
            ),
        ]


class TaskStatus(models.TextChoices):
    PENDING = "PENDING"
    AWAITING_APPROVAL = "AWAITING_APPROVAL", "Awaiting approval"
    RUNNING = "RUNNING"
    COMPLETED = "COMPLETED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"


WAITING_STATUSES = (TaskStatus.PENDING, TaskStatus.AWAITING_APPROVAL)
SETTLED_STATUSES = (TaskStatus.COMPLETED, TaskStatus.FAILED, TaskStatus.CANCELLED)


class Decision(models.TextChoices):
    APPROVED = "approved"
    REJECTED = "rejected"
    DONE = "marked done"


class Task(ReferencedRecord):
    """One piece of work on an entry, done by a workflow or, if it has none, by a person."""

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="tasks")
    workflow = models.ForeignKey(
        Workflow, models.PROTECT, null=True, related_name="tasks", db_index=False
    )
    status = models.CharField(max_length=20, choices=TaskStatus, default=TaskStatus.PENDING)
    action = models.TextField(blank=True)
    assignee = models.ForeignKey(
        Member, models.PROTECT, null=True, related_name="tasks", db_index=False
    )
    # Rises whenever what would run changes, so that nobody approves what they did not see.
    revision = models.PositiveIntegerField(default=1)
    # Why it waits, was cancelled or failed.
    reason = models.TextField(blank=True)

    signatures = models.JSONField(default=list)
    expert_opinion = models.TextField(blank=True)
    was_edited = models.BooleanField(default=False)
    decision = models.CharField(max_length=12, choices=Decision, blank=True)
    decided_by = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True)

    run = models.OneToOneField(Run, models.PROTECT, null=True, related_name="task")
    response = models.TextField(blank=True)
    retry_of = models.OneToOneField("self", models.PROTECT, null=True, related_name="retry")
    hops = models.PositiveIntegerField(default=1)
    # The call trees that wrote, edited or caused it. None of them may approve it.
    authors = models.JSONField(default=list)
    # Set until the engine has chosen between running it and asking for approval.
    unrouted_since = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta(ReferencedRecord.Meta):
        verbose_name = "inbox task"
        indexes = [
            models.Index(fields=["brain", "created_at", "id"], name="tasks_newest"),
            models.Index(fields=["brain", "status", "created_at", "id"], name="tasks_by_status"),
            models.Index(
                fields=["brain", "workflow", "created_at", "id"], name="tasks_by_workflow"
            ),
            models.Index(
                fields=["brain", "assignee", "created_at", "id"], name="tasks_by_assignee"
            ),
            models.Index(fields=["workflow", "status"], name="tasks_of_workflow"),
            models.Index(fields=["assignee", "status", "created_at"], name="tasks_of_assignee"),
            models.Index(
                fields=["workflow", "decided_at"],
                condition=models.Q(decided_at__isnull=False),
                name="tasks_decided",
            ),
            models.Index(
                fields=["unrouted_since"],
                condition=models.Q(unrouted_since__isnull=False),
                name="tasks_unrouted",
            ),
        ]

    @property
    def is_waiting(self) -> bool:
        return self.status in WAITING_STATUSES

    @property
    def is_settled(self) -> bool:
        return self.status in SETTLED_STATUSES

    @property
    def workflow_code(self) -> str:
        return self.workflow.code if self.workflow else ""
