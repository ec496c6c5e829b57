"""One Chromium for the whole run, driven against a real server.

`page = visit(tenant, "/console/runs/", as_="owner", **context_options)` opens a page in a fresh
profile, signed in unless `as_` is None. A test fails if a page logs an error, breaks the content
security policy or asks another origin for anything. `visit.allow("409")` excuses expected errors.
"""

import asyncio
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.contrib.auth import get_user_model
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.support.prerequisites import missing

DESKTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}
_USUAL = {"viewport": DESKTOP, "reduced_motion": "reduce"}
SESSION_COOKIE = "sessionid"
PATIENCE_MILLISECONDS = 30_000
_UNWANTED_FEATURES = [
    # Each new window would load its address bar as web pages, for about a second of CPU.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"),
    *("PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    # Playwright turns these off too, but our flag replaces its own.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding"),
    *("AimEnabled", "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PreconnectToSearch", "Translate"),
]
# No name resolves, so neither a page nor the browser itself can reach past this machine.
QUIET_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-gpu",
    "--no-pings",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
]
# Playwright clicks as soon as a button is drawn, which can be before its script has arrived.
_NO_CLICKS_UNTIL_LOADED = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("html { pointer-events: none }");
    document.adoptedStyleSheets = [sheet];
    addEventListener("DOMContentLoaded", () => sheet.replaceSync(""));
}"""
_AXE = Axe().axe_script
# Sifted in the page: carrying axe's whole report out costs more than making it.
_SERIOUS_VIOLATIONS = """async () => {
    const isSerious = (each) => ["serious", "critical"].includes(each.impact);
    const minor = axe._audit.rules.filter((rule) => rule.impact && !isSerious(rule));
    const rules = Object.fromEntries(minor.map((rule) => [rule.id, { enabled: false }]));
    const options = { rules, resultTypes: ["violations"], preload: false, selectors: false };
    const { violations } = await axe.run(options);
    return violations.filter(isSerious).flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html.slice(0, 160)} (${node.failureSummary})`));
}"""


def launch(playwright):
    """The system's Chromium if it has one, else the one from `playwright install`."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_FLAGS)


def session_of(email):
    """A signed-in session's cookie. Called on the server's database."""
    client = Client()
    client.force_login(get_user_model().objects.get(email=email))
    return client.cookies[SESSION_COOKIE].value


def serious_violations(page):
    """What axe-core finds seriously or critically wrong with the page as it stands."""
    page.evaluate(_AXE)
    return page.evaluate(_SERIOUS_VIOLATIONS)


def open_card(row):
    """Click a row and wait for its card. The one that it replaces may look the same."""
    row.get_by_role("link").click()
    expect(row.page.locator("[data-pane]:not([inert])")).to_be_visible()


class Visitor:
    def __init__(self, browser, server):
        self.browser, self.server = browser, server
        self.contexts, self.complaints, self.allowed = [], [], []

    def __call__(self, tenant, path="/console/", *, as_="owner", **options):
        context = self.browser.new_context(base_url=tenant.url, **_USUAL | options)
        self.contexts.append(context)
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        context.add_init_script(_NO_CLICKS_UNTIL_LOADED)
        context.on("console", self._note_message)
        context.on("weberror", lambda failure: self.complaints.append(str(failure.error)))
        context.on("request", lambda request: self._note_request(request, tenant.url))
        if as_:
            session = self.server.call(f"{__name__}.session_of", email=tenant.emails[as_])
            cookie = {"name": SESSION_COOKIE, "value": session, "url": tenant.url}
            context.add_cookies([cookie])
        page = context.new_page()
        page.goto(path)
        return page

    def allow(self, *fragments):
        self.allowed += fragments

    def close(self):
        """Close every page, and give the complaints that nobody expected."""
        heard = list(self.complaints)
        for context in self.contexts:
            context.close()
        return [text for text in heard if not any(part in text for part in self.allowed)]

    def _note_message(self, message):
        if message.type == "error":
            self.complaints.append(f"{message.text} ({message.location['url']})")

    def _note_request(self, request, origin):
        if not request.url.startswith((f"{origin}/", "data:", "blob:")):
            self.complaints.append(f"Asked another origin for {request.url}")


@pytest.fixture(scope="session")
def chromium():
    # Playwright leaves its event loop marked as running in this thread, and Django and
    # `asyncio.run` refuse to work under one. So the mark is set only during a browser test.
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        if not (shutil.which("chromium") or Path(playwright.chromium.executable_path).exists()):
            missing("Install Chromium, or run `.venv/bin/playwright install chromium`.")
        browser, loop = launch(playwright), asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield browser, loop
        asyncio._set_running_loop(loop)
        browser.close()


@pytest.fixture
def visit(chromium, server):
    browser, loop = chromium
    asyncio._set_running_loop(loop)
    try:
        visitor = Visitor(browser, server)
        yield visitor
        complaints = visitor.close()
        assert not complaints, complaints
    finally:
        asyncio._set_running_loop(None)
