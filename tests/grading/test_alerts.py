import pytest

from feed.models import Item
from grading.queries import daily_grades
from tests.support.graded import around, days_ago, graded_runs
from tests.support.tenants import workflow
from tests.support.work import sweep
from workflows.models import Workflow
from workflows.queries.releases import live_definition

GOOD, BAD = around(80, 70), around(50, 30, seed=2)


def test_a_drop_raises_one_item_whose_roll_back_restores_the_old_text(
    brain, deploy, work, api_as, member
):
    deploy(workflow("WF", "Be warm."))
    graded_runs(brain, "WF", GOOD, start=days_ago(1))
    work()
    assert not Item.objects.exists()
    deploy(workflow("WF", "Be curt.", version=2))

    for grade in BAD:
        graded_runs(brain, "WF", [grade], start=days_ago(0))
        work()

    manager = api_as(member("MANAGER"))
    (item,) = manager.get("/api/v1/inbox").json()["rows"]
    assert (item["kind"], item["attention_class"]) == ("message", "review")
    assert "release 2" in manager.get(f"/api/v1/inbox/{item['id']}").json()["body_md"]
    act = f"/api/v1/inbox/{item['id']}/act"
    assert api_as(member("VIEWER")).post(act, {"action": "roll_back"}).status_code == 403
    assert manager.post(act, {"action": "roll_back"}).json()["receipt"]["undoes"] == 2
    assert live_definition(brain).workflows["WF"].body.strip() == "Be warm."


def test_an_outside_version_is_named_but_has_no_roll_back(api, brain, work):
    graded_runs(brain, "agent", GOOD, start=days_ago(2))
    api.post("/runs", {"workflowCode": "agent", "version": "2.0"})
    graded_runs(brain, "agent", BAD, start=days_ago(0))

    work()

    item = Item.objects.get()
    assert ("version 2.0" in item.body, item.actions) == (True, [])


def test_a_change_long_before_the_drop_is_not_blamed(api, brain, work):
    graded_runs(brain, "agent", GOOD[:5], start=days_ago(4))
    at = days_ago(3).isoformat()
    api.post("/runs", {"workflowCode": "agent", "version": "2.0", "createdAt": at})
    graded_runs(brain, "agent", GOOD + BAD, start=days_ago(2))

    work()

    assert "No change was recorded" in Item.objects.get().body


def test_grades_count_in_the_order_of_their_runs_not_of_their_arrival(brain, work):
    graded_runs(brain, "improved", GOOD, start=days_ago(1))
    graded_runs(brain, "dropped", BAD, start=days_ago(1))
    work()

    graded_runs(brain, "improved", BAD, start=days_ago(9))
    graded_runs(brain, "dropped", GOOD, start=days_ago(9))
    work()

    assert Item.objects.get().payload["workflow_code"] == "dropped"


def test_an_imported_dip_that_is_long_over_raises_nothing(brain, work):
    graded_runs(brain, "agent", GOOD + BAD + GOOD, start=days_ago(9))

    work()

    assert not Item.objects.exists()


def test_regrading_one_run_counts_once_and_regrading_several_can_be_a_drop(api, brain, work):
    runs = graded_runs(brain, "agent", GOOD, start=days_ago(1))
    for _ in range(8):
        api.put(f"/runs/{runs[-1].id}/grading", {"grading": 0})
        work()
    assert not Item.objects.exists()

    for run in runs[-8:]:
        api.put(f"/runs/{run.id}/grading", {"grading": 0})
        work()

    assert Item.objects.get().payload["type"] == "regression"


def test_a_second_drop_from_the_new_level_is_a_second_item(brain, work):
    for days, grades in ((3, GOOD), (2, around(50, 70)), (1, around(15, 30))):
        graded_runs(brain, "agent", grades, start=days_ago(days))
        work()

    assert Item.objects.count() == 2


def test_a_drop_is_found_at_the_end_of_a_history_too_long_to_replay(brain, work, monkeypatch):
    monkeypatch.setattr("grading.regressions.REPLAYED_GRADES", 120)
    graded_runs(brain, "agent", GOOD * 3 + BAD, start=days_ago(1))

    work()

    assert Item.objects.get().payload["before"] == pytest.approx(80, abs=3)


def test_three_grades_in_a_hundred_runs_raise_one_item_that_closes_when_grading_resumes(brain):
    graded_runs(brain, "agent", [70] * 3 + [None] * 97, start=days_ago(2))

    for _ in range(2):
        sweep("watch for stalled grading")

    item = Item.objects.get()
    assert (item.attention_class, item.is_open) == ("review", True)
    assert "3 of its last 100" in item.body
    trend = daily_grades(Workflow.objects.get())
    assert (trend.graded, trend.runs) == (3, 100)

    graded_runs(brain, "agent", GOOD, start=days_ago(1))
    sweep("watch for stalled grading")
    assert not Item.objects.get().is_open


@pytest.mark.parametrize(
    ("judge", "grades", "days", "is_stalled"),
    [
        pytest.param({}, [None] * 30, 1, True, id="a judge that never ran"),
        pytest.param({"sample_rate": 0.1}, ([70] + [None] * 9) * 30, 1, False, id="sampling"),
        pytest.param({}, [None] * 30, 0, False, id="runs that have only just ended"),
        pytest.param({}, [None] * 30, 5, False, id="runs from before the judge"),
        pytest.param({"grades": ["other"]}, [None] * 30, 1, False, id="no judge"),
    ],
)
def test_only_grades_that_were_due_count_as_missing(brain, deploy, judge, grades, days, is_stalled):
    automatic = {"trigger": "workflowrun:complete", "trigger_mode": "automatic"}
    deploy(workflow("JUDGE", **automatic, **judge), learning_mode="high")
    Workflow.objects.update(created_at=days_ago(3))
    graded_runs(brain, "agent", grades, start=days_ago(days))

    sweep("watch for stalled grading")

    assert Item.objects.exists() == is_stalled


def test_a_judge_that_skips_runs_at_its_hourly_limit_has_not_stalled(api, brain, deploy):
    automatic = {"trigger": "workflowrun:complete", "trigger_mode": "automatic"}
    deploy(workflow("JUDGE", **automatic), learning_mode="high")
    Workflow.objects.update(created_at=days_ago(3))
    api.post("/runs", {"workflowCode": "other"})
    Workflow.objects.get(code="JUDGE").skipped.create(hour=days_ago(1), count=9)
    graded_runs(brain, "agent", ([70] + [None] * 9) * 30, start=days_ago(1))

    sweep("watch for stalled grading")

    assert not Item.objects.exists()


def test_a_drop_that_only_undoes_an_improvement_is_caught_and_measured_from_it(api, brain, work):
    graded_runs(brain, "agent", around(60, 400) + around(80, 60, seed=3), start=days_ago(2))
    work()
    assert not Item.objects.exists()

    api.post("/runs", {"workflowCode": "agent", "version": "3"})
    graded_runs(brain, "agent", around(60, 25, seed=4), start=days_ago(0))
    work()

    alert = Item.objects.get().payload
    assert (alert["version"], alert["before"]) == ("3", pytest.approx(80, abs=4))
