"""A tool's `approver-role` is the lowest role that may decide its calls."""

import pytest

from accounts.actor import Actor
from accounts.models import Role
from approvals.models import ApprovalRequest
from brains.support import unsupported_features
from brains.tools import ROLES
from core.errors import Forbidden
from engine.decisions import approve, assign, reject
from engine.releases.publishing import checked
from tests.support.agents import Agent
from tests.support.declarations import tool, with_manifests
from tests.support.inbox import Inbox
from tests.support.scripted_model import call, say

API = {"path": "https://shop.example/refunds"}


def test_brains_know_the_roles_that_members_have():
    assert list(ROLES) == Role.values


@pytest.mark.parametrize(
    ("keys", "too_low", "enough"),
    [
        ({"audit": {"approver-role": "admin"}}, "MANAGER", "ADMIN"),
        ({"approver_role": " Owner"}, "ADMIN", "OWNER"),
        ({"audit": {"approver-role": "finance"}}, "ADMIN", "OWNER"),
        ({"audit": {"approver-role": ["admin", "finance"]}}, "ADMIN", "OWNER"),
    ],
)
def test_only_that_role_decides_and_an_unknown_one_means_owners(
    agent, run, model, service, member, work, keys, too_low, enough
):
    agent(tool("refund", api={"path": service.url}, requires_approval=True, **keys), tools="refund")
    model.script(call("refund"), say("Done."))
    run()
    source_id, junior = ApprovalRequest.objects.get().source_id, Actor.of_member(member(too_low))

    for decide in (approve, reject):
        with pytest.raises(Forbidden, match=f"needs the {enough} role"):
            decide(actor=junior, source_id=source_id)
    approve(actor=Actor.of_member(member(enough)), source_id=source_id)
    work()

    assert len(service.requests) == 1


def test_a_proposal_to_change_the_tool_needs_that_role_too(agent, brain, member):
    agent(tool("refund", api=API, requires_approval=True, approver_role="owner"))
    Agent(brain, "WF").edit("tools/refund.yml", "approver-role: owner\n", "")
    proposal = ApprovalRequest.objects.get()

    with pytest.raises(Forbidden, match="needs the OWNER role"):
        approve(actor=Actor.of_member(member("ADMIN")), source_id=proposal.source_id)


@pytest.mark.parametrize(("role", "is_asked"), [("member", True), ("admin", False)])
def test_the_tasks_assignee_is_asked_only_if_they_have_the_role(
    agent, api, work, model, service, member, owner, role, is_asked
):
    refund = tool("refund", api={"path": service.url}, requires_approval=True, approver_role=role)
    agent(refund, tools="refund")
    model.script(call("refund"))
    Inbox(api, work).waiting_task(workflowCode="WF")
    task, assignee = ApprovalRequest.objects.get(), member("MEMBER")
    assign(actor=Actor.of_member(owner), source_id=task.source_id, email=assignee.email)
    approve(actor=Actor.of_member(assignee), source_id=task.source_id)
    work()

    assert (ApprovalRequest.objects.get(tool="refund").assignee == assignee) == is_asked


@pytest.mark.parametrize(
    ("keys", "warnings"),
    [
        ({"requires_approval": True, "approver_role": "manager"}, []),
        (
            {"audit": {"requires-approval": True, "approver-role": "finance"}},
            ["'finance' is not a role, so only an owner may decide a call."],
        ),
        (
            {"approver_role": "admin"},
            ["'approver-role' has no effect, because the tool waits for nobody."],
        ),
    ],
)
def test_a_deploy_warns_only_of_a_role_that_will_not_do_what_it_says(keys, warnings):
    loaded = checked(with_manifests(tool("refund", api=API, **keys)))
    assert [warning.message for warning in loaded.warnings] == warnings
    assert unsupported_features(loaded.definition, ()) == {}
