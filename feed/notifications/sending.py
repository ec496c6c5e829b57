"""One attempt to deliver one notification. Failure is a SignalboxError that holds no secret."""

import asyncio
from textwrap import shorten

from django.conf import settings
from django.core.mail import EmailMessage

from core import outbound
from core.addresses import Unreachable
from core.encryption import decrypt
from core.errors import Invalid
from core.loading import load
from core.threads import WAITING_THREADS
from core.webhooks import signed_call
from feed.models import Channel, ChannelKind
from feed.notifications.content import Notification


async def send(channel: Channel, notification: Notification) -> None:
    address = decrypt(channel.encrypted_address)
    if channel.kind == ChannelKind.WEBHOOK:
        await _post(address, decrypt(channel.encrypted_secret), notification)
        return
    is_mail = channel.kind == ChannelKind.EMAIL
    deliver = _mail if is_mail else await load("feed.notifications.chat.send")
    await asyncio.wrap_future(WAITING_THREADS.submit(deliver, address, notification))


async def _post(url: str, secret: str, notification: Notification) -> None:
    event = notification.event
    call = signed_call(url, secret=secret, message_id=str(notification.id), event=event)
    answer = await outbound.send(call)
    if not answer.ok:
        raise Unreachable(f"The webhook answered with status {answer.status}.")


def _mail(address: str, notification: Notification) -> None:
    if not settings.CAN_SEND_EMAIL:
        raise Invalid("This server has no mail server. An administrator can set EMAIL_URL.")
    message = EmailMessage(
        subject=shorten(f"[Signalbox] {notification.title}", 150, placeholder="…"),
        body=notification.text(),
        to=[address],
        headers={"Auto-Submitted": "auto-generated"},
    )
    try:
        message.send()
    except (OSError, ValueError) as error:
        raise Unreachable(f"The mail could not be sent ({type(error).__name__}).") from error
