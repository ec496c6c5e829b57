import pytest

from tests.support.browser import DESKTOP, PHONE, serious_violations

pytestmark = pytest.mark.browser

SIDEWAYS_SCROLL = "document.documentElement.scrollWidth - innerWidth"


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("viewport", "theme"),
    [
        (DESKTOP, "light"),
        pytest.param(DESKTOP, "dark", marks=pytest.mark.soak),
        pytest.param(PHONE, "light", marks=pytest.mark.soak),
        pytest.param(PHONE, "dark", marks=pytest.mark.soak),
    ],
    ids=["desktop-light", "desktop-dark", "phone-light", "phone-dark"],
)
def test_every_page_passes_axe_and_fits_a_phone(server, visit, viewport, theme):
    tenant, faults = server.tenant(), {}
    visit.allow("zzzzzzzz")

    for person, pages in (("owner", "furnish"), (None, "strangers_pages")):
        addresses = server.call(f"tests.console.tour.{pages}", organisation=tenant.organisation)
        page = visit(tenant, as_=person, color_scheme=theme)
        for name, address in addresses.items():
            page.set_viewport_size(viewport)
            status = page.goto(address).status
            faults[name] = serious_violations(page)
            if status != (404 if "missing" in name else 200):
                faults[name].append(f"answers {status}")
            page.set_viewport_size(PHONE)
            if page.evaluate(SIDEWAYS_SCROLL) > 0:
                faults[name].append("is wider than a phone")

    found = [f"{name}: {fault}" for name in faults for fault in faults[name]]
    assert not found, "\n".join(found)
