"""Regenerates the README's picture from the demo. Run it with `make screenshot`."""

import tempfile

from django.apps import apps
from playwright.sync_api import sync_playwright

from tests.support.browser import Visitor, launch
from tests.support.server import PASSWORD, ROOT, Server, Tenant, eventually

PICTURE = ROOT / "docs" / "screenshot.png"
EMAIL = "operator@example.com"


def sample_brain():
    """Called on the server's database."""
    brains = apps.get_model("accounts.Brain").objects.filter(is_sample=True)
    return brains.values_list("organisation__slug", "slug").first()


def join_demo(server):
    """The demo's organisation, with an owner to look at it as."""
    organisation, brain = eventually(lambda: server.call("tests.screenshot.sample_brain"))
    person = ("--role", "OWNER", "--name", "Operator", "--password", PASSWORD)
    server.command("adduser", EMAIL, "--org", organisation, *person).check_returncode()
    return Tenant(server.url, organisation, brain, {"owner": EMAIL}, {}, "", "")


def main():
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        tenant = join_demo(server.start("--demo"))
        with sync_playwright() as playwright:
            visit = Visitor(launch(playwright), server)
            page = visit(
                tenant, "/console/workflows/WF-SUPPORT/grading/?days=60", device_scale_factor=1.5
            )
            page.evaluate("document.fonts.ready")
            page.screenshot(path=PICTURE)
            assert visit.close() == []
    print(PICTURE)


if __name__ == "__main__":
    main()
