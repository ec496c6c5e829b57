"""Work that keeps failing is set aside and reported, so that it holds up nothing else."""

import logging
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Brain
from core.jobs import Sweep, id_in
from core.transactions import atomically
from feed.models import AttentionClass, ItemKind, Priority
from feed.operations.items import raise_item
from worker.models import Setback
from worker.pieces import Piece

logger = logging.getLogger(__name__)

RETRY_DELAYS = [timedelta(seconds=delay) for delay in (1, 5, 15, 60)]
ASIDE_FOR = timedelta(hours=1)


@atomically
def record_setback(piece: Piece) -> None:
    for row_id in map(id_in, piece.keys):
        row: dict[str, Any] = {"job": piece.job.name, "row_id": row_id}
        earlier = sum(Setback.objects.filter(**row).values_list("failures", flat=True))
        delay = RETRY_DELAYS[earlier] if earlier < len(RETRY_DELAYS) else ASIDE_FOR
        Setback.objects.update_or_create(
            **row, defaults={"failures": earlier + 1, "until": timezone.now() + delay}
        )
        if earlier == len(RETRY_DELAYS):
            _report(piece, str(row_id))


def set_aside() -> QuerySet[Setback]:
    return Setback.objects.filter(failures__gt=len(RETRY_DELAYS), until__gt=timezone.now())


def _report(piece: Piece, row_id: str) -> None:
    name = piece.job.name
    logger.error("Work that keeps failing was set aside", extra={"job": name, "key": row_id})
    # A notification's owner is an organisation, and to report it would be to send another.
    for brain in Brain.objects.filter(id=piece.owner):
        raise_item(
            brain=brain,
            kind=ItemKind.MESSAGE,
            source_id=f"set-aside:{row_id}",
            title=f"Background work keeps failing: {name}",
            body=f"It failed {len(RETRY_DELAYS) + 1} times for {row_id}, so that is set aside and "
            "tried once an hour. Other work goes on. The worker's log has the cause.",
            sender_type="system",
            sender_name="Signalbox",
            priority=Priority.HIGH,
            thread_key=f"set-aside:{name}",
            attention_class=AttentionClass.REPAIR,
        )


def _forget_old_setbacks() -> None:
    """A row that had failed again would have been put off again."""
    Setback.objects.filter(until__lt=timezone.now() - ASIDE_FOR).delete()


SWEEPS = (Sweep("forget old setbacks", 600, _forget_old_setbacks),)
