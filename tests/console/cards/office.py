"""What the browser tests of cards share."""

import itertools

from playwright.sync_api import expect

from tests.support.tenants import workflow

ASKING = {"variable": "answer", "tool": "ask_human", "parameters": {"question": "Which colour?"}}
LOOKING = {"variable": "people", "tool": "list_users"}
FILES = workflow("FIX", "Did: {{task.action}}") | workflow(
    "ASK", "It is painted.", input_tools=[LOOKING, ASKING]
)


class Office:
    """A new organisation, with an agent that asks for things and a colleague who decides."""

    def __init__(self, tenant):
        self.tenant, self.keys = tenant, itertools.count()
        self.agent, self.colleague = tenant.http(), tenant.http(tenant.tokens["colleague"])

    def ask(self, title, **fields):
        body = {"key": f"key-{next(self.keys)}", "title": title} | fields
        return self.agent.post("/waitpoints", json=body).raise_for_status().json()["id"]

    def heard(self, waitpoint):
        return self.agent.get(f"/waitpoints/{waitpoint}").json()

    def add_task(self, title):
        entry = self.agent.post("/inbox", json={"title": title, "body": "Too curt."}).json()
        task = {"workflowCode": "FIX", "action": "Soften it"}
        self.agent.post(f"/inbox/{entry['id']}/tasks", json=task).raise_for_status()

    def decide(self, waitpoint, verb, **body):
        self.colleague.post(f"/api/v1/waitpoints/{waitpoint}/{verb}", json=body).raise_for_status()


def live(page):
    expect(page.locator("html")).to_have_attribute("data-live", "on")
    page.wait_for_load_state()
    return page


def showing(page, title):
    expect(page.locator("[data-pane]:not([inert]) #card-title")).to_have_text(title)


def noticed(page):
    """Wait until the card has been in view long enough to be decided."""
    expect(page.locator("[data-pane]:not([inert]) .sheet-buttons")).to_be_visible()
    expect(page.locator("[data-pane] [aria-disabled]")).to_have_count(0)


def rows(page):
    return page.locator("[data-row]")


def set_hidden(page, is_hidden):
    page.evaluate(
        """value => {
            Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange"));
        }""",
        is_hidden,
    )
