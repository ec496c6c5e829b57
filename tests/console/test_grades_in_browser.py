from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.console.histories import seed
from tests.support import otlp
from tests.support.server import eventually

pytestmark = pytest.mark.browser

LAST_POINT = """() => {
    const chart = Chart.getChart("grade-chart");
    const point = chart.getDatasetMeta(0).data.findLast((each) => !each.skip);
    return {x: point.x, y: point.y};
}"""


def days_ago(days, hour):
    return (datetime.now(UTC) - timedelta(days=days)).replace(hour=hour)


def test_a_point_names_the_brains_day_in_any_browser_and_opens_that_days_runs(server, visit):
    tenant, day = server.tenant(), days_ago(2, hour=1)
    runs = [seed(server, tenant, grade=grade, at=day.isoformat()) for grade in (0, 100, None)]
    seed(server, tenant, grade=70, at=days_ago(4, hour=12).isoformat())
    path = "/console/workflows/support/grading/?days=7"
    page = visit(tenant, path, timezone_id="America/Los_Angeles")
    expect(page.get_by_text("3 of 4 runs graded")).to_be_visible()
    expect(page.get_by_text("Days are in UTC")).to_be_visible()
    averages = page.evaluate("Chart.getChart('grade-chart').data.datasets[0].data.map(d => d.y)")
    assert averages == [None, None, 70, None, 50, None, None]

    page.get_by_text("Show as a table").click()
    expect(page.locator("#days tbody tr").first).to_contain_text(f"{day.day} {day:%B %Y}50")
    page.locator("#grade-chart").hover(position=page.evaluate(LAST_POINT))
    titles = "() => Chart.getChart('grade-chart').tooltip.title"
    assert eventually(lambda: page.evaluate(titles)) == [f"{day.day} {day:%B %Y}"]
    page.locator("#grade-chart").click(position=page.evaluate(LAST_POINT))

    page.wait_for_url(f"**day={day.date()}")
    assert sorted(page.locator("tbody .mono").all_inner_texts()) == sorted(runs)
    expect(page.locator(".grade.red")).to_have_text("0")


def test_a_new_brain_shows_the_lines_to_paste_until_its_first_trace_arrives(server, visit):
    tenant = server.tenant()
    page = visit(tenant)
    expect(page.locator("#key-lines")).to_contain_text(f"SIGNALBOX_URL={server.url}")
    expect(page.get_by_text("Waiting for the first trace")).to_be_visible()

    with tenant.http() as agent:
        agent.post(
            "/v1/traces", json=otlp.span_export(otlp.Trace().agent(called="shop"))
        ).raise_for_status()

    page.get_by_role("link", name="shop").click()
    expect(page.locator("#run-side")).to_contain_text("1 span")


def test_home_shows_what_needs_me_and_what_is_getting_worse_and_links_to_them(server, visit):
    tenant = server.tenant()
    for _ in range(5):
        seed(server, tenant, grade=90, days_ago=14)
        seed(server, tenant, grade=45)
    with tenant.http() as agent:
        agent.post("/waitpoints", json={"key": "k", "title": "Refund order 7"}).raise_for_status()
        eventually(lambda: agent.get("/readyz").json()["worker"])
    page = visit(tenant)

    expect(page.locator("#needs-me")).to_contain_text("Refund order 7")
    expect(page.locator("#grades .grade.red")).to_have_text("45")
    expect(page.get_by_role("img", name="getting worse")).to_be_visible()
    expect(page.get_by_text("No worker is running")).to_have_count(0)
    page.get_by_role("link", name="10 of 10").click()
    expect(page.locator("table.runs tbody tr")).to_have_count(10)
