import html
import re

import pytest

from accounts.actor import Actor
from accounts.operations.organisations import ensure_brain
from feed.operations.items import raise_item
from search import finding
from tests.console.histories import add_entry, add_run
from tests.console.people import console_of


@pytest.fixture
def search(owner, brain):
    console = console_of(owner)
    return lambda words: console.get("/console/search/", {"q": words, "brain": "acme/support"})


def test_a_reference_opens_its_record_in_any_of_my_brains(search, organisation):
    billing = ensure_brain(actor=Actor.system(organisation), slug="billing")
    run, entry = add_run(billing), add_entry(billing)

    assert search(f" {run.reference.upper()} ").url.startswith(f"/console/runs/{run.reference}/")
    assert search(str(entry.id)).url == f"/console/entries/{entry.reference}/?brain=acme/billing"


def test_every_word_must_be_in_the_title_or_body_and_the_match_is_shown(search, brain):
    add_entry(brain, "Late parcel", "Filler. " * 500 + "The courier lost it.")
    add_entry(brain, "Late refund", "The bank was slow.")
    run = add_run(brain, message="Is the courier late?")

    page = search("COURIER late").text

    assert "The <mark>courier</mark> lost it." in page
    assert run.reference in page
    assert "refund" not in page


def test_wildcards_are_ordinary_characters_and_an_eight_letter_word_is_a_word(search, brain):
    add_entry(brain, "Discount of 50%", "Applied.")
    add_entry(brain, "Ordered 500", "Applied.")

    assert "Ordered" not in search("50%").text
    assert "<mark>Discount</mark>" in search("discount").text


def test_nothing_is_found_that_i_could_not_open(search, brain, other_brain, member):
    entry = add_entry(other_brain, "Secret plan")
    raise_item(brain=brain, kind="message", source_id="m", title="Secret note", member=member())

    assert "Nothing matches" in search("secret").text
    assert "Nothing matches" in search(entry.reference).text


def test_a_search_reads_one_window_and_offers_the_older_records(search, brain, owner, monkeypatch):
    monkeypatch.setattr(finding, "MOST_UNINDEXED", 2)
    oldest = add_run(brain, message="needle")
    for _ in range(2):
        add_run(brain, message="hay")

    page = search("needle").text
    older = html.unescape(re.search(r'href="([^"]+)">Search older', page)[1])

    assert oldest.reference not in page
    assert oldest.reference in console_of(owner).get(older).text
