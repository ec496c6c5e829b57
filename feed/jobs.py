"""The job that sends notifications."""

from uuid import UUID

from core.errors import SignalboxError
from core.jobs import DUE_AT_ONCE, Job, Sweep
from core.threads import in_database
from feed.notifications.sending import send
from feed.operations import dispatch
from feed.operations.deliveries import NOTIFY_JOB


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
SWEEPS = (Sweep("forget old deliveries", 3600, dispatch.forget_old_deliveries),)
