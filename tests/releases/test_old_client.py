"""The client of each release, taken from git's history, works against today's server."""

import asyncio
import io
import subprocess
import sys
import tarfile
from importlib import import_module
from pathlib import Path

import pytest

from tests.support.brain_files import EXAMPLE
from tests.support.command_line import Operator, in_background
from tests.support.prerequisites import missing
from tests.support.server import ROOT, eventually
from tests.support.tenants import workflow

COMMITS = {"0.1.0": "9b54155"}


@pytest.fixture(scope="module", params=COMMITS)
def old(request, tmp_path_factory):
    """That release's `signalbox` package, which takes the place of today's meanwhile."""
    commit, folder = COMMITS[request.param], tmp_path_factory.mktemp("client")
    taken = subprocess.run(["git", "archive", commit, "client"], cwd=ROOT, capture_output=True)
    if taken.returncode:
        missing(f"This checkout lacks commit {commit}. Run `git fetch --unshallow`.")
    with tarfile.open(fileobj=io.BytesIO(taken.stdout)) as archive:
        archive.extractall(folder, filter="data")

    todays = _unload_the_client()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "client")
        patch.setenv("XDG_CONFIG_HOME", str(folder))
        assert Path(import_module("signalbox.cli").__file__).is_relative_to(folder)
        yield import_module("signalbox")
    _unload_the_client()
    sys.modules.update(todays)


def _unload_the_client():
    names = [name for name in sys.modules if name.split(".")[0] == "signalbox"]
    return {name: sys.modules.pop(name) for name in names}


@pytest.fixture
def operator(old, server):
    files = workflow("FIX", "{{task.action}}", type="TRIGGERED")
    with Operator(server.tenant(files, members={"manager": "MANAGER"}), old.cli.main) as made:
        yield made


@pytest.fixture
def box(old, operator):
    with old.Signalbox(operator.tenant.url, operator.tenant.key) as client:
        yield client


def test_a_guarded_call_runs_once_with_the_edit_that_two_people_signed(old, operator, box):
    refund = box.guard(key="refund-17", approvers=2)(lambda amount: amount)
    agent = in_background(refund, 40)
    card = operator.card(agent)

    operator.approve(card, {"amount": 25})
    assert "409" in operator.refused("waitpoint", "approve", card["source_id"], "--yes")
    operator.approve(card, who="manager")

    assert agent.result() == 25
    assert operator.outcome_of(card)["ok"] is True
    with pytest.raises(old.Denied, match="already run, and succeeded"):
        refund(40)


def test_the_async_client_hears_a_rejection_and_its_reason(old, operator):
    box = old.AsyncSignalbox(operator.tenant.url, operator.tenant.key)
    agent = in_background(asyncio.run, box.request_approval(key="k", title="May I?"))

    operator.reject(operator.card(agent), "Already done.")

    assert (agent.result().status, agent.result().reason) == ("REJECTED", "Already done.")


def test_an_escalation_is_answered(operator, box):
    agent = in_background(box.escalate, key="which", title="Which warehouse?")
    [item] = operator.items("escalation", unless=agent)

    operator.run(
        "escalation", "resolve", item["source_id"], "--action=approve", "--resolution=Leeds"
    )

    assert agent.result().reason == "Leeds"


def test_a_finding_becomes_a_task_that_is_assigned_approved_and_run(operator, box):
    entry = box.file_entry(title="Rude reply", body="It said go away.")
    task = operator.post(f"/inbox/{entry['id']}/tasks", workflowCode="FIX")["reference"]
    operator.card()

    operator.run("task", "assign", task, operator.tenant.emails["manager"])
    assert task in operator.run("task", "list", "--assigned-to", "me", who="manager")
    operator.run("task", "approve", task, "--yes", "--arguments", '{"action": "Be kind."}')

    eventually(lambda: operator.json("task", "get", task)["status"] == "COMPLETED")
    assert "Be kind." in operator.run("task", "get", task)
    assert "approved" in operator.run("task", "events", task)


def test_a_run_is_recorded_graded_and_read(operator, box):
    run = box.record_run("refunds", input="Hello", response="Go away")["reference"]

    assert box.set_grade(run, 20)["band"] == "red"
    assert run in operator.run("run", "list", "--band", "red")
    assert "Go away" in operator.run("run", "get", run, "--steps")


def test_a_message_is_counted_read_and_resolved(operator, box):
    box.send_message(title="Stock is low", priority="high")
    [item] = operator.items("message")

    assert "Stock is low" in operator.run("inbox", "list")
    assert operator.run("inbox", "count").strip() == "1"
    operator.run("inbox", "read", item["id"])
    assert "1 updated" in operator.run("inbox", "bulk", "resolve", "--ids", item["id"])
    assert operator.json("inbox", "get", item["id"])["state"] == "resolved"


def test_a_brain_is_deployed_and_pulled(operator, tmp_path):
    assert operator.tenant.emails["owner"] in operator.run("whoami")

    operator.run("deploy", EXAMPLE, "--brain", "shop")
    operator.run("pull", tmp_path, "--brain", "shop")

    manifest = "brain-compose.yml"
    assert (tmp_path / manifest).read_text() == (EXAMPLE / manifest).read_text()
