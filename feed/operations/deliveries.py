"""Choose the channels that should hear about an item."""

from django.conf import settings

from accounts.models import Member
from core.encryption import encrypt
from core.wakeups import announce
from feed.audiences import audiences_including
from feed.models import Channel, ChannelKind, Delivery, Item, Priority

NOTIFY_JOB = "notify"


def queue_deliveries(item: Item, *, assignee: Member | None, only_assignee: bool = False) -> None:
    channels = list(
        Channel.objects.filter(organisation=item.organisation_id).select_related("member")
    )
    if assignee and settings.CAN_SEND_EMAIL and all(c.member != assignee for c in channels):
        channels.append(_first_channel_of(assignee))
    deliveries = [
        Delivery(channel=channel, item=item)
        for channel in channels
        if _wants(channel, item, assignee) and (channel.member or not only_assignee)
    ]
    if deliveries:
        Delivery.objects.bulk_create(deliveries)
        announce("work", NOTIFY_JOB)


def _wants(channel: Channel, item: Item, assignee: Member | None) -> bool:
    if not channel.is_enabled or (channel.only_decisions and not item.is_decision):
        return False
    if Priority.values.index(item.priority) < Priority.values.index(channel.min_priority):
        return False
    if channel.member is None:
        # A shared channel hears of every decision, but not what was said to one person.
        return item.is_decision or assignee is None
    if channel.only_assigned and channel.member != assignee:
        return False
    return channel.member.is_active and item.audience in audiences_including(channel.member)


def _first_channel_of(member: Member) -> Channel:
    """An assignee who has set nothing up is told by email, on a channel they can switch off."""
    channel, _ = Channel.objects.get_or_create(
        member=member,
        is_automatic=True,
        defaults={
            "organisation_id": member.organisation_id,
            "kind": ChannelKind.EMAIL,
            "name": "Assigned to me",
            "destination": member.user.email,
            "encrypted_address": encrypt(member.user.email),
            "only_assigned": True,
        },
    )
    return channel
