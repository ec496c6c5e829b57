"""Reading a test client's streamed answers."""

from asgiref.sync import async_to_sync


@async_to_sync
async def content_of(response):
    return b"".join([chunk async for chunk in response.streaming_content])
