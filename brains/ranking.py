"""Full-text ranking of a brain's skills, entries and tools, by BM25 in SQLite's FTS5.

The index lives in memory, so results are the same whichever database holds the brain.
"""

import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TypeVar

T = TypeVar("T")

MOST_QUERY_WORDS = 64
# Chinese and Japanese have no spaces, so each character is indexed as a word.
UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")


def best_matches(
    query: str, candidates: Sequence[T], text_of: Callable[[T], tuple[str, str, str]], limit: int
) -> list[T]:
    """Candidates that share a word with the query. `text_of` gives title, summary and body."""
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", _spaced(query))))[:MOST_QUERY_WORDS]
    if not words:
        return []
    with closing(sqlite3.connect(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(title, summary, body, content='',"
            " tokenize='porter unicode61 remove_diacritics 2')"
        )
        index.executemany(
            "INSERT INTO texts(rowid, title, summary, body) VALUES (?, ?, ?, ?)",
            [(place, *map(_spaced, text_of(each))) for place, each in enumerate(candidates)],
        )
        rows = index.execute(
            "SELECT rowid FROM texts WHERE texts MATCH ?"
            " ORDER BY bm25(texts, 8, 4, 1), rowid LIMIT ?",
            [" OR ".join(f'"{word}"' for word in words), limit],
        )
        return [candidates[place] for (place,) in rows]


def _spaced(text: str) -> str:
    return UNSPACED.sub(r" \g<0> ", text)
