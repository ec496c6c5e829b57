from django.db import models
from django.utils import timezone

from accounts.models import Member, Organisation, Record
from feed.models.items import Item, Priority


class ChannelKind(models.TextChoices):
    EMAIL = "email", "Email"
    WEBHOOK = "webhook", "Signed webhook"
    APPRISE = "apprise", "Slack, Teams and others"


class Channel(Record):
    """Somewhere outside that hears about new items: the organisation's, or one member's own."""

    organisation = models.ForeignKey(Organisation, models.CASCADE, related_name="channels")
    member = models.ForeignKey(Member, models.CASCADE, null=True, related_name="channels")
    kind = models.CharField(max_length=10, choices=ChannelKind)
    name = models.CharField(max_length=100)
    # Most addresses hold a token, so pages show only `destination`, which never does.
    destination = models.CharField(max_length=320)
    encrypted_address = models.TextField()
    encrypted_secret = models.TextField(blank=True)

    is_automatic = models.BooleanField(default=False)
    is_enabled = models.BooleanField(default=True)
    min_priority = models.CharField(max_length=10, choices=Priority, default=Priority.LOW)
    only_decisions = models.BooleanField(default=False)
    only_assigned = models.BooleanField(default=False)

    # Sending. Each attempt takes the next number, and holds the channel until `ready_at`.
    attempt = models.PositiveIntegerField(default=0)
    ready_at = models.DateTimeField(default=timezone.now)
    burst_started_at = models.DateTimeField(null=True)
    burst_size = models.PositiveIntegerField(default=0)
    last_sent_at = models.DateTimeField(null=True)
    last_error = models.TextField(blank=True)

    class Meta:
        ordering = ["created_at"]
        constraints = [
            models.UniqueConstraint(
                fields=["member"], condition=models.Q(is_automatic=True), name="one_automatic_each"
            )
        ]

    @property
    def label(self) -> str:
        return self.name


class DeliveryStatus(models.TextChoices):
    PENDING = "pending"
    SENT = "sent"
    FAILED = "failed"
    SKIPPED = "skipped"  # Somebody dealt with the item first, or the channel was switched off.


class Delivery(models.Model):
    """News of one item for one channel, written with the item so that no crash can lose it."""

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="deliveries")
    item = models.ForeignKey(Item, models.CASCADE, related_name="deliveries")
    status = models.CharField(max_length=10, choices=DeliveryStatus, default=DeliveryStatus.PENDING)
    # The notification that carries it. Retries keep it, so a receiver can drop duplicates.
    notification_id = models.UUIDField(null=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["status", "channel", "id"], name="delivery_by_status")]
