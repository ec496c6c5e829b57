import re

import pytest
from playwright.sync_api import expect

from tests.console.cards.office import live, noticed, rows, set_hidden, showing
from tests.support.browser import PHONE, open_card, serious_violations
from tests.support.server import eventually

pytestmark = pytest.mark.browser

STREAM = re.compile("/feed/events/")
SCHEMA = {"type": "object", "properties": {"amount": {"type": "integer"}}}


def test_a_notification_link_is_decided_on_a_phone_through_sign_in(office, visit):
    waitpoint = office.ask("Refund order 7", tool="refund", arguments={"amount": 10})
    (item,) = office.colleague.get("/api/v1/inbox").json()["rows"]
    page = visit(office.tenant, f"/console/feed/{item['id']}/", as_=None, viewport=PHONE)

    page.get_by_label("Email").fill(office.tenant.emails["owner"])
    page.get_by_label("Password").fill(office.tenant.password)
    page.get_by_role("button", name="Sign in").click()
    showing(live(page), "Refund order 7")
    assert office.heard(waitpoint)["status"] == "PENDING"
    expect(page.get_by_role("button", name="Approve")).to_be_in_viewport()
    page.get_by_role("button", name="Approve").click()

    expect(page.locator(".outcome")).to_contain_text("Approved, not collected")
    office.agent.post(f"/waitpoints/{waitpoint}/claim", json={"claimant": "one"})
    office.agent.post(f"/waitpoints/{waitpoint}/outcome", json={"ok": True, "detail": "Refunded"})
    expect(page.locator(".outcome")).to_contain_text("Refunded")


def test_a_parked_run_shows_its_steps_is_answered_and_finishes(office, visit):
    office.agent.post("/workflows/ASK/run/async", json={})
    page = live(visit(office.tenant, "/console/feed/"))
    open_card(rows(page))
    expect(page.locator(".sheet")).to_contain_text("list_users returned")

    page.get_by_label("Your answer").fill("Blue")
    noticed(page)
    page.keyboard.press("Control+Enter")

    expect(page.locator(".outcome")).to_contain_text("It is painted.")
    expect(rows(page)).to_have_count(0)
    page.get_by_role("link", name="Open the run").click()
    expect(page.get_by_role("main")).to_contain_text("answered: Blue")


def test_arguments_are_exact_and_a_bad_edit_keeps_my_typing(office, visit):
    memo = "a\u200b\u202e" + " " * 500 + "TAIL"
    arguments = {"amount": 10, "memo": memo, "lines": "\none\ntwo", "wide": "x" * 400}
    waitpoint = office.ask("Refund", arguments=arguments, schema=SCHEMA, editable=True)
    page = live(visit(office.tenant, "/console/feed/"))
    visit.allow("400")
    expect(page.locator(".arguments")).to_contain_text(r"a\u200b\u202e500 spacesTAIL")
    assert page.locator(".sheet-body").evaluate("body => body.scrollWidth <= body.clientWidth")

    page.keyboard.press("i")
    expect(amount := page.get_by_label("amount")).to_be_focused()
    amount.fill("ten")
    with page.expect_response("**/approve/"):
        page.get_by_role("button", name="Approve").click()
    expect(amount).to_have_accessible_description("Enter a whole number, in digits.")
    expect(amount).to_have_value("ten")
    assert office.heard(waitpoint)["status"] == "PENDING"

    amount.fill("8")
    page.get_by_role("button", name="Discard my edits").click()
    page.keyboard.press("i")
    expect(amount).to_have_value("10")
    amount.fill("7")
    expect(page.locator(".diff ins")).to_have_text('"amount": 7,')
    assert serious_violations(page) == []
    page.get_by_role("button", name="Approve with edits").click()
    expect(page.locator(".outcome")).to_be_visible()
    assert office.heard(waitpoint)["arguments"] == arguments | {"amount": 7}


def test_a_card_that_changed_is_not_swapped_and_cannot_be_approved_unread(office, visit):
    waitpoint = office.ask("Refund", arguments={"amount": 10}, editable=True, approvers=2)
    page = live(visit(office.tenant, "/console/feed/"))
    visit.allow("409")
    page.get_by_label("Note").fill("Looks fine")

    office.decide(waitpoint, "approve", arguments={"amount": 1000})
    expect(page.get_by_text("This changed after you opened it")).to_be_visible()
    expect(page.locator(".arguments dd")).to_have_text("10")
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".sheet-buttons")).to_contain_text("Read it again before you decide")
    assert office.heard(waitpoint)["status"] == "PENDING"

    page.get_by_role("button", name="Show it as it is now").click()
    expect(page.locator(".arguments dd")).to_have_text("1000")
    expect(page.get_by_label("Note")).to_have_value("Looks fine")


