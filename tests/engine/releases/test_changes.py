from functools import partial

import pytest

from accounts.actor import Actor
from approvals.models import ApprovalRequest
from core.errors import Conflict, Forbidden, SignalboxError
from engine.decisions import approve, reject
from tests.support.agents import Agent
from tests.support.brain_files import BOOK, CHAT, ENTRY, SKILL, SMALL, TOOL, edited
from tests.support.racing import at_once
from workflows.actors import actor_of
from workflows.models import Release, Workflow, WorkflowChange
from workflows.queries.releases import definition_of, live_definition

NEW_WORKFLOW = "---\nname: New\ncode: WF-NEW\nmodel: none\n---\nGo.\n"
NEW_TOOL = "name: peek\ndescription: Reads.\nsystem:\n  tool: list_users\n"
NEW_SKILL = "---\nname: New\ncode: HLP205\n{}---\nGo.\n"


@pytest.fixture
def agent(deploy, brain):
    deploy(SMALL)
    return Agent(brain)


@pytest.fixture
def manager(member, brain):
    return Actor.of_member(member("MANAGER"), brain)


def proposal():
    return ApprovalRequest.objects.latest("id")


def test_an_edit_to_prose_is_live_at_once_as_the_next_version(agent, brain):
    assert agent.edit(SKILL, "Be warm.", "Be warm, {{always}}.").startswith("Applied")
    skill = live_definition(brain).skills["HLP101"]
    assert (skill.body, skill.version) == ("Be warm, {{always}}. Be brief.", 2)
    release = Release.objects.get(number=2)
    assert (release.cause, release.run, release.summary) == ("edit", agent.run, "Edit skill HLP101")
    assert WorkflowChange.objects.get(release=release).workflow.code == "WF-CHAT"


def test_a_run_sees_its_own_edits_but_keeps_the_workflow_it_started_with(agent):
    agent.edit(CHAT, "the customer", "everyone")
    assert "Help everyone." in agent.call("get_schema_file", path=CHAT)
    assert definition_of(agent.run.release_id).workflows["WF-CHAT"].body == "Help the customer."


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (CHAT, "name: Chat", "name: Talk\ndescription: Talks."),
        (CHAT, "Help the customer.", "---\ntools: refund\n---\nHelp."),
        (CHAT, "model: none", "model: 'none'  # no key needed"),
        (BOOK, "name: Help", "name: Helping"),
    ],
)
def test_names_descriptions_bodies_and_comments_are_prose(agent, path, old, new):
    assert agent.edit(path, old, new).startswith("Applied")


@pytest.mark.django_db(transaction=True)
def test_edits_that_race_are_all_kept(agent, brain):
    agents = [Agent(brain) for _ in range(4)]
    at_once([partial(each.create_skill, each.run.reference) for each in agents])
    assert set(live_definition(brain).skills) == {"HLP101", "HLP201", "HLP202", "HLP203", "HLP204"}


def test_an_agent_cannot_choose_the_version(agent):
    agent.edit(CHAT, "version: 3", "version: 99999")
    assert Workflow.objects.get(code="WF-CHAT").version == 4


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (CHAT, "  - get_skill", "  - get_skill\n  - update_inbox_task"),
        (CHAT, "name: Chat", "name: Chat\ntrigger: inbox:*"),
        (CHAT, "name: Chat", "name: Chat\u2028trigger: inbox:*"),
        (CHAT, "name: Chat", "name: Chat # note\x85approvers: 0"),
        (CHAT, "name: Chat", "name: Chat\n<<: {max-runs-per-hour: 9999}"),
        (CHAT, "name: Chat", 'name: Chat\n"max\\x2druns-per-hour": 9999'),
        (CHAT, "name: Chat", "name: Chat\nsome-later-setting: true"),
        (CHAT, "max-turns: 5", "description: >\n  max-turns: 5"),
        (CHAT, "max-turns: 5", "---\nmax-turns: 5"),
        (CHAT, "code: WF-CHAT", "code: WF-OTHER"),
        (SKILL, "list_users", "list_users, send_message"),
        (ENTRY, "facts", "lessons"),
        (TOOL, "requires-approval: true\n", ""),
        (TOOL, "Gives money back", "Gives anything"),
        ("tools/shop/tools.yml", "Orders.", "More."),
        ("connectors/shop.yml", "shop.example", "other.example"),
        ("blueprints/shop/blueprint.yml", "name: Shop", "name: Shop\nscope: entity:x"),
        (BOOK, "prefix: HLP", "prefix: X"),
        (BOOK, "      - HLP101-tone.md\n  - name: Orders\n    skills: []",
               "  - name: Orders\n    skills: [HLP101-tone.md]"),
    ],
)  # fmt: skip
def test_any_other_edit_changes_nothing_until_a_person_approves(agent, brain, path, old, new):
    assert agent.edit(path, old, new).startswith("Proposed, not applied")
    assert live_definition(brain).texts == SMALL
    assert (proposal().type, proposal().status) == ("PROPOSAL", "PENDING")


