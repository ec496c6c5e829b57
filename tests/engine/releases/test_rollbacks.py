"""Undoing what a brain has learned: on purpose by rolling back, and never by a stale deploy."""

import pytest

from accounts.actor import Actor
from core.errors import Conflict, Forbidden, NotFound
from engine.releases.deploying import deploy_brain
from engine.releases.rollbacks import restore_version, roll_back_release
from tests.support.agents import Agent
from tests.support.brain_files import CHAT, SKILL, SMALL, TOOL, edited
from workflows.models import BrainFile, FileVersion, Release, WorkflowChange
from workflows.queries.files import change_in, changes_in, history_of
from workflows.queries.pulls import export_brain
from workflows.queries.releases import live_definition


@pytest.fixture
def agent(deploy, brain):
    deploy(SMALL)
    return Agent(brain)


@pytest.fixture
def manager(member, brain):
    return Actor.of_member(member("MANAGER"), brain)


def release(number):
    return Release.objects.get(number=number)


def test_a_rollback_brings_back_the_old_text_as_a_new_version(agent, brain, manager):
    agent.edit(SKILL, "warm", "rude")
    agent.edit(CHAT, "the customer", "everyone")
    rollback = roll_back_release(actor=manager, release=release(2))
    texts = live_definition(brain).texts
    assert texts[SKILL] == SMALL[SKILL]
    assert "everyone" in texts[CHAT]
    history = history_of(BrainFile.objects.get(path=SKILL))
    assert [(v.number, v.release.cause) for v in history] == [
        (3, "rollback"),
        (2, "edit"),
        (1, "deploy"),
    ]
    assert "-Be rude. Be brief.\n+Be warm. Be brief." in change_in(history[0]).diff
    assert (rollback.undoes, rollback.author) == (release(2), manager.name)
    assert WorkflowChange.objects.filter(release=rollback).exists()
    with pytest.raises(Conflict, match="already been undone"):
        roll_back_release(actor=manager, release=release(2))


def test_a_rollback_does_not_discard_a_later_edit_to_the_same_file(agent, brain, manager):
    agent.edit(SKILL, "warm", "rude")
    agent.edit(SKILL, "brief", "thorough")
    with pytest.raises(Conflict, match="has changed again since"):
        roll_back_release(actor=manager, release=release(2))
    restore_version(actor=manager, version=FileVersion.objects.get(file__path=SKILL, number=1))
    assert live_definition(brain).texts == SMALL


def test_a_new_skill_is_rolled_back_alone_and_its_code_is_not_used_again(agent, brain, manager):
    agent.create_skill("First")
    agent.create_skill("Second")
    roll_back_release(actor=manager, release=release(2))
    assert set(live_definition(brain).skills) == {"HLP101", "HLP202"}
    roll_back_release(actor=manager, release=release(3))
    assert [change.version.is_removal for change in changes_in(release(5))] == [True, False]
    assert "HLP203" in agent.create_skill("Third")


def test_the_first_release_cannot_be_rolled_back(agent, manager):
    with pytest.raises(Conflict, match="first release"):
        roll_back_release(actor=manager, release=release(1))


def test_rolling_back_needs_a_manager_of_that_organisation(agent, member, other_brain):
    agent.edit(SKILL, "warm", "rude")
    with pytest.raises(Forbidden):
        roll_back_release(actor=Actor.of_member(member("MEMBER")), release=release(2))
    outsider = Actor.of_member(member("OWNER", of=other_brain.organisation))
    with pytest.raises(NotFound):
        roll_back_release(actor=outsider, release=release(2))


def test_undoing_a_deployed_safeguard_needs_an_admin(deploy, brain, manager, owner):
    deploy(edited(TOOL, "true", "false"))
    deploy(SMALL)
    with pytest.raises(Forbidden, match="needs an admin"):
        roll_back_release(actor=manager, release=release(2))
    roll_back_release(actor=Actor.of_member(owner), release=release(2))
    assert not live_definition(brain).tools["refund"].requires_approval


def test_a_stale_deploy_names_every_learned_file_and_needs_force(agent, deploy, brain):
    agent.edit(SKILL, "warm", "kind")
    agent.call("add_blueprint_entry", category="Lessons", title="Gifts", content="Final.")
    with pytest.raises(Conflict) as refusal:
        deploy(edited(CHAT, "the customer", "everyone"))
    for named in (SKILL, "blueprints/shop/gifts.md", "--force"):
        assert named in str(refusal.value)
    assert CHAT not in str(refusal.value)

    actor = Actor.system(brain)
    report = deploy_brain(actor=actor, slug=brain.slug, files=SMALL, variables={}, force=True)
    assert report.overwritten == ["blueprints/shop/gifts.md", SKILL]
    assert live_definition(brain).texts == SMALL
    assert deploy(edited(SKILL, "warm", "calm")).changed == [SKILL]


def test_a_pulled_folder_may_edit_and_delete_what_was_learned(agent, deploy, manager):
    agent.edit(SKILL, "warm", "kind")
    agent.call("add_blueprint_entry", category="Lessons", title="Gifts", content="Final.")
    pulled = export_brain(actor=manager)
    assert deploy(pulled).release == 3
    del pulled["blueprints/shop/gifts.md"]
    assert deploy(edited(SKILL, "kind", "kinder", pulled)).retired == ["blueprints/shop/gifts.md"]
    assert deploy(edited(SKILL, "kind", "kindest", pulled)).changed == [SKILL]
    with pytest.raises(Conflict, match=SKILL):
        deploy(SMALL)


def test_a_pulled_folder_goes_stale_when_the_brain_learns_again(agent, deploy, manager):
    pulled = export_brain(actor=manager)
    agent.create_skill("Returns")
    with pytest.raises(Conflict, match="HLP201-returns"):
        deploy(pulled)


def test_a_deploy_does_not_quietly_undo_a_rollback(deploy, manager):
    deploy(SMALL)
    worse = edited(SKILL, "warm", "rude")
    deploy(worse)
    roll_back_release(actor=manager, release=release(2))
    with pytest.raises(Conflict, match=f"{SKILL}: rollback by {manager.name}"):
        deploy(worse)


def test_an_edit_that_was_rolled_back_leaves_nothing_to_protect(agent, deploy, manager):
    agent.edit(SKILL, "warm", "rude")
    roll_back_release(actor=manager, release=release(2))
    assert deploy(edited(SKILL, "warm", "calm")).changed == [SKILL]


def test_a_damaged_lock_vouches_for_nothing(agent, deploy):
    agent.edit(SKILL, "warm", "kind")
    with pytest.raises(Conflict):
        deploy(SMALL | {"signalbox.lock": "<<<<<<< HEAD"})
