"""The button that tries a channel."""

from asgiref.sync import async_to_sync

from accounts.actor import Actor
from core.errors import Invalid, SignalboxError
from feed.models import Channel
from feed.notifications.content import trial_notification
from feed.notifications.sending import send
from feed.operations.channels import record_trial, require_charge_of


def send_test(*, actor: Actor, channel: Channel) -> None:
    """Send now, while the person waits, and raise the reason if it does not arrive."""
    require_charge_of(actor, channel)
    try:
        async_to_sync(send)(channel, trial_notification())
    except SignalboxError as error:
        record_trial(actor=actor, channel=channel, error=error.message)
        raise Invalid(error.message) from error
    record_trial(actor=actor, channel=channel, error="")
