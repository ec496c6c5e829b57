import json
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Member, Record, ReferencedRecord, Role
from feed.models import Item, ItemKind
from workflows.models import Run

NOBODY_CLAIMED = "It was approved, but the agent did not claim it before the deadline."


class RequestType(models.TextChoices):
    TASK = "TASK"  # May this task run?
    APPROVAL = "APPROVAL"  # May I do this?
    PROPOSAL = "PROPOSAL"  # May the brain change like this?
    QUESTION = "QUESTION"
    CREDENTIAL = "CREDENTIAL"  # May I use this credential?
    INPUT = "INPUT"  # One of our own runs can't go on without an answer.
    RESUME = "RESUME"  # May a run that was under way in a restored backup go on?


ESCALATION_TYPES = (RequestType.QUESTION, RequestType.CREDENTIAL)


class RequestStatus(models.TextChoices):
    PENDING = "PENDING"
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"
    EXPIRED = "EXPIRED"
    WITHDRAWN = "WITHDRAWN"
    NOT_NEEDED = "NOT_NEEDED"  # Its task started by itself.


class ApprovalRequest(ReferencedRecord):
    """Whatever may need a decision: a task, a tool call, a question, a credential or a proposal.

    A task's request has the task's id and reference, so the two are one thing to people and in the
    event log. The APIs call every other request a waitpoint.
    """

    type = models.CharField(max_length=10, choices=RequestType)
    # The asker's own name for it. A task has none.
    key = models.CharField(max_length=255, null=True)  # noqa: DJ001
    content_digest = models.CharField(max_length=64, blank=True)
    title = models.TextField()
    body = models.TextField(blank=True)
    requested_by = models.TextField()
    # The call trees that wrote, edited or caused it. None of them may approve it.
    authors = models.JSONField(default=list)
    # None until somebody is asked.
    item = models.OneToOneField(Item, models.SET_NULL, null=True, related_name="request")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="requests")
    trace_id = models.CharField(max_length=32, blank=True)
    parks_run = models.BooleanField(default=False)

    # What would run: a tool, or a task's workflow.
    tool = models.CharField(max_length=255, blank=True)
    credential = models.CharField(max_length=255, blank=True)
    editable = models.BooleanField(default=False)
    # By a person.
    edited = models.BooleanField(default=False)
    # JSON as text, because PostgreSQL's own type reorders keys, rewrites numbers and refuses NUL.
    arguments_json = models.TextField(default="null")
    edited_json = models.TextField(blank=True)
    schema_json = models.TextField(default="null")
    proposal_json = models.TextField(default="null")

    # Names the call and the run that made it, to recognise a rejected call that is asked again.
    call_digest = models.CharField(max_length=64, blank=True)
    repeat_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="repeats")

    assignee = models.ForeignKey(
        Member, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    # These two are as the asker wanted. `approvals.policy` may ask for more.
    role = models.CharField(max_length=10, choices=Role, blank=True)
    approvers = models.PositiveSmallIntegerField(default=1)
    # Rises whenever what would run changes, so that nobody approves what they did not see.
    revision = models.PositiveIntegerField(default=1)
    deadline = models.DateTimeField(null=True)
    # Set while it can still expire: before a decision, and between an approval and its claim.
    expires_at = models.DateTimeField(null=True)
    # It came from a backup, so what it asks may have happened since.
    is_restored = models.BooleanField(default=False)

    status = models.CharField(max_length=10, choices=RequestStatus, default=RequestStatus.PENDING)
    reason = models.TextField(blank=True)
    decided_by = models.TextField(blank=True)
    decided_at = models.DateTimeField(null=True)

    # Set while an approval waits for its agent, until the feed has been told that none came.
    collect_by = models.DateTimeField(null=True)
    claimant = models.CharField(max_length=255, blank=True)
    claimed_at = models.DateTimeField(null=True)
    outcome_ok = models.BooleanField(null=True)
    outcome_detail = models.TextField(blank=True)
    outcome_at = models.DateTimeField(null=True)

    class Meta(ReferencedRecord.Meta):
        verbose_name = "request"
        constraints = [
            *ReferencedRecord.Meta.constraints,
            models.UniqueConstraint(fields=["brain", "key"], name="one_request_per_key"),
        ]
        indexes = [
            models.Index(
                fields=["brain", "assignee", "created_at", "id"],
                condition=Q(assignee__isnull=False),
                name="request_of_assignee",
            ),
            models.Index(
                fields=["assignee", "status"],
                condition=Q(assignee__isnull=False),
                name="request_by_assignee",
            ),
            models.Index(
                fields=["expires_at"],
                condition=Q(expires_at__isnull=False),
                name="request_expiring",
            ),
            models.Index(fields=["brain", "tool", "decided_at"], name="request_by_tool"),
            models.Index(fields=["brain", "call_digest"], name="request_by_call"),
            models.Index(fields=["brain", "trace_id"], name="request_by_trace"),
            models.Index(
                fields=["collect_by"],
                condition=Q(collect_by__isnull=False),
                name="request_uncollected",
            ),
        ]

    @property
    def label(self) -> str:
        return self.reference if self.is_task else self.title

    @property
    def subject_type(self) -> str:
        return "task" if self.is_task else "waitpoint"

    @property
    def is_task(self) -> bool:
        return self.type == RequestType.TASK

    @property
    def source_id(self) -> str:
        """What the feed and its API call it."""
        return self.reference if self.is_task else str(self.pk)

    def current_signatures(self) -> "models.QuerySet[Signature]":
        return self.signatures.filter(revision=self.revision)

    @property
    def kind(self) -> ItemKind:
        if self.type == RequestType.INPUT:
            return ItemKind.RUN_NEEDS_HUMAN
        return ItemKind.ESCALATION if self.type in ESCALATION_TYPES else ItemKind.WAITPOINT

    @property
    def wants_answer(self) -> bool:
        """Whether the agent is waiting for words, rather than for leave."""
        return self.type in (RequestType.QUESTION, RequestType.INPUT)

    @property
    def is_pending(self) -> bool:
        return self.status == RequestStatus.PENDING

    @property
    def is_claimable(self) -> bool:
        """Whether an approval of it allows one act, and so is claimed by whoever will act."""
        return self.type in (RequestType.APPROVAL, RequestType.CREDENTIAL)

    @property
    def is_revocable(self) -> bool:
        """Approved, and not yet claimed."""
        return self.status == RequestStatus.APPROVED and self.expires_at is not None

    @property
    def is_overdue(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()

    @property
    def has_lapsed(self) -> bool:
        """Approved, and never claimed. The approver's note follows these words in the reason."""
        return self.status == RequestStatus.EXPIRED and self.reason.startswith(NOBODY_CLAIMED)

    @property
    def arguments(self) -> Any:
        """What an approval allows: the arguments as asked, or as a person last edited them."""
        return json.loads(self.edited_json or self.arguments_json)

    @property
    def original_arguments(self) -> Any:
        return json.loads(self.arguments_json)

    @property
    def schema(self) -> Any:
        return json.loads(self.schema_json)

    @property
    def proposal(self) -> Any:
        return json.loads(self.proposal_json)

    @property
    def outcome(self) -> dict[str, Any] | None:
        return {"ok": self.outcome_ok, "detail": self.outcome_detail} if self.outcome_at else None

    @property
    def progress(self) -> str:
        """How far it has got, in words that claim no more than is known."""
        if self.is_pending:
            return "waiting"
        if self.status != RequestStatus.APPROVED:
            return self.status.lower()
        if self.wants_answer:
            return "answered"
        if self.outcome_ok is not None:
            return "approved, done" if self.outcome_ok else "approved, failed"
        if self.claimed_at:
            return "approved, collected"
        return "approved, not collected" if self.type == RequestType.APPROVAL else "approved"


class Signature(Record):
    """One approval of one revision of a request. It counts until the request changes."""

    request = models.ForeignKey(
        ApprovalRequest, models.CASCADE, related_name="signatures", db_index=False
    )
    revision = models.PositiveIntegerField()
    # None for an approving key or run.
    member = models.ForeignKey(Member, models.PROTECT, null=True, related_name="+", db_index=False)
    name = models.TextField()
    note = models.TextField(blank=True)

    class Meta:
        ordering = ["created_at", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["request", "revision", "member"], name="one_signature_each"
            )
        ]
