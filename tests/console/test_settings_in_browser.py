import pytest
from playwright.sync_api import expect

from signalbox import Signalbox

pytestmark = pytest.mark.browser


def test_a_new_key_connects_an_agent_whose_request_is_then_found_in_the_audit_log(server, visit):
    tenant = server.tenant()
    page = visit(tenant, "/console/keys/")
    page.get_by_role("button", name="New key").click()
    page.get_by_label("Name", exact=True).fill("Shop agent")
    page.get_by_role("button", name="Make the key").click()
    expect(page.get_by_role("row", name="Shop agent")).to_contain_text("ask, report")
    key = page.locator("#secret").inner_text()
    with Signalbox(tenant.url, key) as agent, tenant.http(key) as http:
        agent.record_run("shop")
        for amount in (40, 9000):
            refund = {"tool": "refund", "arguments": {"amount": amount}}
            http.post("/waitpoints", json={"key": f"r{amount}", "title": "Refund"} | refund)
        assert http.get("/runs").status_code == 403

    page.goto("/console/audit/")
    with page.expect_navigation():
        page.get_by_label("Action").select_option("requested")
    page.get_by_label("Argument, key or id").fill("9000")
    page.keyboard.press("Enter")

    expect(page.locator("tbody tr")).to_have_count(1)
    expect(page.get_by_label("Action")).to_have_value("requested")
    page.get_by_role("link", name="Refund").click()
    expect(page.get_by_text("9000").first).to_be_visible()