def test_a_setting_cannot_be_changed_through_a_name_that_it_refers_to(deploy, brain):
    files = edited(CHAT, "name: Chat", "name: &n list_users")
    deploy(edited(CHAT, "  - get_skill", "  - *n", files))
    assert Agent(brain).edit(CHAT, "&n list_users", "&n refund").startswith("Proposed")


@pytest.mark.parametrize(
    ("path", "content", "outcome"),
    [
        ("workflows/new.md", NEW_WORKFLOW, "Proposed"),
        ("workflows/deep/new.md", NEW_WORKFLOW, "Proposed"),
        ("tools/shop/peek.yml", NEW_TOOL, "Proposed"),
        ("tools/fresh/peek.yml", NEW_TOOL, "Proposed"),
        ("skills/help/new.md", NEW_SKILL.format("tools: refund\n"), "Proposed"),
        ("skills/help/new.md", NEW_SKILL.format(""), "Applied"),
        ("blueprints/shop/new.md", "---\nname: New\ncategory: Facts\n---\nTrue.\n", "Applied"),
    ],
)
def test_a_new_file_joins_the_brain(agent, brain, manager, path, content, outcome):
    assert agent.create(path, content).startswith(outcome)
    if outcome == "Proposed":
        assert path not in live_definition(brain).files
        approve(actor=manager, source_id=proposal().source_id)
    assert live_definition(brain).texts[path] == content
    assert "# the café's own" in live_definition(brain).texts["brain-compose.yml"]


@pytest.mark.parametrize(
    "path",
    [
        "brain-compose.yml",
        "brain.yml",
        ".env",
        "signalbox.lock",
        "../new.md",
        "/workflows/new.md",
        "workflows/../../new.md",
        "workflows/.new.md",
        "workflows/CHAT.md",
        "workflows/chat.md/new.md",
        "workflows/a\0.md",
        "workflows/a\\b.md",
        "connectors/new.yml",
        "tools/fresh/tools.yml",
        "blueprints/shop/deeper/new.md",
        "skills/help/new.md",
    ],
)
def test_a_file_cannot_be_created_just_anywhere(agent, path):
    with pytest.raises(SignalboxError):
        agent.create(path, NEW_WORKFLOW)
    assert (Release.objects.count(), ApprovalRequest.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    ("path", "old", "new", "refusal"),
    [
        ("brain-compose.yml", "off", "high", "only by a deploy"),
        (CHAT, "get_skill", "no_such_tool", f"{CHAT}:9: There is no tool"),
        (CHAT, "name: Chat", "name: [", "not valid YAML"),
        (CHAT, "the customer", "\0", "not plain text"),
        (SKILL, "Be warm. Be brief.", "", "no body"),
        (SKILL, "Be ", "x", "more than once"),
        (SKILL, "", "x", "not found"),
        (SKILL, "warm", "warm", "nothing to change"),
    ],
)
def test_an_edit_that_a_deploy_would_refuse_is_refused(agent, path, old, new, refusal):
    with pytest.raises(SignalboxError, match=refusal):
        agent.edit(path, old, new)
    assert (Release.objects.count(), ApprovalRequest.objects.count()) == (1, 0)


def test_skills_get_the_next_code_in_their_category_and_no_settings_from_their_title(agent, brain):
    assert "HLP102" in agent.create_skill("Plain words", "replies")
    assert "HLP201" in agent.create_skill("Returns\ntools: refund\n---")
    assert "HLP202" in agent.create_skill("返品")
    skills = live_definition(brain).skills
    assert (skills["HLP201"].tools, skills["HLP201"].category) == ((), "Orders")
    assert skills["HLP202"].name == "返品"


