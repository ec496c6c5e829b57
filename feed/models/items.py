from datetime import datetime
from typing import TypedDict
from uuid import UUID

from django.db import models

from accounts.models import Brain, BrainRecord, Member, Organisation, User


class ItemKind(models.TextChoices):
    WAITPOINT = "waitpoint", "Approval"
    ESCALATION = "escalation", "Escalation"
    RUN_NEEDS_HUMAN = "run_needs_human", "Run needs a person"
    FAILED_RUN = "failed_run", "Failed run"
    MESSAGE = "message", "Message"


DECISION_KINDS = (ItemKind.WAITPOINT, ItemKind.ESCALATION, ItemKind.RUN_NEEDS_HUMAN)


class ItemStatus(models.TextChoices):
    """What all members share. Whether an open item is read is each member's own."""

    OPEN = "open"
    RESOLVED = "resolved"


class ItemState(models.TextChoices):
    UNREAD = "unread"
    READ = "read"
    RESOLVED = "resolved"


class Priority(models.TextChoices):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"
    URGENT = "urgent"


class AttentionClass(models.TextChoices):
    DECISION = "decision"
    INPUT = "input"
    REVIEW = "review"
    REPAIR = "repair"


class Action(TypedDict):
    id: str
    label: str
    effect: str
    irreversible: bool


# Wider than any time in microseconds, so that the sections of the feed never interleave.
_SECTION = 10**17


def _microseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1_000_000)


class Item(BrainRecord):
    """One row of the feed. It follows its source, which is where a decision is made."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=20, choices=ItemKind)
    source_id = models.CharField(max_length=64)
    title = models.TextField()
    body = models.TextField(blank=True)
    payload = models.JSONField(default=dict)
    sender_type = models.CharField(max_length=10)
    sender_name = models.TextField(blank=True)
    priority = models.CharField(max_length=10, choices=Priority)
    attention_class = models.CharField(max_length=10, choices=AttentionClass, blank=True)
    actions = models.JSONField(default=list)
    blocking = models.BooleanField(default=False)
    deadline = models.DateTimeField(null=True)

    audience = models.CharField(max_length=32)
    target_user = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )
    target_role = models.CharField(max_length=10, blank=True)

    # Null outside a thread, so that the unique constraint passes those items by.
    thread_key = models.CharField(max_length=255, null=True)  # noqa: DJ001
    count = models.PositiveIntegerField(default=1)
    raised_at = models.DateTimeField()
    updated_at = models.DateTimeField()

    # A word, not a flag: SQLite can't seek an index on a bare boolean.
    status = models.CharField(max_length=10, choices=ItemStatus, default=ItemStatus.OPEN)
    resolved_at = models.DateTimeField(null=True)
    resolved_by_user = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )
    resolved_by_name = models.TextField(blank=True)
    resolved_action = models.CharField(max_length=64, blank=True)

    # The feed's two orders, each as one ascending number. `place` sets them.
    recency = models.BigIntegerField()
    urgency = models.BigIntegerField()

    # When the member who asked read it. The feed's queries annotate this.
    read_at: datetime | None = None

    class Meta:
        indexes = [
            models.Index(fields=["organisation", "created_at", "id"], name="items_newest"),
            models.Index(
                fields=["kind", "created_at"], condition=models.Q(status="open"), name="items_open"
            ),
            models.Index(fields=["source_id", "brain"], name="item_by_source"),
            models.Index(
                fields=["organisation", "audience", "status", "recency", "id"],
                name="item_by_recency",
            ),
            models.Index(
                fields=["organisation", "audience", "status", "urgency", "id"],
                name="item_by_urgency",
            ),
            models.Index(
                fields=["organisation", "audience", "status", "kind", "recency", "id"],
                name="item_by_kind",
            ),
            models.Index(
                fields=["organisation", "audience", "status", "kind", "urgency", "id"],
                condition=models.Q(status="open"),
                name="item_by_kind_and_urgency",
            ),
            models.Index(
                fields=["organisation", "created_at", "id"],
                condition=models.Q(status="open", kind="waitpoint"),
                name="items_awaiting_approval",
            ),
        ]
        constraints = [
            # An agent that guesses one of the system's keys still can't reword that card.
            models.UniqueConstraint(
                fields=["brain", "thread_key", "audience", "sender_type"],
                name="one_item_per_thread",
            ),
        ]

    @property
    def label(self) -> str:
        return self.title

    @property
    def is_decision(self) -> bool:
        return self.kind in DECISION_KINDS

    @property
    def is_open(self) -> bool:
        return self.status == ItemStatus.OPEN

    @property
    def state(self) -> ItemState:
        if not self.is_open:
            return ItemState.RESOLVED
        return ItemState.READ if self.read_at else ItemState.UNREAD

    def offers(self, action: str) -> bool:
        return any(offered["id"] == action for offered in self.actions)

    def place(self) -> None:
        """Blocked agents by deadline, then other decisions oldest first, then news by priority."""
        raised = _microseconds(self.raised_at)
        self.recency = -raised
        if self.blocking and self.deadline:
            self.urgency = _microseconds(self.deadline)
        elif self.is_decision:
            self.urgency = (1 if self.blocking else 2) * _SECTION + raised
        else:
            self.urgency = (8 - Priority.values.index(self.priority)) * _SECTION - raised


class Read(models.Model):
    """A member has read an item."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="reads")
    member = models.ForeignKey(Member, models.CASCADE, related_name="+", db_index=False)
    at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "item"], name="one_read_each")]


class Tally(models.Model):
    """Part of a running count of open items, which spares the badge from counting them.

    A scope is an audience, or an audience and a member who has read some of it. Its count is
    the sum of its rows: a writer adds to any row that is free, so none ever waits for another.
    """

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="+", db_index=False)
    brain = models.ForeignKey(Brain, models.CASCADE, related_name="+")
    scope = models.CharField(max_length=65)
    count = models.IntegerField()

    class Meta:
        indexes = [models.Index(fields=["organisation", "scope", "brain"], name="tally_by_scope")]

    @staticmethod
    def read_scope(audience: str, member_id: UUID) -> str:
        return f"{audience}/{member_id.hex}"
