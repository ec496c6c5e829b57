"""The job that sends notifications."""

from uuid import UUID

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Greatest

from core.errors import SignalboxError
from core.jobs import Job, Sweep
from core.threads import in_database
from feed.models import Channel, Delivery, DeliveryStatus
from feed.notifications.sending import send
from feed.operations import dispatch
from feed.operations.deliveries import NOTIFY_JOB


def _due() -> QuerySet[Channel]:
    waiting = Delivery.objects.filter(channel=OuterRef("pk"), status=DeliveryStatus.PENDING)
    first = Subquery(waiting.order_by("id").values("created_at")[:1])
    return dispatch.channels_ready_to_send().annotate(waiting_since=Greatest("ready_at", first))


async def _notify(key: str) -> None:
    channel_id, number = key.split("/")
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


JOBS = (
    Job(
        NOTIFY_JOB,
        _due,
        _notify,
        "channels_to_notify",
        since="waiting_since",
        attempt="attempt",
        owner="organisation",
    ),
)
SWEEPS = (Sweep("forget old deliveries", 3600, dispatch.forget_old_deliveries),)
