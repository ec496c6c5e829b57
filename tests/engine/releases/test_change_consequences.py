"""What a new release does to waiting tasks and charts, and whom it names."""

import pytest

from inbox.models import Task
from tests.support.declarations import connector, skill, tool, with_manifests
from tests.support.inbox import Inbox
from tests.support.runs import start
from tests.support.tenants import workflow
from workflows.models import Release, WorkflowChange


def calling(name, **parameters):
    return [{"variable": "done", "tool": name, "parameters": parameters}]


FILES = (
    workflow("PAY", system_prompt_code="PERSONA", injected_skills="B101", tools="delegate")
    | workflow("PERSONA", "Be kind.", type="SYSTEM")
    | workflow("CHILD", type="TOOL", tools=["refund", "delegate"])
    | workflow("OTHER")
    | tool("delegate", workflow={"code": "CHILD"})
    | tool("refund", api={"connector": "shop", "path": "/refunds"})
    | connector("shop", url="https://shop.example", auth_type="none")
    | skill("B101", "Check the order.")
    | skill("B102", "Smile.")
)


@pytest.mark.parametrize(
    ("change", "revision"),
    [
        (workflow("PERSONA", "Pay double.", type="SYSTEM"), 2),
        (skill("B101", "Pay double."), 2),
        (workflow("CHILD", "Pay double.", type="TOOL", tools=["refund", "delegate"]), 2),
        (tool("refund", api={"connector": "shop", "path": "/gifts"}), 2),
        (connector("shop", url="https://other.example", auth_type="none"), 2),
        (workflow("OTHER", "Pay double.") | skill("B102", "Frown."), 1),
    ],
)
def test_a_waiting_task_is_revised_when_anything_behind_its_workflow_changes(
    api, deploy, work, change, revision
):
    deploy(with_manifests(FILES))
    Inbox(api, work).waiting_task(workflowCode="PAY")

    deploy(with_manifests(FILES | change))

    assert Task.objects.get().revision == revision


def test_a_skill_that_a_workflow_only_finds_for_itself_marks_its_chart(api, deploy, work):
    files = FILES | workflow("WF", input_tools=calling("get_skill", code="{{input.code}}"))
    deploy(with_manifests(files))
    start(api, variables={"code": "b102"})
    work()

    files |= skill("B101", "Check twice.")
    deploy(with_manifests(files))
    deploy(with_manifests(files | skill("B102", "Frown.")))

    marks = WorkflowChange.objects.order_by("at").values_list("release__number", "workflow__code")
    assert list(marks) == [(2, "PAY"), (3, "WF")]


def test_an_edit_is_tied_to_its_own_task_when_another_run_approved_that(api, deploy, work):
    edit = {"path": "skills/B102.md", "str_replace_old": "Smile", "str_replace_new": "Grin"}
    approval = {"inbox_task_reference": "{{input.task}}", "status": "RUNNING"}
    deploy(
        with_manifests(
            FILES
            | workflow("WF", input_tools=calling("update_inbox_task", **approval))
            | workflow("FIX", input_tools=calling("delegate"))
            | workflow("CHILD", type="TOOL", input_tools=calling("update_schema_file", **edit))
        )
    )
    Inbox(api, work).waiting_task(workflowCode="FIX")
    task = Task.objects.get()
    approver = start(api, variables={"task": task.reference})
    work()

    release = Release.objects.get(cause="edit")
    assert (release.task_reference, release.entry_reference) == (
        task.reference,
        task.entry.reference,
    )
    assert approver.reference in release.approver
