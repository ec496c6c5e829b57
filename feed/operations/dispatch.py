"""What each channel sends next, and when: at once, as a digest in a flood, or again later."""

from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid4

from django.db.models import F, QuerySet
from django.utils import timezone

from core.transactions import atomically
from core.wakeups import announce
from feed.audiences import audiences_including
from feed.models import Channel, Delivery, DeliveryStatus, Item
from feed.notifications.content import Notification, notification_about
from feed.operations.deliveries import NOTIFY_JOB

# A channel sends this many notifications a minute. What comes later waits and goes as one.
BURST = 5
BURST_PERIOD = timedelta(minutes=1)
LARGEST_DIGEST = 500
# Longer than any attempt, so another worker steps in only when this one has died.
LEASE = timedelta(seconds=90)
KEPT_FOR = timedelta(days=30)
RETRY_DELAYS = [timedelta(seconds=delay) for delay in (5, 30, 120, 600, 1800, 3600, 10800, 21600)]


@dataclass(frozen=True)
class Attempt:
    channel: Channel
    notification: Notification
    earlier_attempts: int


def channels_ready_to_send() -> QuerySet[Channel]:
    waiting = Delivery.objects.filter(status=DeliveryStatus.PENDING).values("channel")
    return Channel.objects.filter(pk__in=waiting, ready_at__lte=timezone.now()).order_by("ready_at")


@atomically
def begin_attempt(*, channel_id: UUID, number: int) -> Attempt | None:
    """Take the channel and gather what waits for it. None if it is taken, or nothing is left."""
    mine = Channel.objects.filter(pk=channel_id)
    if not mine.filter(attempt=number).update(attempt=number + 1):
        return None
    channel = mine.select_related("member").get()
    pending = channel.deliveries.filter(status=DeliveryStatus.PENDING)
    waiting = list(
        pending.select_related("item__brain")
        .defer("item__body", "item__payload")
        .order_by("id")[:LARGEST_DIGEST]
    )
    # A notification that failed is repeated as it was, before anything newer.
    batch = [each for each in waiting if each.notification_id] or waiting
    stale = [each.pk for each in batch if not _is_still_wanted(channel, each.item)]
    pending.filter(pk__in=stale).update(status=DeliveryStatus.SKIPPED)
    batch = [each for each in batch if each.pk not in stale]
    if not batch:
        return None

    notification_id = batch[0].notification_id or uuid4()
    pending.filter(pk__in=[each.pk for each in batch]).update(
        notification_id=notification_id, attempts=F("attempts") + 1
    )
    mine.update(ready_at=timezone.now() + LEASE)
    items = list({each.item_id: each.item for each in batch}.values())
    notification = notification_about(items, notification_id=notification_id)
    return Attempt(channel, notification, batch[0].attempts)


@atomically
def record_success(attempt: Attempt) -> None:
    channel, now = attempt.channel, timezone.now()
    started_at, size = channel.burst_started_at, channel.burst_size + 1
    if started_at is None or now >= started_at + BURST_PERIOD:
        started_at, size = now, 1
    _still_held(channel).update(
        ready_at=started_at + BURST_PERIOD if size >= BURST else now,
        burst_started_at=started_at,
        burst_size=size,
        last_sent_at=now,
        last_error="",
    )
    _deliveries_in(channel, attempt.notification.id).update(status=DeliveryStatus.SENT)


@atomically
def record_failure(attempt: Attempt, error: str) -> None:
    delays = RETRY_DELAYS[attempt.earlier_attempts :]
    ready_at = timezone.now() + (delays[0] if delays else timedelta())
    if _still_held(attempt.channel).update(ready_at=ready_at, last_error=error) and not delays:
        _deliveries_in(attempt.channel, attempt.notification.id).update(
            status=DeliveryStatus.FAILED
        )


def end_back_off(channel: Channel) -> None:
    """Send what waits for a failing channel now, because somebody has seen to it."""
    if Channel.objects.filter(pk=channel.pk).exclude(last_error="").update(ready_at=timezone.now()):
        announce("work", NOTIFY_JOB)


def forget_old_deliveries() -> None:
    finished = [DeliveryStatus.SENT, DeliveryStatus.FAILED, DeliveryStatus.SKIPPED]
    Delivery.objects.filter(status__in=finished, created_at__lt=timezone.now() - KEPT_FOR).delete()


def _is_still_wanted(channel: Channel, item: Item) -> bool:
    if not (channel.is_enabled and item.is_open):
        return False
    member = channel.member
    return member is None or (member.is_active and item.audience in audiences_including(member))


def _still_held(channel: Channel) -> QuerySet[Channel]:
    return Channel.objects.filter(pk=channel.pk, attempt=channel.attempt)


def _deliveries_in(channel: Channel, notification_id: UUID) -> QuerySet[Delivery]:
    return channel.deliveries.filter(status=DeliveryStatus.PENDING, notification_id=notification_id)