def test_a_draft_is_kept_through_assign_bulk_and_a_reload_until_it_is_sent(office, visit):
    waitpoint = office.ask("Refund", arguments={"amount": 40}, editable=True)
    office.ask("Other")
    page = live(visit(office.tenant, "/console/approvals/"))
    warnings = []
    page.on("dialog", lambda dialog: (warnings.append(dialog.type), dialog.accept()))
    page.get_by_label("Note").fill("Half is fair")
    page.get_by_text("Edit the arguments").click()
    (amount := page.get_by_label("amount")).fill("25")

    page.locator("summary", has_text="Assign").click()
    page.get_by_label("Assign to").select_option(office.tenant.emails["colleague"])
    page.get_by_role("button", name="Assign it").click()
    expect(page.get_by_text("Save your edit first")).to_be_visible()
    open_card(rows(page).last)
    expect(rows(page).first.get_by_text("Edit not saved")).to_be_visible()
    showing(page, "Other")
    page.get_by_label("Note").fill("Only this once")
    page.get_by_label("Tick every row").check()
    page.keyboard.press("Shift+A")
    expect(page.get_by_label("Left out").get_by_role("listitem")).to_have_text(
        [f"{title}: you have not sent what you typed on it" for title in ("Refund", "Other")]
    )
    page.reload()
    open_card(rows(live(page)).first)
    expect(amount).to_have_value("25")
    page.get_by_role("button", name="Save the edit").click()

    expect(page.locator(".arguments dd")).to_have_text("25")
    expect(page.get_by_label("Note")).to_have_value("Half is fair")
    expect(page.locator("[data-edited]")).to_have_count(0)
    heard = office.heard(waitpoint)
    assert (heard["status"], heard["arguments"]) == ("PENDING", {"amount": 25})
    assert warnings == ["beforeunload"]


def test_the_keyboard_does_it_all_without_a_page_load(office, visit):
    first, second, third = (office.ask(title) for title in ("First", "Second", "Third"))
    office.agent.post("/messages", json={"title": "News"})
    page = live(visit(office.tenant, "/console/feed/"))
    loads = []
    page.on("load", loads.append)
    press = page.keyboard.press

    for key, title in [("j", "Second"), ("k", "First"), ("a", "Second")]:
        noticed(page)
        press(key)
        showing(page, title)
    noticed(page)
    press("r")
    expect(page.get_by_label("Reason")).to_be_focused()
    page.keyboard.type("just ask again\n")
    showing(page, "Third")
    noticed(page)
    press("s")
    expect(page.get_by_label("Assign to")).to_be_focused()
    page.keyboard.type("colleague\n")
    showing(page, "News")
    noticed(page)
    press("e")
    expect(rows(page)).to_have_count(0)
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    press("z")
    expect(rows(page)).to_have_text([re.compile("News")])
    expect(page.locator(".sheet-body")).to_be_focused()
    press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    press("Escape")
    press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()

    assert loads == []
    assert office.heard(first)["status"] == "APPROVED"
    assert office.heard(second)["reason"] == "just ask again"
    (theirs,) = office.colleague.get("/api/v1/inbox?kind=waitpoint&state=active").json()["rows"]
    assert (theirs["source_id"], bool(theirs["target_user_id"])) == (third, True)


@pytest.mark.parametrize("count", [3, pytest.param(20, marks=pytest.mark.soak)])
def test_each_approval_takes_one_press_and_a_held_key_takes_only_one(office, visit, count):
    waitpoints = [office.ask(f"Refund {number}") for number in range(count + 2)]
    page = live(visit(office.tenant, "/console/approvals/"))

    for number in range(1, count):
        noticed(page)
        page.keyboard.press("a")
        showing(page, f"Refund {number}")
    noticed(page)
    page.keyboard.down("a")
    showing(page, f"Refund {count}")
    noticed(page)
    page.keyboard.down("a")
    page.keyboard.up("a")
    page.keyboard.press("j")
    showing(page, f"Refund {count + 1}")

    statuses = [office.heard(each)["status"] for each in waitpoints]
    assert statuses == ["APPROVED"] * count + ["PENDING"] * 2


