"""Nothing is decided unseen. The page's clock stands still, and each test moves it by hand."""

import pytest
from playwright.sync_api import expect

from tests.console.cards.office import live, rows, set_hidden, showing
from tests.support.browser import PHONE, open_card

pytestmark = pytest.mark.browser

A_MOMENT, A_WHILE = 400, 2_000
NOTE_POSTS = """() => {
    const send = fetch;
    window.posts = [];
    window.fetch = (url, options) => {
        if (options.method === "POST" && !url.endsWith("/read/")) posts.push(url);
        return send(url, options);
    };
}"""


@pytest.fixture
def refunds(office):
    return [office.ask(f"Refund {amount}") for amount in (40, 9000)]


@pytest.fixture
def stopped(office, visit):
    def open_page(path, **options):
        page = visit(office.tenant, "about:blank", **options)
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        page.goto(path)
        live(page).evaluate(NOTE_POSTS)
        return page

    return open_page


def press(page, *keys, then=A_WHILE):
    for key in keys:
        page.keyboard.press(key)
        page.clock.run_for(then)


def posts(page):
    return page.evaluate("posts.length")


def test_a_key_decides_no_card_that_is_hidden_new_or_just_back_in_view(office, refunds, stopped):
    page = stopped("/console/approvals/", viewport={"width": 720, "height": 800})
    page.clock.run_for(A_WHILE)
    press(page, "a")
    page.set_viewport_size({"width": 1280, "height": 800})
    press(page, "a")
    set_hidden(page, True)
    set_hidden(page, False)
    press(page, *"aaaaa", then=A_MOMENT)
    page.clock.run_for(A_WHILE)
    assert posts(page) == 0

    press(page, "a", then=A_MOMENT)
    showing(page, "Refund 9000")
    press(page, "a")

    assert posts(page) == 1
    assert [office.heard(each)["status"] for each in refunds] == ["APPROVED", "PENDING"]


def test_a_second_tap_decides_neither_the_next_card_nor_a_confirmation(refunds, stopped):
    page = stopped("/console/approvals/", viewport=PHONE, has_touch=True)
    open_card(rows(page).first)
    page.clock.run_for(A_WHILE)
    (approve := page.get_by_role("button", name="Approve")).tap()
    showing(page, "Refund 9000")
    page.clock.run_for(A_MOMENT)
    approve.tap(force=True)
    assert posts(page) == 1

    page.go_back()
    page.get_by_role("checkbox", name="Refund 9000").check()
    approve.tap()
    (confirm := page.get_by_role("button", name="Confirm")).tap(force=True)
    assert posts(page) == 1
    page.clock.run_for(A_WHILE)
    confirm.tap()
    expect(rows(page)).to_have_count(0)


def test_typed_words_are_never_shortcuts_however_slowly_they_come(office, refunds, stopped):
    office.agent.post("/messages", json={"title": "News"})
    page = stopped("/console/feed/")
    page.clock.run_for(A_WHILE)

    press(page, *"ask jane", "Escape", then=100)
    press(page, "r", *"no", "Tab", *"a b", "Escape")
    press(page, "n", *"ok", "Tab", *"a b", "Escape")
    showing(page, "Refund 40")
    open_card(rows(page).last)
    press(page, "n", *"kate said ok")

    showing(page, "News")
    expect(page.get_by_text("Shortcuts are paused")).to_be_visible()
    assert posts(page) == 0
