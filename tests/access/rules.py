"""The words in which the table is written."""

import json
import re
from dataclasses import dataclass, field

from tests.access.world import Who

OWNERS = frozenset({Who.OWNER})
ADMINS = OWNERS | {Who.ADMIN}
MANAGERS = ADMINS | {Who.MANAGER}
MEMBERS = MANAGERS | {Who.MEMBER}
VIEWERS = MEMBERS | {Who.VIEWER}
ITS_HOLDER = frozenset({Who.VIEWER})
SIGNED_IN = VIEWERS | {Who.RIVAL, Who.DEACTIVATED}

RUNS = frozenset({Who.RUN})
APPROVERS = RUNS | {Who.APPROVING_KEY}
AGENTS = APPROVERS | {Who.KEY}
ASKERS = AGENTS | {Who.ASK_KEY}
REPORTERS = AGENTS | {Who.REPORT_KEY}
GRADERS = AGENTS | {Who.GRADE_KEY}
EDITORS = AGENTS | {Who.RUN_AND_READ_KEY}
STARTERS = EDITORS | {Who.RUN_KEY}
READERS = EDITORS | {Who.READ_KEY}
NO_AGENT = frozenset()
ANYONE = frozenset(Who)

# A caller of the right kind but from elsewhere is told 404, unless the call is about its own place.
OWN = "own"

_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Rule:
    """A well-formed call, and exactly who may make it."""

    call: str
    allowed: frozenset
    body: dict = field(default_factory=dict)
    # What the rest of the organisation is told. 404 means that they may not know of it.
    others: int = 403
    elsewhere: int | str = 404
    # Those who could make it, had they asked for the request themselves, are told 404.
    if_theirs: frozenset = frozenset()
    # A call that is not a GET must change something when it is allowed, unless it only reads.
    reads: bool = False

    @property
    def method(self):
        return self.call.partition(" ")[0]

    def target(self, names):
        return _filled(self.call.partition(" ")[2], names)

    def arguments(self, names):
        return json.loads(_filled(json.dumps(self.body), names))

    @property
    def only_reads(self):
        return self.reads or self.method in ("GET", "HEAD")


def own(call, allowed, body=None, **options):
    """A call that names no record, and so works for each caller in its own brain."""
    return Rule(call, allowed, body or {}, elsewhere=OWN, **options)


def _filled(text, names):
    return _PLACEHOLDER.sub(lambda found: names[found[1]], text)
