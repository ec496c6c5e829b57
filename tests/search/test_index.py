"""However far the index has got, a search gives what reading every record would."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accounts.actor import Actor
from search import finding, fulltext, indexing, words
from search.finding import Searchable, find
from search.models import Change, Partition, Segment
from search.sources import RUNS
from tests.console.histories import add_entry, add_run
from tests.console.people import console_of
from tests.support.work import sweep
from worker.retention import remove_old_transcripts
from workflows.models import Run

START = datetime(2026, 1, 1, tzinfo=UTC)
WORDS = ["refund", "Refunded", "prefund", "ORD-48213", "50%", "café", "CAFÉ", "заказ", "Заказы"]
WORDS += [
    "返金を依頼",
    "依頼",
    "it's",
    "a",
    "_any",
    '"',
    "supercalifragilistic",
    "supercalifragile",
]

texts = st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join)
minutes = st.integers(0, 30)
actions = st.one_of(
    st.tuples(st.just("add"), st.lists(st.tuples(minutes, texts), min_size=1, max_size=12)),
    st.tuples(st.just("edit"), st.tuples(minutes, texts)),
    st.tuples(st.just("move"), st.tuples(minutes, minutes)),
)
queries = st.lists(st.sampled_from([*WORDS, "ref", "fund", "4821", "金"]), min_size=1, max_size=2)


@pytest.fixture(autouse=True)
def _small_segments(monkeypatch):
    monkeypatch.setattr(indexing, "SEGMENT_RECORDS", 2)


def index():
    sweep("index for search")


def runs_of(brain):
    return Searchable(Run.objects.visible_to(Actor.system(brain)), RUNS.texts, RUNS, brain.id)


def found(brain, *wanted, limit=50):
    ids, cursor = [], None
    while True:
        page = find(runs_of(brain), list(wanted), limit=limit, cursor=cursor)
        ids += [row.id for row in page.rows]
        if not (cursor := page.next_cursor):
            return ids


def at(minute):
    return START + timedelta(minutes=minute)


def perform(action, given, like):
    alike = {"brain": like.brain, "workflow": like.workflow, "origin": like.origin}
    if action == "add":
        Run.objects.bulk_create(Run(created_at=at(m), input=text, **alike) for m, text in given)
    elif action == "edit":
        Run.objects.filter(created_at=at(given[0])).update(response=given[1])
    else:
        Run.objects.filter(created_at=at(given[0])).update(created_at=at(given[1]))


def assert_every_record_is_accounted_for():
    """It is in exactly one segment, or else it is no older than a change that awaits indexing."""
    segments = list(Segment.objects.values_list("starts_at", "ends_at"))
    changed = min(Change.objects.filter(source="runs").values_list("at", flat=True), default=None)
    for moment in Run.objects.values_list("created_at", flat=True):
        holders = sum(start <= moment <= end for start, end in segments)
        assert holders == 1 or (holders == 0 and changed and changed <= moment)


@settings(
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(history=st.lists(st.tuples(actions, st.booleans(), queries), min_size=4, max_size=10))
def test_pages_of_results_are_the_plain_query_under_late_records_and_edits(
    brain, monkeypatch, history
):
    monkeypatch.setattr(finding, "MOST_UNINDEXED", 5)
    with transaction.atomic():
        like = add_run(brain, created_at=at(-1))
        for action, is_indexed, wanted in history:
            perform(*action, like)
            if is_indexed:
                index()
            plain = Run.objects.filter(words.holding(wanted, RUNS.texts))
            expected = list(plain.order_by("-created_at", "-id").values_list("id", flat=True))
            assert found(brain, *wanted, limit=3) == expected
            assert_every_record_is_accounted_for()
        transaction.set_rollback(True)


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_word_is_found_from_its_beginning_in_any_case_and_script(brain, is_indexed):
    texts = ["Refunded ORD-48213.", "A prefund", "Ваш Заказ отправлен", "お客様が返金を依頼した"]
    refund, _, russian, japanese = (add_run(brain, message=text).id for text in texts)
    if is_indexed:
        index()
        assert not Change.objects.filter(source="runs").exists()

    assert found(brain, "REFUND") == found(brain, "48213") == found(brain, "ord-48") == [refund]
    assert found(brain, "fund") == []
    assert found(brain, "заказ" if connection.vendor == "sqlite" else "Заказ") == [russian]
    assert found(brain, "返金") == [japanese]


def test_late_records_split_their_own_segment_and_leave_the_later_ones_alone(brain):
    like = add_run(brain, created_at=at(0), message="needle")
    perform("add", [(1, "needle"), (9, "needle")], like)
    for first in (10, 20, 30):
        index()
        perform("add", [(first + minute, "needle") for minute in range(3)], like)
    index()
    later = set(Segment.objects.filter(starts_at__gte=at(10)))

    perform("add", [(minute, "needle") for minute in range(2, 8)], like)
    index()

    assert len(later) == 3
    assert later < set(Segment.objects.all())
    assert len(found(brain, "needle")) == Run.objects.count() == 18
    assert_every_record_is_accounted_for()


def test_a_word_is_found_wherever_a_long_text_is_sliced(brain, monkeypatch):
    monkeypatch.setattr(words, "SLICE_CHARACTERS", 5)
    for gap in range(1, 6):
        add_run(brain, message=f"{' ' * gap}unsatisfactorily отправлен")
        add_run(brain)
        index()

    assert len(found(brain, "unsatisfactorily", "отправлен")) == 5


def test_a_rare_word_takes_as_many_queries_among_many_segments_as_among_few(brain):
    needle = add_run(brain, message="needle").id

    def queries_after(more):
        for _ in range(more):
            add_run(brain, message="hay")
        index()
        with CaptureQueriesContext(connection) as queries:
            assert found(brain, "needle") == [needle]
        return len(queries)

    assert queries_after(3) == queries_after(60)


def test_another_brains_words_lead_to_none_of_my_segments(brain, other_brain):
    for _ in range(2):
        add_run(brain, message="hay")
        add_run(other_brain, message="needle")
    index()

    def segments_of(owner):
        partition = Partition.objects.get(owner_id=owner.id, source="runs")
        return Segment.objects.filter(id__in=fulltext.filed_under(partition, ["needle"])).count()

    assert (segments_of(brain), segments_of(other_brain)) == (0, 1)


@pytest.mark.parametrize("most_characters", [indexing.MOST_CHARACTERS, 1000])
def test_a_segment_with_too_many_words_or_too_much_text_is_read_for_every_search(
    brain, monkeypatch, most_characters
):
    monkeypatch.setattr(indexing, "MOST_CHARACTERS", most_characters)
    serials = " ".join(f"serial{number}" for number in range(100_000))
    large = add_run(brain, message=f"{serials} needle").id
    add_run(brain)
    index()

    assert not Change.objects.filter(source="runs").exists()
    assert found(brain, "needle") == [large]


def test_the_words_of_a_removed_transcript_leave_the_index(brain, settings):
    for _ in range(2):
        add_run(brain, message="confidential", days_ago=40)
    index()
    partition = Partition.objects.get(source="runs")
    holders = Segment.objects.filter(id__in=fulltext.filed_under(partition, ["confidential"]))
    assert holders.count() == 1

    settings.TRANSCRIPT_DAYS = 30
    remove_old_transcripts()
    index()

    assert (holders.count(), partition.segments.count()) == (0, 1)


def test_of_two_workers_that_read_one_segment_only_the_first_stores_it(brain, monkeypatch):
    ids = [add_run(brain, message="needle").id for _ in range(2)]
    read_terms = indexing._terms_of

    def be_overtaken(*arguments):
        monkeypatch.setattr(indexing, "_terms_of", read_terms)
        index()
        return read_terms(*arguments)

    monkeypatch.setattr(indexing, "_terms_of", be_overtaken)
    index()

    assert Segment.objects.filter(partition__source="runs").count() == 1
    assert found(brain, "needle") == ids[::-1]


def test_the_console_finds_indexed_entries_and_feed_items(brain, owner, api):
    for title in ("Needle", "Hay", "Straw"):
        add_entry(brain, f"{title} entry")
        api.post("/messages", {"title": f"{title} message"})
    index()
    assert {"entries", "feed"} <= set(Partition.objects.values_list("source", flat=True))

    page = console_of(owner).get("/console/search/", {"q": "needle"}).text

    assert "<mark>Needle</mark> entry" in page
    assert "<mark>Needle</mark> message" in page
    assert "Straw" not in page
