"""Whether the cost of reading odd text grows in line with its size.

Run it with `python -m benchmarks.growth`. Ten times the text should take about ten times as long;
a hundred times means that the cost grows with the square of the size.
"""

import time
from collections.abc import Callable

from brains.templates import render
from core.diffs import hunks
from core.markdown import render_markdown
from core.masking import mask_secrets
from core.text import reveal
from feed.failures import fingerprint

SMALL, LARGE = 10_000, 100_000
TRIES = 3


def render_template(text: str) -> object:
    return render(text, {})


def compare_words(text: str) -> object:
    return list(hunks(text.split(), text.replace("a", "c").split()))


ODD_TEXT: dict[Callable[[str], object], list[str]] = {
    mask_secrets: ["-----BEGIN PRIVATE KEY", "sk-", "eyJaaaaaaaa.", "://a:", "token='", "bearer "],
    render_markdown: ["[", "![", "[a](", "*a_ ", "> ", "`a``", "|a\n|-", "![[]()", "&#", "%a"],
    render_template: ["{{", "{{a.", "{{#a}}", "{{/a}}", "{{#if a == '", "{{ "],
    fingerprint: ["id-", "id ", "a"],
    reveal: ["\u200b", "é"],
    compare_words: ["a b ", "a b d "],
}


def least_milliseconds(read: Callable[[str], object], unit: str, size: int) -> float:
    taken = []
    for extra in range(TRIES):  # a different length each time, so that no cache answers
        text = unit * (size // len(unit) + extra)
        started = time.process_time()
        read(text)
        taken.append(1000 * (time.process_time() - started))
    return min(taken)


def main() -> None:
    print(f"{'Reader':16} {'Repeated text':26} {SMALL:>9,} {LARGE:>9,} {'Growth':>7}")
    for read, units in ODD_TEXT.items():
        for unit in units:
            small, large = (least_milliseconds(read, unit, size) for size in (SMALL, LARGE))
            times = f"{small:6.1f} ms {large:6.1f} ms {large / small:6.1f}x"
            print(f"{read.__name__:16} {unit!a:26} {times}")


if __name__ == "__main__":
    main()
