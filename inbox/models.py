from typing import Self

from django.db import models
from django.utils import timezone

from accounts.models import Member, ReferencedRecord
from approvals.models import ApprovalRequest, RequestStatus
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


MARKED_DONE = "marked done"


class Task(ReferencedRecord):
    """One piece of work on an entry, done by a workflow or, if it has none, by a person."""

    entry = models.ForeignKey(Entry, models.PROTECT, related_name="tasks")
    workflow = models.ForeignKey(
        Workflow, models.PROTECT, null=True, related_name="tasks", db_index=False
    )
    status = models.CharField(max_length=20, choices=TaskStatus, default=TaskStatus.PENDING)
    action = models.TextField(blank=True)
    # Its assignee, revision, signatures and decision.
    request = models.OneToOneField(ApprovalRequest, models.PROTECT, related_name="task")
    # Why it waits, was cancelled or failed.
    reason = models.TextField(blank=True)
    expert_opinion = models.TextField(blank=True)
    run = models.OneToOneField(Run, models.PROTECT, null=True, related_name="task")
    response = models.TextField(blank=True)
    retry_of = models.OneToOneField("self", models.PROTECT, null=True, related_name="retry")
    hops = models.PositiveIntegerField(default=1)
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
            models.Index(fields=["workflow", "status"], name="tasks_of_workflow"),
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

    @property
    def assignee(self) -> Member | None:
        return self.request.assignee

    @property
    def revision(self) -> int:
        return self.request.revision

    @property
    def decided_by(self) -> str:
        return self.request.decided_by

    @property
    def decision(self) -> str:
        """Empty until it is decided, and if it started by itself."""
        if self.request.status == RequestStatus.APPROVED:
            return "approved" if self.workflow_id else MARKED_DONE
        return "rejected" if self.request.status == RequestStatus.REJECTED else ""

    def locked(self) -> Self:
        """Its request is locked with it."""
        tasks = type(self).objects.select_related("request")
        return tasks.select_for_update(no_key=True).get(pk=self.pk)
