import json
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import BrainRecord, Member
from feed.models import ItemKind
from workflows.models import Run


class WaitpointType(models.TextChoices):
    APPROVAL = "APPROVAL"  # May I do this?
    PROPOSAL = "PROPOSAL"  # May the brain change like this?
    QUESTION = "QUESTION"
    CREDENTIAL = "CREDENTIAL"  # May I use this credential?
    INPUT = "INPUT"  # One of our own runs can't go on without an answer.


ESCALATION_TYPES = (WaitpointType.QUESTION, WaitpointType.CREDENTIAL)


class WaitpointStatus(models.TextChoices):
    PENDING = "PENDING"
    APPROVED = "APPROVED"
    REJECTED = "REJECTED"
    EXPIRED = "EXPIRED"
    WITHDRAWN = "WITHDRAWN"


class Waitpoint(BrainRecord):
    """Something that an agent asks and only a person can settle. Escalations are waitpoints too."""

    type = models.CharField(max_length=10, choices=WaitpointType)
    key = models.CharField(max_length=255)
    content_digest = models.CharField(max_length=64)
    title = models.TextField()
    body = models.TextField(blank=True)
    requested_by = models.TextField()
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="waitpoints")
    trace_id = models.CharField(max_length=32, blank=True)
    parks_run = models.BooleanField(default=False)

    tool = models.CharField(max_length=255, blank=True)
    credential = models.CharField(max_length=255, blank=True)
    editable = models.BooleanField(default=False)
    # JSON as text, because PostgreSQL's own type reorders keys, rewrites numbers and refuses NUL.
    arguments_json = models.TextField(default="null")
    edited_json = models.TextField(blank=True)
    schema_json = models.TextField(default="null")
    proposal_json = models.TextField(default="null")

    # Names the call and the run that made it, to recognise a rejected call that is asked again.
    call_digest = models.CharField(max_length=64, blank=True)
    repeat_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="repeats")

    assignee = models.ForeignKey(Member, models.SET_NULL, null=True, related_name="+")
    approvers = models.PositiveSmallIntegerField(default=1)
    signatures = models.JSONField(default=list)
    revision = models.PositiveIntegerField(default=1)
    deadline = models.DateTimeField(null=True)

    status = models.CharField(
        max_length=10, choices=WaitpointStatus, default=WaitpointStatus.PENDING
    )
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

    class Meta:
        app_label = "feed"
        constraints = [
            models.UniqueConstraint(fields=["brain", "key"], name="one_waitpoint_per_key"),
        ]
        indexes = [
            models.Index(fields=["status", "deadline"], name="waitpoint_by_deadline"),
            models.Index(fields=["brain", "tool", "decided_at"], name="waitpoint_by_tool"),
            models.Index(fields=["brain", "call_digest"], name="waitpoint_by_call"),
            models.Index(fields=["brain", "trace_id"], name="waitpoint_by_trace"),
            models.Index(
                fields=["collect_by"],
                condition=Q(collect_by__isnull=False),
                name="waitpoint_uncollected",
            ),
        ]

    @property
    def label(self) -> str:
        return self.title

    @property
    def source_id(self) -> str:
        return str(self.pk)

    @property
    def kind(self) -> ItemKind:
        if self.type == WaitpointType.INPUT:
            return ItemKind.RUN_NEEDS_HUMAN
        return ItemKind.ESCALATION if self.type in ESCALATION_TYPES else ItemKind.WAITPOINT

    @property
    def wants_answer(self) -> bool:
        """Whether the agent is waiting for words, rather than for leave."""
        return self.type in (WaitpointType.QUESTION, WaitpointType.INPUT)

    @property
    def is_pending(self) -> bool:
        return self.status == WaitpointStatus.PENDING

    @property
    def is_overdue(self) -> bool:
        return self.is_pending and self.deadline is not None and self.deadline <= timezone.now()

    @property
    def edited(self) -> bool:
        return bool(self.edited_json)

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
        if self.status != WaitpointStatus.APPROVED:
            return self.status.lower()
        if self.wants_answer:
            return "answered"
        if self.outcome_ok is not None:
            return "approved, done" if self.outcome_ok else "approved, failed"
        if self.claimed_at:
            return "approved, collected"
        return "approved, not collected" if self.type == WaitpointType.APPROVAL else "approved"