def test_no_row_is_skipped_when_mine_and_those_above_it_go_together(office, visit):
    first, second, *_ = [office.ask(title) for title in ("First", "Second", "Third", "Fourth")]
    page = live(visit(office.tenant, "/console/approvals/"))
    page.keyboard.press("j")
    showing(page, "Second")

    set_hidden(page, True)
    for waitpoint in (first, second):
        office.decide(waitpoint, "approve")
    set_hidden(page, False)
    expect(rows(page)).to_have_count(2)
    page.keyboard.press("j")

    showing(page, "Third")


def test_several_tasks_are_approved_after_a_confirmation_that_lists_each(office, visit):
    page = live(visit(office.tenant, "/console/approvals/"))
    for count, title in enumerate(("One", "Two", "Three"), 1):
        office.add_task(title)
        expect(rows(page)).to_have_count(count)

    for title in ("One", "Three"):
        page.get_by_role("checkbox", name=title).check()
    page.keyboard.press("Shift+A")
    listed = page.get_by_role("list", name="Included").get_by_role("listitem")
    expect(listed).to_contain_text(["One", "Three"])
    assert serious_violations(page) == []
    page.get_by_role("button", name="Confirm").click()

    expect(rows(page)).to_have_text([re.compile("Two")])
    open_card(rows(page))
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".outcome")).to_contain_text("Did: Soften it")


def test_news_arrives_without_moving_my_selection_or_clearing_my_text(office, visit):
    page = live(visit(office.tenant, "/console/feed/"))
    mine = office.ask("Mine")
    open_card(rows(page))
    showing(page, "Mine")
    page.keyboard.press("r")
    (reason := page.get_by_label("Reason")).fill("Half a thou")

    urgent = office.ask("Urgent", timeoutSeconds=630)
    expect(rows(page)).to_contain_text([re.compile(r"\d+ min left"), re.compile("Mine")])
    expect(page.get_by_role("link", name="Feed, 1 unread")).to_be_visible()
    expect(page.locator(".item.unread")).to_have_count(1)
    expect(page.locator("[data-row] [aria-current]")).to_contain_text("Mine")
    office.decide(urgent, "approve")
    office.decide(mine, "reject")

    expect(rows(page)).to_have_count(0)
    expect(page.locator("[data-stale]")).to_contain_text("Rejected by colleague")
    expect(reason).to_have_value("Half a thou")
    expect(reason).to_be_focused()


def test_a_hidden_tab_lets_go_and_a_lost_connection_catches_up(office, visit):
    page = live(visit(office.tenant, "/console/feed/"))
    visit.allow("feed/events")
    closed = []
    page.on("requestfailed", lambda request: closed.append(request.url))

    set_hidden(page, True)
    eventually(lambda: page.title() and closed)
    page.route(STREAM, lambda route: route.fulfill(status=502))
    set_hidden(page, False)
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    office.ask("Missed")
    page.unroute(STREAM)

    expect(rows(page)).to_contain_text(["Missed"])
    expect(page.get_by_text("Reconnecting")).to_be_hidden()


def test_an_invited_member_is_promoted_then_deactivated_and_the_log_exports(office, visit):
    page = visit(office.tenant, "/console/members/")
    page.get_by_role("button", name="Invite").click()
    page.get_by_label("Email").fill(email := f"new@{office.tenant.organisation}.example")
    page.get_by_role("button", name="Make a link").click()
    theirs = visit(office.tenant, page.locator("#secret").inner_text(), as_=None)
    theirs.get_by_label("Password").fill(office.tenant.password)
    theirs.get_by_role("button", name="Create my account").click()
    live(theirs).goto("/console/profile/tokens/")
    theirs.get_by_role("button", name="New token").click()
    theirs.get_by_label("Name").fill("=Laptop")
    theirs.get_by_role("button", name="Make the token").click()
    token = theirs.locator("#secret").inner_text()
    theirs.close()
    office.ask("Their work", assignedTo=email)

    page.goto("/console/members/")
    page.get_by_role("link", name=email).click()
    page.get_by_label("Role", exact=True).select_option("MANAGER")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name=email).click()
    page.get_by_role("button", name="Deactivate").click()
    page.get_by_role("dialog").get_by_role("button", name="Deactivate").click()
    expect(page.get_by_role("row", name=email)).to_contain_text("Deactivated")
    with office.tenant.http(token) as leaver:
        assert leaver.get("/api/v1/inbox").status_code == 401
    page.goto("/console/approvals/?who=unassigned")
    expect(rows(page)).to_contain_text(["Their work"])

    page.goto("/console/audit/")
    page.get_by_label("Who").select_option(label=email)
    expect(page.locator("tbody tr")).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert ",'=Laptop" in download.value.path().read_text()
