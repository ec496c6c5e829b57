"""The job that sends notifications, and the button that tries a channel."""

from uuid import UUID

from asgiref.sync import async_to_sync

from accounts.actor import Actor
from attention.models import Channel
from attention.operations import dispatch
from attention.operations.channels import record_trial, require_charge_of
from attention.operations.deliveries import NOTIFY_JOB
from attention.outward.notifications import trial_notification
from attention.outward.sending import send
from core.batches import DUE_AT_ONCE
from core.errors import Invalid, SignalboxError
from core.threads import in_database
from engine.jobs.declaration import Job


def send_test(*, actor: Actor, channel: Channel) -> None:
    """Send now, while the person waits, and raise the reason if it does not arrive."""
    require_charge_of(actor, channel)
    try:
        async_to_sync(send)(channel, trial_notification())
    except SignalboxError as error:
        record_trial(actor=actor, channel=channel, error=error.message)
        raise Invalid(error.message) from error
    record_trial(actor=actor, channel=channel, error="")


def _due() -> list[str]:
    ready = dispatch.channels_ready_to_send().values_list("pk", "attempt")[:DUE_AT_ONCE]
    return [f"{channel_id}:{number}" for channel_id, number in ready]


async def _notify(key: str) -> None:
    channel_id, number = key.split(":")
    attempt = await in_database(
        dispatch.begin_attempt, channel_id=UUID(channel_id), number=int(number)
    )
    if attempt is None:
        return
    try:
        await send(attempt.channel, attempt.notification)
    except SignalboxError as error:
        await in_database(dispatch.record_failure, attempt, error.message)
    else:
        await in_database(dispatch.record_success, attempt)


JOBS = (Job(NOTIFY_JOB, _due, _notify),)
