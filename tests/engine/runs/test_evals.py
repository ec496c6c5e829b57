import pytest

from tests.support.runs import start
from tests.support.tenants import workflow
from workflows.models import Run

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
