"""Calls to addresses that somebody supplied: guarded, not redirected, limited in time and size."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from core.addresses import check_url
from core.loading import load

TIMEOUT_SECONDS = 60
MAX_ANSWER_BYTES = 5 * 1024 * 1024


@dataclass(frozen=True)
class Call:
    method: str
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: bytes = field(default=b"", repr=False)
    timeout: float = TIMEOUT_SECONDS
    max_answer_bytes: int = MAX_ANSWER_BYTES


@dataclass(frozen=True)
class Answer:
    status: int
    text: str

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    @property
    def is_transient(self) -> bool:
        return self.status in (408, 429) or self.status >= 500


async def send(call: Call, *, allowed_hosts: Collection[str] = ()) -> Answer:
    """Any status is an answer. Raises UnsafeAddress, Unreachable, TooLarge or Invalid."""
    check_url(call.url, allowed_hosts=allowed_hosts)
    exchange = await load("core.transport.exchange")
    answer: Answer = await exchange(call)
    return answer
