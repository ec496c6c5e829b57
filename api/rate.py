"""The rate limit: a count for each key or token, kept in this process and dropped each second."""

import itertools
import time
from collections.abc import Iterator
from functools import lru_cache

from django.conf import settings

from core.errors import Throttled


def count_request(secret: str) -> None:
    # Both steps are atomic, so threads need no lock.
    counter = _counters(int(time.monotonic())).setdefault(hash(secret), itertools.count(1))
    if next(counter) > settings.RATE_LIMIT:
        raise Throttled(
            f"One key or token may make {settings.RATE_LIMIT:,} requests a second. Try again."
        )


@lru_cache(maxsize=2)
def _counters(second: int) -> dict[int, Iterator[int]]:
    return {}
