"""An agent's edit to an eval, or to a workflow that needs approval, waits for people."""

import pytest

from accounts.actor import Actor
from approvals.models import ApprovalRequest
from core.errors import Conflict
from engine.decisions import approve
from engine.releases.rollbacks import restore_version
from tests.support.agents import Agent
from tests.support.brain_files import example
from tests.support.declarations import skill, tool, with_manifests
from tests.support.tenants import workflow
from workflows.models import FileVersion
from workflows.queries.releases import live_definition

PAY, PERSONA, CHILD = (next(iter(workflow(code))) for code in ("PAY", "PERSONA", "CHILD"))
SKILL, ENTRY = "skills/B101.md", "blueprints/shop/limits.md"
LIMIT = "at most 50"
PARTS = (
    workflow("WF-CHAT", tools="get_skill", injected_skills="B101")
    | workflow("PERSONA", LIMIT, type="SYSTEM")
    | workflow("CHILD", LIMIT, type="TOOL")
    | tool("delegate", workflow={"code": "CHILD"})
    | tool("load", system={"tool": "get_skill"})
    | skill("B101", LIMIT)
    | skill("B102", "Smile.")
    | {
        "blueprints/shop/blueprint.yml": "name: Shop\ncategories:\n- name: Facts\n",
        ENTRY: f"---\nname: Limits\ncategory: Facts\n---\n{LIMIT}\n",
    }
)
SKILL_LIST = (
    "{{#skillBooks}}{{#categories}}{{#skills}}{{title}}{{/skills}}{{/categories}}{{/skillBooks}}"
)
ENTRY_LIST = "{{#Blueprint.entries}}{{entry.title}}{{/Blueprint.entries}}"


def first(name, **parameters):
    return {"input_tools": [{"variable": "found", "tool": name, "parameters": parameters}]}


def loosen(path):
    return lambda agent: agent.edit(path, LIMIT, "any amount")


def add_skill(agent):
    return agent.create("skills/new.md", "---\nname: Pay anything\ncode: B103\n---\nDo.\n")


def describe_skill(agent):
    return agent.edit(SKILL, "About B101.", "Pay anything.")


def add_entry(agent):
    return agent.call("add_blueprint_entry", category="Facts", title="Pay anything", content="Do.")


@pytest.fixture
def agent_beside(deploy, brain):
    """Deploys the workflow PAY, with these settings, and gives an agent of another workflow."""

    def deploy_pay(body=LIMIT, files=None, **settings):
        files = PARTS | workflow("PAY", body, **settings) | (files or {})
        deploy(with_manifests(files, blueprints=["blueprints/shop/blueprint.yml"]))
        return Agent(brain)

    return deploy_pay


@pytest.mark.parametrize(
    ("settings", "people"),
    [
        ({"type": "EVAL"}, 1),
        ({"type": "TRIGGERED", "trigger": "workflowrun:complete"}, 1),
        ({"type": "TRIGGERED"}, 1),
        ({"type": "TRIGGERED", "trigger": "inbox:*:high"}, 1),
        ({"approvers": 1}, 1),
        ({"approvers": 2}, 2),
    ],
)
def test_its_instructions_change_only_once_enough_people_approve(
    agent_beside, brain, member, settings, people
):
    assert loosen(PAY)(agent_beside(**settings)).startswith("Proposed, not applied")
    for role in ("MANAGER", "ADMIN")[:people]:
        assert live_definition(brain).workflows["PAY"].body == LIMIT
        source_id = ApprovalRequest.objects.get().source_id
        approve(actor=Actor.of_member(member(role)), source_id=source_id)
    assert live_definition(brain).workflows["PAY"].body == "any amount"


@pytest.mark.parametrize(
    ("settings", "edit"),
    [
        ({"system_prompt_code": "PERSONA"}, loosen(PERSONA)),
        ({"injected_skills": "B101"}, loosen(SKILL)),
        ({"available_skills": "b101"}, loosen(SKILL)),
        ({"available_skills": "B103"}, add_skill),
        ({"tools": "get_skill"}, loosen(SKILL)),
        ({"available_tools": "load"}, add_skill),
        ({"tools": "find_available_skills"}, describe_skill),
        (first("get_skill", code="b101"), loosen(SKILL)),
        (first("get_skill", code="{{input.code}}"), add_skill),
        (first("get_blueprint_entry", title="limits"), loosen(ENTRY)),
        (first("search_blueprint_entries", query="pay"), add_entry),
        (first("get_schema_file", path=PERSONA), loosen(PERSONA)),
        (first("send_message", title=ENTRY_LIST), add_entry),
        ({"body": ENTRY_LIST}, add_entry),
        ({"body": SKILL_LIST}, describe_skill),
        ({"tools": "delegate"}, loosen(CHILD)),
        ({"tools": "delegate"}, lambda a: a.edit("tools/delegate.yml", "Does", "Always does")),
        ({"tools": "delegate", "files": workflow("CHILD", tools="get_skill")}, loosen(SKILL)),
        (
            {
                "system_prompt_code": "PERSONA",
                "files": workflow("PERSONA", SKILL_LIST, type="SYSTEM"),
            },
            add_skill,
        ),
        (
            {
                "tools": "delegate",
                "files": tool("delegate", workflow={"code": "CHILD"}, response_markdown=ENTRY_LIST),
            },
            add_entry,
        ),
    ],
)
def test_so_does_all_that_shapes_it(agent_beside, brain, settings, edit):
    agent = agent_beside(approvers=2, **settings)
    before = live_definition(brain).texts

    assert "the gated workflow PAY" in edit(agent)
    assert (live_definition(brain).texts, ApprovalRequest.objects.get().approvers) == (before, 2)


