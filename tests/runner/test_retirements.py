"""Models that their providers have retired, or will."""

import re
import subprocess
import sys

import pytest

from engine.releases.model_choices import DEFAULT_MODEL
from runner.providers.retirements import retirement_of
from tests.support.brain_files import write
from tests.support.server import ROOT
from tests.support.tenants import workflow

RETIRED = "anthropic/claude-sonnet-4-5"
GONE = "was retired on 2026-11-30. Use anthropic/claude-sonnet-5-5."


def brain_with(files, **manifest):
    settings = "".join(f"{key.replace('_', '-')}: {value}\n" for key, value in manifest.items())
    return {"brain-compose.yml": f"name: Support\nworkflows: {list(files)}\n{settings}"} | files


@pytest.fixture
def warnings_of(api_as, owner, settings, tmp_path):
    settings.DATA_FOLDER = tmp_path

    def deploy(files, **variables):
        body = {"files": files, "variables": variables, "dry_run": True}
        report = api_as(owner).post("/api/v1/brains/support/deploy", body).json()
        return ["{path}:{line}: {message} {remedy}".format(**each) for each in report["warnings"]]

    return deploy


def test_no_model_that_we_default_to_or_suggest_is_retired_or_retiring():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
    pages = [page for page in pages if page.name != "CHANGELOG.md"]
    examples = [
        path for path in ROOT.glob("examples/**/*") if path.suffix in (".md", ".py", ".yml")
    ]
    text = "\n".join(path.read_text() for path in (*pages, *examples))
    named = {f"anthropic/{name}" for name in re.findall(r"\bclaude-[\w.-]*\w", text)}
    named |= {f"openai/{name}" for name in re.findall(r"\bgpt-[\w.-]*\w", text)}

    assert DEFAULT_MODEL in named
    assert [model for model in named if retirement_of(model)] == []


def test_a_deploy_warns_of_a_retired_model_where_it_is_written(warnings_of):
    files = workflow("OLD", model="claude-sonnet-4-5") | workflow("HEIR", model="")
    files |= workflow("NEW", model=DEFAULT_MODEL) | workflow("ODD", model="acme/big")

    assert warnings_of(brain_with(files, llm_model=RETIRED)) == [
        f"brain-compose.yml:3: {RETIRED} {GONE}",
        f"workflows/old.md:3: claude-sonnet-4-5 {GONE}",
    ]


def test_a_name_is_retired_with_its_last_snapshot(warnings_of):
    (warning,) = warnings_of(brain_with(workflow("WF", model="openai/gpt-4.1")))
    assert warning.endswith("retired on 2027-01-14. Use openai/gpt-6-luna.")


def test_the_warning_is_of_the_model_that_will_be_called(warnings_of):
    files = brain_with(workflow("WF", model=RETIRED))
    assert warnings_of(files, DEFAULT_LLM_MODEL="openai/local") == []
    assert warnings_of(files, DEFAULT_LLM_MODEL=RETIRED) == [
        f".env:1: DEFAULT_LLM_MODEL, {RETIRED}, {GONE}"
    ]


def test_the_warning_needs_no_writable_folder(warnings_of, tmp_path):
    (tmp_path / "cache").write_text("In the way.")
    assert len(warnings_of(brain_with(workflow("WF", model=RETIRED)))) == 1


def test_only_the_first_deploy_of_a_model_imports_its_sdk(own_server, tmp_path):
    folder = write(brain_with(workflow("WF", model=RETIRED)), tmp_path / "brain")
    organisation = own_server.start().tenant().organisation

    def deploy():
        command = ["deploy", folder, "--org", organisation, "--brain", "support"]
        done = subprocess.run(
            [sys.executable, "-X", "importtime", ROOT / "manage.py", *command],
            env=own_server.environment,
            capture_output=True,
            text=True,
            check=True,
        )
        assert GONE in done.stdout
        return set(re.findall(r"\| +(anthropic|openai|pydantic_ai)\b", done.stderr))

    assert [deploy(), deploy()] == [{"anthropic", "pydantic_ai"}, set()]
