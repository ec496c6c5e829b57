from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from tests.support.runs import OPENAI, start
from tests.support.tenants import workflow
from tests.support.work import due, perform, sweep
from worker.health import gauges
from workflows.models import Execution, Run

GRADES_42 = {
    "type": "TRIGGERED",
    "trigger": "workflowrun:complete",
    "input_tools": [
        {
            "variable": "graded",
            "tool": "set_run_grading",
            "parameters": {"run_reference": "{{run.reference}}", "grading": "42"},
        }
    ],
}


def test_an_automatic_eval_grades_each_completed_run_and_is_not_itself_evaluated(api, deploy, work):
    deploy(workflow("WF") | workflow("EVAL", **GRADES_42, trigger_mode="automatic"))
    start(api)
    api.post("/runs", {"workflowCode": "outside"})
    api.post("/runs", {"workflowCode": "broken", "status": "Failed"})
    work()

    grades = sorted((run["workflowCode"], run["grading"] or 0) for run in api.get("/runs").json())
    assert grades == [("EVAL", 0), ("EVAL", 0), ("WF", 42), ("broken", 0), ("outside", 42)]


@pytest.mark.parametrize("mode", [{}, {"trigger_mode": "manual"}])
def test_any_other_eval_waits_to_be_asked(api, deploy, work, mode):
    deploy(workflow("WF") | workflow("EVAL", **GRADES_42, **mode))
    run = start(api)
    assert api.post(f"/runs/{run.id}/eval", {}).status_code == 409
    work()
    assert Run.objects.get().grading is None

    evaluation = api.post(f"/runs/{run.id}/eval", {}).json()
    work()
    assert Run.objects.get(id=run.id).grading == 42
    assert api.post(f"/runs/{evaluation['id']}/eval", {}).status_code == 409


@pytest.fixture
def judge(deploy, model):
    def deploy_judge(limit):
        automatic = {"trigger": "workflowrun:complete", "trigger_mode": "automatic"}
        deploy(
            workflow("EVAL", model=OPENAI, max_runs_per_hour=limit, **automatic), model.variables
        )
        model.script(lambda request: "Fine.")

    return deploy_judge


def record(api, count):
    return [api.post("/runs", {"workflowCode": "outside"}).json()["id"] for _ in range(count)]


def test_past_an_hours_worth_evals_are_sampled_from_the_whole_flood_and_the_rest_counted(
    api, judge, work, client, owner
):
    judge(20)
    record(api, 20)
    work()
    flood = record(api, 200)
    work()

    waiting = Run.objects.filter(origin="eval", status="Queued").select_related("subject")
    places = [flood.index(str(run.subject_id)) for run in waiting]
    assert len(set(places)) == 20
    # Keeping the first or the last fails this. An even sample does about once in 10^10 tries.
    assert min(places) < 135
    assert max(places) >= 65
    assert all(run.input == f"Evaluate run {run.subject.reference}." for run in waiting)
    assert {each.name: each.value for each in gauges()}["evals_skipped"] == 180
    client.force_login(owner.user)
    page = client.get(reverse("console:workflow", args=["EVAL"]), follow=True)
    assert "180 runs in the last week" in page.text


@pytest.mark.parametrize("room_comes_by", ["time", "a higher limit"])
def test_an_eval_that_is_asked_for_goes_before_those_that_wait(api, judge, work, room_comes_by):
    judge(2)
    subject, *_ = record(api, 6)
    work()
    asked = api.post(f"/runs/{subject}/eval", {}).json()["id"]
    work()
    assert Run.objects.filter(status="Queued").count() == 3

    if room_comes_by == "time":
        hour = timedelta(hours=1)
        Execution.objects.update(admitted_at=F("admitted_at") - hour, ready_at=F("ready_at") - hour)
    else:
        judge(3)
        sweep("bring turns forward")
    for piece in due("advance eval run"):  # even if these are looked at first
        perform(piece)
    work()

    assert Run.objects.get(id=asked).status == "Completed"
    assert Run.objects.filter(status="Queued").count() == (1 if room_comes_by == "time" else 2)
