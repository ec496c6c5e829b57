"""The examples in the manual, run as they are printed."""

import os
import subprocess
import sys
from concurrent.futures import wait

import click
import pytest

from signalbox.cli import main
from tests.support.command_line import in_background
from tests.support.manual import examples
from tests.support.server import ROOT


@pytest.mark.parametrize(
    ("page", "number", "printed"),
    [
        ("../README.md", 0, "Refunding 40"),
        ("tutorial.md", 0, "Refunding 40"),
        ("how-to/ask-for-approval.md", 0, "Refunding 40"),
        ("how-to/ask-for-approval.md", 1, "Refunding 40"),
        ("how-to/send-traces.md", 0, "red"),
    ],
)
def test_each_python_example_runs(operator, monkeypatch, page, number, printed):
    monkeypatch.setenv("SIGNALBOX_URL", operator.tenant.url)
    monkeypatch.setenv("SIGNALBOX_TOKEN", operator.tenant.key)
    lines = []
    names = {"print": lambda *words: lines.append(" ".join(map(str, words)))}

    running = in_background(exec, examples(page, "python")[number], names)
    with operator.tenant.http(operator.tenant.tokens["owner"]) as person:
        while wait([running], timeout=0.05).not_done:
            for item in person.get("/api/v1/inbox?state=active&kind=waitpoint").json()["rows"]:
                person.post(f"/api/v1/waitpoints/{item['source_id']}/approve")

    assert (running.exception(), lines) == (None, [printed])


def test_the_shell_examples_run(operator, tmp_path):
    entry = operator.post("/inbox", title="Rude reply", body="It said go away.")
    operator.post(f"/inbox/{entry['id']}/tasks")
    operator.card()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    installed = f'signalbox() {{ "{sys.executable}" -m signalbox "$@"; }}\n'
    environment = os.environ | {
        "SIGNALBOX_URL": operator.tenant.url,
        "SIGNALBOX_TOKEN": operator.tenant.tokens["owner"],
        "PYTHONPATH": str(ROOT / "client"),
    }

    script = installed + "".join(examples("reference/command-line.md", "sh"))
    subprocess.run(["sh", "-ec", script], env=environment, cwd=tmp_path, check=True)

    assert [task["status"] for task in operator.json("task", "list")] == ["CANCELLED"]
    assert (tmp_path / "shop" / "brain-compose.yml").exists()


def test_every_command_is_in_the_manual():
    def names(group):
        for name, command in group.commands.items():
            if not isinstance(command, click.Group):
                yield name
            elif not command.hidden:
                yield from (f"{name} {rest}" for rest in names(command))

    page = (ROOT / "docs" / "reference/command-line.md").read_text()

    assert [name for name in names(main) if name not in page] == []
