"""A trace as a whole. The result never depends on the order in which its spans arrived."""

import operator
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

import orjson

from traces.spans.facts import NAME_KEYS, USAGE_KEYS, VERSION_KEYS, Content, Facts, Kind
from traces.spans.values import LARGEST_COUNT


def pack_facts(facts: list[Facts]) -> bytes:
    return orjson.dumps([list(vars(span).values()) for span in facts])


def unpack_facts(packed: bytes | memoryview) -> list[Facts]:
    return [Facts(*values) for values in orjson.loads(packed)]


class Outline:
    def __init__(self, facts: Iterable[Facts]) -> None:
        self.facts = {span.span_id: span for span in facts}
        self.children: dict[str, list[Facts]] = defaultdict(list)
        self.depth: dict[str, int] = {}
        self.tops: list[Facts] = []
        self.visits: list[tuple[Facts, bool]] = []  # each span on entering (True) and on leaving
        ordered = sorted(self.facts.values(), key=lambda span: (span.start, span.span_id))
        for span in ordered:
            self.children[span.parent_id].append(span)
        # The second pass finds spans whose parents form a loop, which no top leads to.
        for span in [span for span in ordered if span.parent_id not in self.facts] + ordered:
            if span.span_id not in self.depth:
                self.tops.append(span)
                self._visit(span)
        self.spans = [span for span, entering in self.visits if entering]

    def _visit(self, top: Facts) -> None:
        """Walk depth first. A judge's own model calls are not the agent's, so they are left out."""
        pending = [(top, 0, True, False)]
        while pending:
            span, depth, entering, judging = pending.pop()
            judging = judging or span.kind == Kind.EVALUATOR
            if not judging:
                self.visits.append((span, entering))
            if entering:
                self.depth[span.span_id] = depth
                pending.append((span, depth, False, judging))
                for child in reversed(self.children.get(span.span_id, ())):
                    if child is not top:
                        pending.append((child, depth + 1, True, judging))

    @property
    def span_count(self) -> int:
        return len(self.facts)

    @property
    def is_run(self) -> bool:
        return any(span.kind != Kind.PLAIN for span in self.spans)

    @property
    def is_incomplete(self) -> bool:
        return not any(top.is_root for top in self.tops)

    @property
    def is_whole_enough_to_grade(self) -> bool:
        """A collector may drop the spans around an agent. The agent's own still marks its end."""
        return not self.is_incomplete or all(top.kind == Kind.AGENT for top in self.tops)

    @cached_property
    def is_paused(self) -> bool:
        """It stopped for a person, and since then has neither called a model nor failed."""
        paused_at = max((span.end for span in self.spans if span.paused), default=None)
        work = (span for span in self.spans if span.kind == Kind.MODEL or span.error)
        return paused_at is not None and all(span.start <= paused_at for span in work)

    @property
    def error(self) -> str:
        """An error that the agent recovered from is not the run's: only its ending counts."""
        if self.is_paused or not any(span.error for span in self.spans):
            return ""
        ours = [span for span in self.spans if span.kind != Kind.PLAIN]
        last = min(ours, key=lambda span: (self.depth[span.span_id], -span.end), default=None)
        roots = [top for top in self.tops if top.is_root and top.kind != Kind.EVALUATOR]
        return next((span.error for span in [last, *roots] if span and span.error), "")

    @property
    def start(self) -> int:
        return min(span.start for span in self.spans or self.tops)

    @property
    def end(self) -> int:
        return max(span.end for span in self.spans or self.tops)

    @cached_property
    def name(self) -> str:
        return self._identity(NAME_KEYS) or "unknown_service"

    @property
    def version(self) -> str:
        return self._identity(VERSION_KEYS)

    @property
    def model(self) -> str:
        return next((span.model for span in self._outermost_first if span.model), "")

    @property
    def billed_calls(self) -> list[Facts]:
        calls = [span for span in self.spans if span.kind == Kind.MODEL and any(span.usage)]
        wrappers = {span.parent_id for span in calls}
        return [span for span in calls if span.span_id not in wrappers]

    @property
    def usage(self) -> list[int]:
        """Agents and wrappers repeat the tokens of the calls inside them, so those count once."""
        inside: dict[str, list[int]] = {}
        nothing = [0] * len(USAGE_KEYS)
        for span in reversed(self.spans):
            below = inside.get(span.span_id)
            own = map(max, span.usage, below) if below else span.usage
            parent = span.parent_id if self.depth[span.span_id] else ""
            inside[parent] = list(map(operator.add, own, inside.get(parent, nothing)))
        return [min(count, LARGEST_COUNT) for count in inside.get("", nothing)]

    @property
    def input_span_id(self) -> str:
        """The span that best says what the run was asked."""
        spans = [span for span in self._outermost_first if span.input]
        best = min(spans, key=lambda s: (s.input != Content.MESSAGES, s.start), default=None)
        return best.span_id if best else ""

    @property
    def output_span_id(self) -> str:
        """The span that best says what the run answered."""
        spans = [span for span in self._outermost_first if span.output]
        best = min(spans, key=lambda s: (s.output != Content.MESSAGES, -s.end), default=None)
        return best.span_id if best else ""

    def is_wrapped(self, span: Facts) -> bool:
        """Two instrumentations can each report one model call, one inside the other."""
        parent = self.facts.get(span.parent_id)
        return parent is not None and parent.kind == Kind.MODEL

    @cached_property
    def _outermost_first(self) -> list[Facts]:
        # The service that ran the agent names it, not a gateway in front.
        return sorted(
            self.spans, key=lambda span: (span.kind == Kind.PLAIN, self.depth[span.span_id])
        )

    def _identity(self, keys: Iterable[str]) -> str:
        found: Iterator[str] = (
            span.identity[key]
            for key in keys
            for span in self._outermost_first
            if key in span.identity
        )
        return next(found, "")