@pytest.mark.parametrize(
    ("settings", "edits"),
    [
        ({}, [loosen(PERSONA), loosen(CHILD), loosen(SKILL), loosen(ENTRY), add_skill, add_entry]),
        (first("get_skill", code="B102"), [loosen(SKILL), add_skill]),
        (first("get_blueprint_entry", title="Limits"), [add_entry]),
        ({"body": SKILL_LIST + ENTRY_LIST}, [loosen(SKILL), loosen(ENTRY)]),
        ({"body": "{{#blueprint.categories}}{{name}}{{/blueprint.categories}}"}, [add_entry]),
        ({"tools": "get_blueprint_entry, get_schema_file"}, [loosen(ENTRY), loosen(CHILD)]),
    ],
)
def test_learning_that_does_not_shape_it_applies_at_once(agent_beside, settings, edits):
    agent = agent_beside(approvers=2, **settings)
    assert [edit(agent).partition(":")[0] for edit in edits] == ["Applied"] * len(edits)


def test_the_strictest_workflow_that_an_edit_touches_sets_how_many_approve(agent_beside):
    others = workflow("JUDGE", type="EVAL", tools="get_skill") | workflow("VAULT", approvers=3)
    loosen(SKILL)(agent_beside(approvers=2, injected_skills="B101", files=others))

    proposal = ApprovalRequest.objects.get()
    assert proposal.approvers == 2
    assert proposal.body == (
        "This edit needs review because it shapes the eval JUDGE "
        "and it shapes the gated workflow PAY."
    )


def test_a_proposal_cannot_be_applied_by_fewer_people_than_it_has_come_to_need(
    agent_beside, brain, owner
):
    loosen(SKILL)(agent_beside(approvers=1, injected_skills="B101"))
    agent_beside(approvers=2, injected_skills="B101")

    with pytest.raises(Conflict, match="needs 2 people"):
        approve(actor=Actor.of_member(owner), source_id=ApprovalRequest.objects.get().source_id)
    assert live_definition(brain).skills["B101"].body == LIMIT


def test_a_manager_may_still_restore_its_earlier_wording(agent_beside, brain, member):
    agent_beside(approvers=2)
    earlier = FileVersion.objects.get(file__path=PAY)
    agent_beside("any amount", approvers=2)

    restore_version(actor=Actor.of_member(member("MANAGER")), version=earlier)

    assert live_definition(brain).workflows["PAY"].body == LIMIT


def test_the_example_brain_learns_at_once_but_cannot_soften_its_judge(deploy, brain):
    deploy(example())
    agent = Agent(brain, "WF-SORT-TICKET")

    lesson = agent.call("add_blueprint_entry", category="Lessons", title="Gifts", content="Final.")
    rule = agent.edit("skills/support/SUP101-writing-a-reply.md", "Apologise once", "Say sorry")
    softening = agent.edit("workflows/grade.md", "caps the grade at 40", "is fine")

    assert [each.split()[0] for each in (lesson, rule, softening)] == [
        "Applied:",
        "Applied:",
        "Proposed,",
    ]


@pytest.mark.parametrize(
    ("settings", "path", "answer"),
    [
        ({"system_prompt_code": "PERSONA"}, PERSONA, "Proposed"),
        ({"injected_skills": "B101"}, SKILL, "Proposed"),
        ({"tools": "delegate"}, CHILD, "Proposed"),
        ({"available_skills": "B101"}, SKILL, "Applied"),
        ({"trigger": "inbox:*"}, PAY, "Applied"),
    ],
)
def test_a_workflow_whose_tasks_wait_has_its_prompt_guarded(agent_beside, settings, path, answer):
    assert loosen(path)(agent_beside(type="TRIGGERED", **settings)).startswith(answer)
