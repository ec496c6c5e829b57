"""The examples in the manual, run as they are printed."""

import os
import subprocess
import sys
from concurrent.futures import wait

import click
import pytest

from signalbox.cli import main
from tests.support.desk import in_background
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
def test_each_python_example_runs(desk, monkeypatch, page, number, printed):
    monkeypatch.setenv("SIGNALBOX_URL", desk.tenant.url)
    monkeypatch.setenv("SIGNALBOX_TOKEN", desk.tenant.key)
    lines = []
    names = {"print": lambda *words: lines.append(" ".join(map(str, words)))}

    running = in_background(exec, examples(page, "python")[number], names)
    with desk.tenant.http(desk.tenant.tokens["owner"]) as person:
        while wait([running], timeout=0.05).not_done:
            for item in person.get("/api/v1/inbox?state=active&kind=waitpoint").json()["rows"]:
                person.post(f"/api/v1/waitpoints/{item['source_id']}/approve")

    assert (running.exception(), lines) == (None, [printed])


def test_the_shell_examples_run(desk, tmp_path):
    entry = desk.post("/inbox", title="Rude reply", body="It said go away.")
    desk.post(f"/inbox/{entry['id']}/tasks")
    desk.card()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    installed = f'signalbox() {{ "{sys.executable}" -m signalbox "$@"; }}\n'
    environment = os.environ | {
        "SIGNALBOX_URL": desk.tenant.url,
        "SIGNALBOX_TOKEN": desk.tenant.tokens["owner"],
        "PYTHONPATH": str(ROOT / "client"),
    }

    script = installed + "".join(examples("reference/command-line.md", "sh"))
    subprocess.run(["sh", "-ec", script], env=environment, cwd=tmp_path, check=True)

    assert [task["status"] for task in desk.json("task", "list")] == ["CANCELLED"]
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
