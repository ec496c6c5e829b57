import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE

pytestmark = pytest.mark.browser


def test_on_a_phone_the_menu_opens_and_a_chosen_theme_outlasts_the_page(server, visit):
    page = visit(server.tenant(), viewport=PHONE)
    expect(page.get_by_role("link", name="Home")).to_be_hidden()

    page.get_by_role("button", name="Menu").click()
    page.locator("#account-menu summary").click()
    page.get_by_role("button", name="Dark").click()
    page.reload()

    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_the_api_reference_works_under_the_content_security_policy(server, visit):
    page = visit(server.tenant(), "/docs", as_=None)

    expect(page.get_by_text("/inbox").first).to_be_visible()
