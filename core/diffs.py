"""Line diffs at a bounded cost. Left alone, difflib takes minutes over some pairs of texts."""

from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

_COMPARISONS = 2_000_000


class _ThriftyMatcher(SequenceMatcher[str]):
    """Once its comparisons are spent, what is left shows as replaced: longer, and still true."""

    b2j: dict[str, list[int]]

    def __init__(self, before: Sequence[str], after: Sequence[str]) -> None:
        super().__init__(None, before, after)
        self._costs = [1 + len(self.b2j.get(line, ())) for line in before]
        self._left = _COMPARISONS

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        if self._left > 0:
            self._left -= sum(self._costs[alo:ahi])
        return super().find_longest_match(alo, ahi, blo, bhi) if self._left > 0 else Match(0, 0, 0)


def hunks(before: Sequence[str], after: Sequence[str]) -> Iterator[str]:
    """The lines of a unified diff, after its two file names."""
    for group in _ThriftyMatcher(before, after).get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@"
        for change, start, end, new_start, new_end in group:
            yield from (f"{' ' if change == 'equal' else '-'}{line}" for line in before[start:end])
            if change != "equal":
                yield from (f"+{line}" for line in after[new_start:new_end])


def _range(start: int, end: int) -> str:
    length = end - start
    return str(end) if length == 1 else f"{start + bool(length)},{length}"
