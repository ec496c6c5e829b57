"""Using the console as a member, without a browser."""

import csv
import io

from asgiref.sync import async_to_sync
from django.test import Client


def console_of(member):
    client = Client()
    client.force_login(member.user)
    return client


@async_to_sync
async def rows_of(download):
    content = b"".join([chunk async for chunk in download.streaming_content])
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
