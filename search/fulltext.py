"""Each database's own full-text index: FTS5 on SQLite, and GIN on PostgreSQL."""

from collections.abc import Collection

from django.db import connection
from django.db.models.expressions import RawSQL

from core.transactions import execute_each
from search.models import Partition, Segment

# PostgreSQL refuses a document of over a megabyte.
MOST_TERM_BYTES = 900_000
# No real term has an underscore. This one stands for all of them.
_ANY = "_any"

_CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE search_terms"
        """ USING fts5(terms, detail=none, columnsize=0, tokenize="ascii tokenchars '_'")"""
    ],
    "postgresql": [
        "CREATE TABLE search_terms (rowid bigint PRIMARY KEY, terms tsvector NOT NULL)",
        # Otherwise every search would also read the newest few megabytes, unsorted.
        "CREATE INDEX search_by_terms ON search_terms USING gin (terms) WITH (fastupdate = off)",
        # The planner takes this for a small table, since it overlooks values stored out of line.
        "CREATE FUNCTION segments_with(wanted tsquery) RETURNS SETOF bigint"
        " LANGUAGE sql STABLE SET enable_seqscan = off"
        " AS 'SELECT rowid FROM search_terms WHERE terms @@ wanted'",
    ],
}
_DROP = {
    "sqlite": ["DROP TABLE search_terms"],
    "postgresql": ["DROP FUNCTION IF EXISTS segments_with", "DROP TABLE search_terms"],
}
_DOCUMENT = {"sqlite": "%s", "postgresql": "array_to_tsvector(string_to_array(%s, ' '))"}
_MATCHING = {
    "sqlite": "SELECT rowid FROM search_terms WHERE search_terms MATCH %s",
    "postgresql": "SELECT * FROM segments_with(%s::tsquery)",
}
# Terms are letters, digits and characters beyond ASCII, so none needs escaping.
_SYNTAX = {"sqlite": ('"{}"*', " AND ", " OR "), "postgresql": ("'{}':*", " & ", " | ")}


def create() -> None:
    execute_each(_CREATE[connection.vendor])


def drop() -> None:
    execute_each(_DROP[connection.vendor])


def file_under(segment: Segment, terms: Collection[str] | None) -> None:
    """With no terms, or too many, every search will read the segment."""
    document = _ANY if terms is None else " ".join(terms)
    if len(document.encode()) > MOST_TERM_BYTES:
        document = _ANY
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO search_terms (rowid, terms) VALUES (%s, {_DOCUMENT[connection.vendor]})",
            [segment.id, f"{_term_of(segment.partition)} {document}".rstrip()],
        )


def forget(segment: Segment) -> None:
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM search_terms WHERE rowid = %s", [segment.id])


def filed_under(partition: Partition, beginnings: Collection[str]) -> RawSQL:
    """The ids of the partition's segments in which each of these begins a term."""
    prefix, both, either = _SYNTAX[connection.vendor]
    wanted = both.join(map(prefix.format, beginnings))
    query = f"{_term_of(partition)}{both}({_ANY}{either}({wanted}))"
    return RawSQL(_MATCHING[connection.vendor], [query])


def _term_of(partition: Partition) -> str:
    return f"_partition{partition.id}"
