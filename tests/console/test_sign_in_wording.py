"""The pages that django-allauth serves use the console's words, and their forms still work."""

import pytest

from tests.support.browser import serious_violations
from tests.support.one_time_codes import code_for

pytestmark = pytest.mark.browser

ACCOUNT = "/console/account"


def test_a_second_factor_is_set_up_renewed_and_turned_off_in_our_words(server, visit):
    tenant = server.tenant()
    page = visit(tenant, f"{ACCOUNT}/second-factor/", as_=None)

    def at(heading):
        assert page.get_by_role("heading", level=1).inner_text() == heading
        assert serious_violations(page) == []

    def press(name, role="button"):
        with page.expect_navigation():
            page.get_by_role(role, name=name, exact=True).click()

    page.get_by_label("Email").fill(tenant.emails["owner"])
    page.get_by_label("Password").fill(tenant.password)
    press("Sign in")
    at("Second factor")
    press("Set up", "link")
    at("Confirm that it is you")
    page.get_by_label("Password").fill(tenant.password)
    press("Confirm")
    at("Set up a second factor")
    page.get_by_label("Authenticator code").fill(code_for(page.get_by_label("key").input_value()))
    press("Turn on")
    at("Recovery codes")
    first_codes = page.get_by_label("10 of 10 unused").input_value()
    press("Make new codes", "link")
    at("Make new recovery codes?")
    press("Make new codes")
    assert page.get_by_label("10 of 10 unused").input_value() != first_codes

    page.goto(f"{ACCOUNT}/second-factor/")
    press("Turn off", "link")
    at("Turn off your second factor?")
    press("Turn off")
    assert "Your second factor is off." in page.inner_text("main")

    page.goto(f"{ACCOUNT}/password/change/")
    at("Change your password")
    labels = page.locator("label").all_inner_texts()
    assert labels == ["Current password", "New password", "New password (again)"]
