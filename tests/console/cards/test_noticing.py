"""Nothing is decided unseen. The page's clock stands still, and each test moves it by hand."""

import pytest
from playwright.sync_api import expect

from tests.console.cards.office import live, rows, set_hidden, showing
from tests.support.browser import PHONE, open_card
from tests.support.declarations import tool, with_manifests
from tests.support.server import eventually
from tests.support.tenants import workflow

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
    press(page, *"aaaaa", then=300)
    page.clock.run_for(A_WHILE)
    assert posts(page) == 0

    press(page, "a", then=A_MOMENT)
    showing(page, "Refund 9000")
    press(page, "a")

    assert posts(page) == 1
    assert [office.heard(each)["status"] for each in refunds] == ["APPROVED", "PENDING"]


def test_an_early_press_is_told_so_and_the_next_unhurried_one_decides(refunds, stopped):
    page = stopped("/console/approvals/")
    page.clock.run_for(A_MOMENT)

    press(page, "a", then=700)
    expect(page.get_by_text("Too soon: it has only just appeared")).to_be_visible()
    assert posts(page) == 0
    press(page, "a", then=A_MOMENT)

    showing(page, "Refund 9000")


def test_news_is_put_away_at_once_but_not_by_the_end_of_a_double_press(office, stopped):
    for _ in range(3):
        office.agent.post("/messages", json={"title": "News"})
    page = stopped("/console/feed/")

    press(page, "e", then=A_MOMENT)
    expect(rows(page)).to_have_count(2)
    press(page, "e", then=700)
    assert posts(page) == 1
    press(page, "d", then=A_MOMENT)

    expect(rows(page)).to_have_count(1)


def test_escape_closes_a_panel_that_has_lost_the_focus(refunds, stopped):
    page = stopped("/console/approvals/")
    press(page, "r")
    page.locator("[open] > .panel").click(position={"x": 6, "y": 6})

    press(page, "Escape", "a")

    showing(page, "Refund 9000")


@pytest.mark.parametrize("viewport", [{"width": 1366, "height": 650}, PHONE])
def test_a_conversion_that_is_out_of_sight_is_brought_into_view(viewport, server, visit, service):
    asked = {"guest": "Ann", "room": "4", "floor": "1", "wing": "East", "day": "2027-01-05"}
    parameters = [{"name": name, "type": "date" if name == "day" else "string"} for name in asked]
    book = tool("book", *parameters, api={"path": service.url}, requires_approval=True)
    booking = {"variable": "x", "tool": "book", "parameters": asked}
    tenant = server.tenant(with_manifests(workflow("BOOK", input_tools=[booking]) | book))
    with tenant.http() as agent:
        agent.post("/workflows/BOOK/run/async", json={}).raise_for_status()
    page = live(visit(tenant, "/console/approvals/", viewport=viewport))
    visit.allow("400")
    open_card(rows(page).first)
    page.get_by_text("Edit the arguments").click()
    page.get_by_label("day", exact=True).fill("03/04/2027")
    expect(converted := page.locator(".diff ins")).to_contain_text("2027-04-03")
    page.locator(".sheet-body").evaluate("body => body.scrollTo(0, 0)")

    (approve := page.get_by_role("button", name="Approve with edits")).click()
    expect(page.locator(".sheet-buttons")).to_contain_text("would be sent as")
    expect(converted).to_be_in_viewport()
    approve.click()

    expect(page.locator(".outcome")).to_contain_text("The run")
    eventually(lambda: service.requests)
    assert [each.json["day"] for each in service.requests] == ["2027-04-03"]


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


def test_words_typed_briskly_or_after_a_note_or_reason_are_not_shortcuts(office, refunds, stopped):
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
