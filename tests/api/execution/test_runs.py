from datetime import UTC, datetime, time, timedelta

import pytest

from grading.models import Grade
from tests.support.tenants import workflow


def record(api, **fields):
    response = api.post("/runs", {"workflowCode": "agent"} | fields)
    assert response.status_code == 201, response.json()
    return response.json()


def grade(api, run, grading, **fields):
    return api.put(f"/runs/{run['reference']}/grading", {"grading": grading} | fields)


def at(days_ago, hour):
    day = datetime.now(UTC).date() - timedelta(days=days_ago)
    return datetime.combine(day, time(hour), UTC)


def test_a_queued_run_completes_with_its_variables(api, deploy, work):
    deploy(workflow("WF-HELLO", "Hello {{input.name}}"))
    answer = api.post("/workflows/WF-HELLO/run/async", {"variables": {"name": "<Ada>"}})
    assert (answer.status_code, answer.json()["status"]) == (202, "queued")

    work()
    run = api.get(f"/runs/{answer.json()['runId']}").json()
    assert (run["status"], run["response"], run["band"]) == ("Completed", "Hello <Ada>", None)


@pytest.mark.parametrize(
    ("frontmatter", "status"),
    [
        ({"type": "TRIGGERED"}, 409),
        ({"type": "TOOL"}, 409),
        ({"type": "SYSTEM"}, 409),
        ({"approvers": 1}, 403),
    ],
)
def test_only_a_runnable_workflow_that_needs_no_approver_can_be_started(
    api, deploy, frontmatter, status
):
    deploy(workflow("WF-X", **frontmatter))
    assert api.post("/workflows/WF-X/run/async", {}).status_code == status
    assert api.post("/workflows/WF-Y/run/async", {}).status_code == 404
    assert api.get("/runs").json() == []


@pytest.mark.parametrize(
    ("given", "stored", "band"),
    [
        (0, 0, "red"),
        ("0", 0, "red"),
        (49, 49, "red"),
        (50, 50, "orange"),
        ("79", 79, "orange"),
        (80, 80, "green"),
        (100, 100, "green"),
    ],
)
def test_a_grade_is_stored_with_its_band(api, given, stored, band):
    run = grade(api, record(api), given).json()

    assert (run["grading"], run["band"]) == (stored, band)
    assert [each["grading"] for each in api.get(f"/runs?band={band}").json()] == [stored]


@pytest.mark.parametrize(
    "given", [-1, 101, 85.5, "85.0", "8_5", "٨٥", "", True, None, [85], "high"]
)
def test_anything_but_a_whole_number_to_100_is_refused_on_every_interface(api, given):
    run = record(api)
    by_tool = api.post(
        "/tools/set_run_grading", {"run_reference": run["reference"], "grading": given}
    )

    for answer in (grade(api, run, given), by_tool):
        assert (answer.status_code, "grading" in answer.json()["error"]) == (400, True)
    assert not Grade.objects.exists()


def test_regrading_replaces_the_grade_and_its_link_and_keeps_the_history(api, inbox):
    run, entry = record(api), inbox.file()
    linked = grade(api, run, 42, inboxEntryReference=entry["reference"]).json()
    assert linked["inboxEntryReference"] == entry["reference"]
    assert grade(api, run, 10, inboxEntryReference="abcd1234").status_code == 404

    regraded = grade(api, run, 90).json()
    assert (regraded["grading"], regraded["inboxEntryReference"]) == (90, None)
    assert [each.value for each in Grade.objects.order_by("created_at")] == [42, 90]


def test_zero_counts_in_the_average_and_an_ungraded_run_does_not(api):
    noon = at(3, 12).isoformat()
    grade(api, record(api, createdAt=noon), "0")
    grade(api, record(api, createdAt=noon), 100)
    record(api, createdAt=noon)
    record(api, createdAt=at(2, 12).isoformat())
    grade(api, record(api, createdAt=at(40, 12).isoformat()), 70)

    trend = api.get("/workflows/agent/grading?days=30").json()
    assert trend["timezone"] == "UTC"
    assert trend["points"] == [{"date": noon[:10], "average": 50, "graded": 2, "runs": 3}]
    assert [p["average"] for p in api.get("/workflows/agent/grading").json()["points"]] == [70, 50]


def test_a_run_counts_on_its_day_in_the_brains_zone_even_after_the_zone_changes(api, deploy):
    evening = at(5, 20)
    run = record(api, createdAt=evening.isoformat())
    grade(api, run, 60)
    deploy(workflow("WF-X"), {"TIMEZONE": "Pacific/Auckland"})

    trend = api.get("/workflows/agent/grading").json()
    next_day = str(evening.date() + timedelta(days=1))
    assert (trend["timezone"], [p["date"] for p in trend["points"]]) == (
        "Pacific/Auckland",
        [next_day],
    )
    assert [each["id"] for each in api.get(f"/runs?day={next_day}").json()] == [run["id"]]


def test_a_huge_response_is_whole_in_the_detail_and_marked_as_cut_in_the_list(api):
    run = record(api, response="x" * 5_000_000)

    [listed] = api.get("/runs").json()
    assert (len(listed["response"]), listed["responseTruncated"]) == (20_000, True)
    assert len(api.get(f"/runs/{run['id']}").json()["response"]) == 5_000_000


def test_a_nul_in_what_an_agent_reports_is_kept_as_a_visible_mark(api):
    run = record(api, response="a\x00b")
    assert run["response"] == "a\ufffdb"
    assert grade(api, run, 5, reason="c\x00d").status_code == 200


@pytest.mark.parametrize(
    "bad", [{"status": "Running"}, {"createdAt": "2999-01-01T00:00:00Z"}, {"workflowCode": " "}]
)
def test_a_recorded_run_names_its_bad_field(api, bad):
    answer = api.post("/runs", {"workflowCode": "agent"} | bad)
    assert (answer.status_code, answer.json()["error"].split(":")[0]) == (400, *bad)
