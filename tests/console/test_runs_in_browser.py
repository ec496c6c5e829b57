import threading

import pytest
from playwright.sync_api import expect

from tests.console.histories import seed
from tests.support.scripted_model import call, say
from tests.support.tenants import workflow

pytestmark = pytest.mark.browser


def test_a_run_of_two_thousand_steps_opens_folded_and_the_rest_comes_on_demand(server, visit):
    tenant = server.tenant()
    page = visit(tenant, f"/console/runs/{seed(server, tenant, rounds=1000)}/")
    expect(page.locator(".step")).to_have_count(50)
    expect(page.get_by_text("Order 0 has shipped.")).to_be_hidden()

    page.locator("#step-1 summary").click()
    expect(page.get_by_text("Order 0 has shipped.")).to_be_visible()
    page.get_by_role("button", name="Show the next steps").click()
    expect(page.locator(".step")).to_have_count(100)
    page.get_by_role("button", name="Show the next steps").click()
    expect(page.locator(".step")).to_have_count(150)
    page.get_by_role("link", name="Skip to the end").click()
    expect(page.get_by_text("Looking up 999.")).to_be_visible()


def test_a_chat_is_followed_live_through_two_turns_and_then_graded_by_hand(server, visit, model):
    held = threading.Event()
    model.script(
        call("list_users"), say("It has shipped.", until=held), say("word " * 400 + "Goodbye.")
    )
    chat = workflow("CHAT", model="openai/gpt-4o", tools=["list_users"])
    page = visit(server.tenant(chat, model.variables), "/console/runs/start/")

    page.get_by_label("Message").fill("Where is my order?")
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.locator(".step.tool")).to_contain_text("list_users")
    expect(page.get_by_role("button", name="Stop")).to_be_visible()
    page.get_by_label("Your reply").fill("Thank you")
    held.set()
    expect(page.locator(".prose-text")).to_contain_text("It has shipped.")
    expect(page.locator("[data-call]")).to_have_count(0)
    expect(page.get_by_label("Your reply")).to_have_value("Thank you")

    page.get_by_role("button", name="Send").click()
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".prose-text").last).to_contain_text("Goodbye.")
    expect(page.locator(".step.user .said")).to_have_text(["Where is my order?", "Thank you"])
    expect(page.get_by_label("Your reply")).to_have_value("")
    page.get_by_role("button", name="End the chat").click()
    expect(page.locator("#run-state")).to_contain_text("Completed")
    expect(page.locator("#run-side")).to_contain_text("300 in, 60 out")

    visit.allow("400")
    page.get_by_role("button", name="Grade by hand").click()
    page.get_by_label("Grade, from 0 to 100").fill("0")
    page.get_by_label("Reason").fill(" ")
    page.get_by_role("button", name="Save the grade").click()
    expect(page.get_by_role("dialog")).to_contain_text("may not be blank")
    page.get_by_label("Reason").fill("It never looked the order up.")
    page.get_by_role("button", name="Save the grade").click()
    expect(page.locator("#run-state .grade.red")).to_have_text("0")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_an_agents_markdown_runs_nothing_and_fetches_nothing(server, visit, service):
    tenant = server.tenant()
    text = f"[press](JaVaScRiPt:void(0)) ![receipt]({service.url}/r.png) <img src={service.url}>"
    run = seed(server, tenant, grade=0, response=text, finding={"body": text})
    page = visit(tenant, f"/console/runs/{run}/")
    expect(page.locator(".prose-text a")).to_have_text(["Image: receipt"])

    page.locator("a.grade.red").click()

    expect(page.locator(".prose-text a")).to_have_text(["Image: receipt"])
    expect(page.get_by_role("heading", level=1)).to_contain_text("Refund promised twice")
    assert service.requests == []


def test_search_works_from_any_page_and_filters_live_in_the_address(server, visit):
    tenant = server.tenant()
    poor = seed(server, tenant, grade=20, message="My parcel is lost")
    seed(server, tenant, grade=95)
    page = visit(tenant, "/console/runs/")

    page.get_by_role("combobox", name="Grade").select_option("red")
    page.wait_for_url("**&band=red")
    expect(page.locator("tbody tr")).to_have_count(1)

    for words, found in (("PARCEL lost", "My parcel is lost"), (poor, "Conversation")):
        page.get_by_role("searchbox", name="Search").fill(words)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda address: "band=" not in address)
        expect(page.get_by_text(found)).to_be_visible()