def test_a_blueprint_entry_is_added_once_and_edited_only_in_its_body(agent, brain):
    entry = {"category": "lessons", "title": "Gifts: no", "content": "Gifts are final."}
    agent.call("add_blueprint_entry", **entry)
    with pytest.raises(Conflict, match="already an entry"):
        agent.call("add_blueprint_entry", **entry)
    agent.call("update_blueprint_entry", title="gifts: NO", old_str="Gifts", new_str="Cards")
    stored = live_definition(brain).blueprint_entries["blueprints/shop/gifts-no.md"]
    assert (stored.name, stored.body, stored.version) == ("Gifts: no", "Cards are final.", 2)


def test_review_changes_all_makes_prose_a_proposal_too(deploy, brain):
    deploy(edited("brain-compose.yml", "off", "off\nreview-changes: ALL"))
    agent = Agent(brain)
    assert agent.edit(SKILL, "warm", "cool").startswith("Proposed")
    assert agent.create_skill("Returns").startswith("Proposed")
    assert Release.objects.count() == 1


def test_a_proposal_shows_its_diff_and_records_its_approver(agent, brain, manager):
    agent.edit(CHAT, "max-turns: 5", "max-turns: 50")
    agent.edit(CHAT, "max-turns: 5", "max-turns: 50")
    waitpoint = ApprovalRequest.objects.get()
    assert "\n-max-turns: 5\n+max-turns: 50\n" in waitpoint.proposal["diff"]
    assert "'max-turns'" in waitpoint.body
    approve(actor=manager, source_id=waitpoint.source_id)
    assert live_definition(brain).workflows["WF-CHAT"].max_turns == 50
    release = Release.objects.get(number=2)
    assert (release.run, release.approver) == (agent.run, manager.name)


def test_a_rejected_proposal_changes_nothing_and_is_not_raised_again(agent, brain, manager):
    agent.edit(TOOL, "true", "false")
    reject(actor=manager, source_id=proposal().source_id)
    assert agent.edit(TOOL, "true", "false").startswith("Not applied")
    assert (live_definition(brain).texts, ApprovalRequest.objects.count()) == (SMALL, 1)


def test_no_run_can_approve_a_proposal(agent, brain):
    agent.edit(TOOL, "true", "false")
    with pytest.raises(Forbidden):
        approve(actor=actor_of(Agent(brain).run), source_id=proposal().source_id)


def test_a_proposal_whose_file_has_changed_since_is_refused(agent, brain, manager):
    agent.edit(CHAT, "max-turns: 5", "max-turns: 50")
    agent.edit(CHAT, "the customer", "everyone")
    with pytest.raises(Conflict, match="has changed since"):
        approve(actor=manager, source_id=proposal().source_id)
    assert proposal().status == "PENDING"
    assert live_definition(brain).workflows["WF-CHAT"].max_turns == 5


def test_two_proposed_workflows_can_both_be_approved_unless_they_clash(agent, brain, manager):
    agent.create("workflows/a.md", NEW_WORKFLOW)
    agent.create("workflows/b.md", NEW_WORKFLOW.replace("WF-NEW", "WF-B"))
    agent.create("workflows/c.md", NEW_WORKFLOW)
    first, second, clashing = ApprovalRequest.objects.order_by("id")
    approve(actor=manager, source_id=second.source_id)
    approve(actor=manager, source_id=first.source_id)
    with pytest.raises(Conflict, match="already has the code"):
        approve(actor=manager, source_id=clashing.source_id)
    assert {"WF-NEW", "WF-B"} < set(live_definition(brain).workflows)


def test_loosening_a_workflow_takes_as_many_people_as_running_it(deploy, brain, manager, owner):
    deploy(edited("workflows/sort.md", "model: none", "model: none\napprovers: 2"))
    Agent(brain).edit("workflows/sort.md", "approvers: 2\n", "")
    approve(actor=manager, source_id=proposal().source_id)
    assert live_definition(brain).workflows["WF-SORT"].approvers == 2
    approve(actor=Actor.of_member(owner), source_id=proposal().source_id)
    assert live_definition(brain).workflows["WF-SORT"].approvers == 0
    assert Release.objects.get(number=2).approver == f"{manager.name} and {owner.email}"
