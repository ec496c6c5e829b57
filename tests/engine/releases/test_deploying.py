import io

import pytest
from django.core.management import CommandError, call_command

from accounts.actor import Actor
from accounts.models import Brain, Event, EventText
from brains import Folder, InvalidBrain
from brains.support import why_unsupported
from core.errors import Forbidden, Invalid
from engine.releases.deploying import deploy_brain
from tests.support.brain_files import (
    CHAT,
    ENTRY,
    EXAMPLE,
    SKILL,
    SMALL,
    STARTER,
    TOOL,
    edited,
    needs_starter,
    write,
)
from tests.support.graded import days_ago, graded_runs
from workflows.models import FileVersion, Release, Workflow, WorkflowChange
from workflows.queries.releases import definition_of, live_definition


@pytest.fixture
def command(organisation):
    def run(folder, *options):
        out = io.StringIO()
        call_command("deploy", folder, "--org", "acme", "--brain", "new", *options, stdout=out)
        return out.getvalue()

    return run


def test_the_command_creates_the_brain_with_its_variables_encrypted(command, tmp_path):
    env = "TIMEZONE=pacific/auckland\nKEY=sk-secret\nBLANK=\nSIGNALBOX_TOKEN=mine\n"
    output = command(write(SMALL | {".env": env, "notes.md": "x"}, tmp_path))
    brain = Brain.objects.get(slug="new")
    assert (brain.name, brain.timezone) == ("Help desk", "Pacific/Auckland")
    assert brain.variables() == {"TIMEZONE": "pacific/auckland", "KEY": "sk-secret"}
    assert "notes.md: no manifest lists it" in output
    assert "11 added, 0 changed, 0 retired, 1 skipped" in output
    stored = [*Brain.objects.values(), *EventText.objects.values(), *FileVersion.objects.values()]
    assert "sk-secret" not in output + str(stored)


def test_a_dry_run_reports_and_stores_nothing(command, tmp_path):
    events = Event.objects.count()
    output = command(write(SMALL | {".env": "KEY=x"}, tmp_path), "--dry-run")
    assert "11 added" in output
    assert (Brain.objects.count(), Release.objects.count(), Event.objects.count()) == (0, 0, events)


def test_the_command_names_a_folder_that_is_not_a_brain(command, tmp_path):
    with pytest.raises(CommandError, match=r"brain-compose\.yml:1: There is no such file"):
        command(tmp_path)
    with pytest.raises(CommandError, match="is not a folder"):
        command(tmp_path / "absent")


def test_variables_last_until_they_are_unset(command, tmp_path):
    command(write(SMALL | {".env": "A=1\nB=2"}, tmp_path))
    command(write({".env": "C=3"}, tmp_path), "--unset", "A")
    assert Brain.objects.get(slug="new").variables() == {"B": "2", "C": "3"}


def test_an_unknown_zone_is_utc_with_a_warning(deploy, brain):
    deploy(SMALL, {"TIMEZONE": "Europe/London"})
    (warning,) = deploy(SMALL, {"TIMEZONE": "../Mars"}).warnings
    assert (brain.timezone, warning.path) == ("UTC", ".env")


def test_one_bad_file_or_variable_leaves_everything_as_it_was(deploy, brain):
    deploy(SMALL, {"KEY": "old"})
    better = edited(SKILL, "Be warm", "Be warmer")
    with pytest.raises(InvalidBrain):
        deploy(edited(CHAT, "max-turns: 5", "max-turns: 0", better), {"KEY": "new"})
    with pytest.raises(Invalid, match="variable's name"):
        deploy(better, {"KEY": "new", "a b": "x"})
    brain.refresh_from_db()
    assert (live_definition(brain).texts, brain.variables()) == (SMALL, {"KEY": "old"})


def test_deploying_the_same_files_again_makes_no_release(deploy):
    deploy(SMALL)
    report = deploy({path: text.replace("\n", "\r\n") for path, text in SMALL.items()})
    assert (report.release, report.changed, report.unchanged) == (1, [], len(SMALL))


