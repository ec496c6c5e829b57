"""Setting up notification channels. Admins keep the organisation's, and members their own."""

from django.utils import timezone
from django.utils.module_loading import import_string

from accounts.actor import Actor
from accounts.events import record_event
from accounts.permissions import Permission
from accounts.queries import normal_email
from core.addresses import check_url
from core.encryption import encrypt
from core.errors import Conflict, Invalid, NotFound, not_one_of
from core.text import checked_text
from core.transactions import atomically
from core.webhooks import new_signing_secret
from feed.models import Channel, ChannelKind, Priority
from feed.notifications.services import service_at
from feed.operations.dispatch import end_back_off
from feed.queries.items import reader_of

MOST_CHANNELS = 20


def add_channel(
    *,
    actor: Actor,
    kind: str,
    address: str,
    name: str = "",
    personal: bool = False,
    min_priority: str = Priority.LOW,
    only_decisions: bool = False,
    only_assigned: bool = False,
) -> tuple[Channel, str]:
    """The channel and, for a webhook, its signing secret, which is shown only this once."""
    member = reader_of(actor) if personal else None
    channel = Channel(organisation_id=actor.organisation_id, member=member, kind=kind)
    require_charge_of(actor, channel)
    address = checked_text(address.strip(), field="address", limit=2_000, required=True)
    # Outside the transaction, because it may have to load Apprise.
    channel.destination = _destination(kind, address)
    name = name.strip() or channel.destination[:100]
    channel.name = checked_text(name, field="name", limit=100, required=True)
    channel.min_priority = _checked_priority(min_priority)
    channel.only_decisions, channel.only_assigned = only_decisions, only_assigned and personal
    channel.encrypted_address = encrypt(address)
    secret = ""
    if kind == ChannelKind.WEBHOOK:
        secret = new_signing_secret()
        channel.encrypted_secret = encrypt(secret)
    _store(actor, channel)
    return channel, secret


@atomically
def switch_channel(*, actor: Actor, channel: Channel, is_enabled: bool) -> None:
    require_charge_of(actor, channel)
    if is_enabled and not channel.is_enabled:
        end_back_off(channel)
    channel.change(is_enabled=is_enabled)
    record_event(actor=actor, subject=channel, verb="changed", is_enabled=is_enabled)


@atomically
def filter_channel(
    *,
    actor: Actor,
    channel: Channel,
    min_priority: str,
    only_decisions: bool,
    only_assigned: bool = False,
) -> None:
    require_charge_of(actor, channel)
    filters = {
        "min_priority": _checked_priority(min_priority),
        "only_decisions": only_decisions,
        "only_assigned": only_assigned and channel.member_id is not None,
    }
    channel.change(**filters)
    record_event(actor=actor, subject=channel, verb="changed", **filters)


@atomically
def remove_channel(*, actor: Actor, channel: Channel) -> None:
    require_charge_of(actor, channel)
    record_event(actor=actor, subject=channel, verb="removed")
    if channel.is_automatic:  # The next assignment would only make it again.
        channel.change(is_enabled=False)
    else:
        channel.delete()


@atomically
def record_trial(*, actor: Actor, channel: Channel, error: str) -> None:
    if not error:
        end_back_off(channel)
    sent = {} if error else {"last_sent_at": timezone.now()}
    Channel.objects.filter(pk=channel.pk).update(last_error=error, **sent)
    record_event(actor=actor, subject=channel, verb="tested", error=error)


def require_charge_of(actor: Actor, channel: Channel) -> None:
    is_anothers = channel.member_id not in (None, actor.id)
    if is_anothers or channel.organisation_id != actor.organisation_id:
        raise NotFound("That channel was not found.")
    if channel.member_id is None:
        actor.require(Permission.ADMINISTER)


@atomically
def _store(actor: Actor, channel: Channel) -> None:
    siblings = Channel.objects.filter(organisation=channel.organisation_id, member=channel.member)
    if siblings.count() >= MOST_CHANNELS:
        raise Conflict(f"There are already {MOST_CHANNELS} channels. Remove one first.")
    channel.save(force_insert=True)
    record_event(actor=actor, subject=channel, verb="added", kind=channel.kind)


def _destination(kind: str, address: str) -> str:
    """Check the address, and return the part of it that is safe to show."""
    if kind == ChannelKind.EMAIL:
        return normal_email(address, field="address")
    if kind == ChannelKind.WEBHOOK:
        try:
            return check_url(address).host[:253]
        except Invalid as refusal:
            raise Invalid(refusal.message, field="address") from None
    if kind == ChannelKind.APPRISE:
        import_string("feed.notifications.chat.plugin_for")(address)
        return service_at(address).host[:253]
    raise not_one_of(ChannelKind.values, field="kind")


def _checked_priority(priority: str) -> str:
    if priority not in Priority.values:
        raise not_one_of(Priority.values, field="min_priority")
    return priority
