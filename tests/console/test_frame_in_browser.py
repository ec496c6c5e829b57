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