def test_each_release_keeps_its_own_texts(deploy, brain):
    second = edited(SKILL, "Be warm", "Be cool")
    third = {path: text for path, text in second.items() if path != ENTRY}
    releases = [(deploy(files), brain.release_id, files) for files in (SMALL, second, third, SMALL)]
    definition_of.cache_clear()
    for _, release_id, files in releases:
        assert definition_of(release_id).texts == files
    reports = [(r.added, r.changed, r.retired) for r, _, _ in releases[1:]]
    assert reports == [([], [SKILL], []), ([], [], [ENTRY]), ([ENTRY], [SKILL], [])]


def test_a_retired_workflow_keeps_its_runs_and_can_return(deploy, brain):
    deploy(SMALL)
    sort = Workflow.objects.get(code="WF-SORT")
    graded_runs(brain, sort.code, [70], start=days_ago(1))
    deploy(edited("brain-compose.yml", "  - workflows/sort.md\n", ""))
    assert Workflow.objects.exclude(retired_at=None).get().runs.get().grading == 70
    deploy(SMALL)
    assert Workflow.objects.get(code="WF-SORT", retired_at=None) == sort


def test_a_deploy_leaves_an_outside_agents_workflow_alone(deploy, brain):
    Workflow.objects.create(brain=brain, code="outside", is_external=True)
    deploy(SMALL)
    assert Workflow.objects.get(code="outside").retired_at is None


@pytest.mark.parametrize(
    ("path", "old", "marked"),
    [
        (CHAT, "customer", {"WF-CHAT"}),
        (SKILL, "warm", {"WF-CHAT"}),
        ("workflows/persona.md", "kind", {"WF-CHAT", "WF-PERSONA"}),
        (ENTRY, "nine", set()),
    ],
)
def test_a_change_marks_the_workflows_whose_prompt_it_touches(deploy, path, old, marked):
    deploy(SMALL)
    deploy(edited(path, old, "other"))
    assert set(WorkflowChange.objects.values_list("workflow__code", flat=True)) == marked


def test_an_older_version_is_skipped_unless_forced(deploy, brain):
    deploy(SMALL)
    older = edited(CHAT, "version: 3", "version: 2.9", edited(SKILL, "warm", "cool"))
    report = deploy(older)
    assert report.skipped == {CHAT: "version 2 is older than the live 3"}
    assert report.changed == [SKILL]
    actor = Actor.system(brain)
    report = deploy_brain(actor=actor, slug=brain.slug, files=older, variables={}, force=True)
    assert report.changed == [CHAT]


def test_only_an_admin_may_deploy(member):
    def deploy_as(role):
        actor = Actor.of_member(member(role))
        return deploy_brain(actor=actor, slug="new", files=SMALL, variables={})

    with pytest.raises(Forbidden, match="ADMIN"):
        deploy_as("MANAGER")
    assert deploy_as("ADMIN").release == 1


@pytest.mark.parametrize(
    ("path", "old", "new", "feature"),
    [
        ("connectors/shop.yml", "none", "OAuth2", "OAuth connectors"),
        (TOOL, "type: decimal", "entity: account", "entities"),
        (TOOL, "api:\n  path: /refunds", "mcp:\n  tool: refund", "outbound MCP"),
    ],
)
def test_an_unsupported_feature_deploys_and_its_tool_says_why_it_cannot_run(
    deploy, brain, path, old, new, feature
):
    assert list(deploy(edited(path, old, new)).unsupported) == [feature]
    assert feature in why_unsupported(live_definition(brain), "refund")


def test_the_example_brain_deploys_cleanly(deploy):
    report = deploy(
        dict(Folder(EXAMPLE)), {"SHOP_API_URL": "https://a.example", "SHOP_API_KEY": "k"}
    )
    assert (report.warnings, report.skipped, report.unsupported) == ([], {}, {})
    assert list(report.runs_without_approval) == ["WF-GRADE"]


@needs_starter
def test_the_starter_brain_deploys_unchanged(deploy):
    report = deploy(dict(Folder(STARTER)))
    assert list(report.skipped) == ["workflows/brain-system.md"]
    assert list(report.unsupported) == ["compaction", "entities", "simulation", "units of work"]
    assert {"WF-RESEARCH", "WF-UPDATE-SKILL"} < set(report.runs_without_approval)
    (manual,) = [warning for warning in report.warnings if "trigger-mode" in warning.message]
    assert manual.path == "workflows/research.md"
