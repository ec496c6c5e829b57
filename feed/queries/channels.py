"""The channels that someone may manage."""

from django.db.models import Q, QuerySet

from accounts.actor import Actor
from accounts.permissions import Permission
from core.errors import NotFound
from core.references import is_uuid
from feed.models import Channel


def channels_of(actor: Actor) -> QuerySet[Channel]:
    """The member's own and, for an admin, the organisation's, which have no member."""
    mine = Q(member=actor.member) if actor.member else Q(pk__in=[])
    if actor.can(Permission.ADMINISTER):
        mine |= Q(member=None)
    return Channel.objects.filter(mine, organisation=actor.organisation_id)


def find_channel(actor: Actor, channel_id: str) -> Channel:
    if is_uuid(channel_id) and (channel := channels_of(actor).filter(pk=channel_id).first()):
        return channel
    raise NotFound("That channel was not found.")
