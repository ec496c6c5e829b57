"""The button that tries a channel."""

import asyncio
from uuid import UUID

from accounts.actor import Actor
from core.errors import SignalboxError
from core.stopping import until_stopping
from core.threads import in_database
from feed.models import Channel
from feed.notifications.content import trial_notification
from feed.notifications.sending import send
from feed.operations.channels import record_trial, require_charge_of

_under_way: dict[UUID, asyncio.Task[None]] = {}


async def send_test(*, actor: Actor, channel: Channel) -> None:
    """Send now, and leave the outcome on the channel. A second press waits for the first."""
    require_charge_of(actor, channel)
    if channel.id not in _under_way:
        _under_way[channel.id] = asyncio.create_task(_try(actor, channel))
    await asyncio.shield(_under_way[channel.id])


async def _try(actor: Actor, channel: Channel) -> None:
    try:
        error = await _error_in_sending_to(channel)
        await in_database(record_trial, actor=actor, channel=channel, error=error)
    finally:
        del _under_way[channel.id]


async def _error_in_sending_to(channel: Channel) -> str:
    try:
        async with until_stopping():
            await send(channel, trial_notification())
            return ""
    except SignalboxError as error:
        return error.message
    return "The server stopped before the test was answered. Try again."
