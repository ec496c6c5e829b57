from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.one_time_codes import code_for

pytestmark = pytest.mark.browser

NEW_PASSWORD = "another long phrase"


def sign_in(page, email, password):
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def enter_code(page, code):
    page.locator("[name=code]").fill(code)
    page.locator("[name=code]").press("Enter")


def test_a_second_factor_outlasts_a_password_reset_and_home_says_no_worker_runs(own_server, visit):
    tenant = own_server.start("--no-worker").tenant()
    email = tenant.emails["owner"]
    page = visit(tenant, "/console/account/second-factor/totp/activate/", as_=None)
    sign_in(page, email, tenant.password)
    page.wait_for_url("**/reauthenticate/**")
    page.get_by_label("Password").fill(tenant.password)
    page.get_by_label("Password").press("Enter")
    secret = page.locator("#authenticator_secret").input_value()
    enter_code(page, code_for(secret))
    expect(page.locator("#recovery_codes")).to_be_visible()

    link = own_server.command("resetpassword", email).stdout.strip()
    page = visit(tenant, urlsplit(link).path, as_=None)
    page.locator("[name=password1]").fill(NEW_PASSWORD)
    page.locator("[name=password2]").fill(NEW_PASSWORD)
    with page.expect_navigation():
        page.locator("[name=password2]").press("Enter")

    page.goto("/console/")
    sign_in(page, email, NEW_PASSWORD)
    enter_code(page, code_for(secret, periods_ahead=1))
    expect(page.get_by_role("alert")).to_contain_text("No worker is running")


def test_guessing_a_password_locks_the_account(server, visit):
    tenant = server.tenant()
    page = visit(tenant, as_=None)
    for _ in range(5):
        sign_in(page, tenant.emails["owner"], "a guess")
        expect(page.get_by_text("do not match")).to_be_visible()

    sign_in(page, tenant.emails["owner"], tenant.password)
    expect(page.get_by_text("Too many failed attempts")).to_be_visible()
