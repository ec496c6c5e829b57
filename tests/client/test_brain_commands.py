import pytest

from tests.support.command_line import command
from tests.support.tenants import workflow

PATH = "workflows/greet.md"


def greeting(body):
    return workflow("GREET", body, type="RUNNABLE")[PATH]


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "brain"
    (root / "workflows").mkdir(parents=True)
    (root / "brain-compose.yml").write_text(f"name: Greeter\nworkflows: [{PATH}]\n")
    (root / PATH).write_text(greeting("Hello."))
    return root


@pytest.fixture
def sync(operator, folder):
    """Runs `deploy` or `pull` on the folder."""
    return lambda verb, *options: operator.attempt(verb, folder, "--brain", "support", *options)


@pytest.fixture
def learn(operator, server):
    return lambda body: server.call(
        "tests.support.shortcuts.learn",
        organisation=operator.tenant.organisation,
        path=PATH,
        old="Hello.",
        new=body,
    )


def test_a_dry_run_reports_and_a_deploy_applies(operator, sync):
    assert "Nothing was stored" in sync("deploy", "--dry-run").stdout
    assert operator.agent.get("/workflows").json() == []

    assert "2 added" in sync("deploy").stdout
    assert [each["code"] for each in operator.agent.get("/workflows").json()] == ["GREET"]


def test_a_broken_brain_is_refused_with_file_and_line(sync, folder):
    (folder / PATH).write_text("---\nname: [\n---\n")

    result = sync("deploy")

    assert result.exit_code == 1
    assert f"{PATH}:" in result.stderr


def test_an_unreadable_variable_stops_the_deploy_without_being_quoted(sync, folder):
    (folder / ".env").write_text("A=1\nKEY 'sesame\n")

    complaint = sync("deploy").stderr

    assert ".env:2" in complaint
    assert "sesame" not in complaint


def test_a_pull_removes_a_file_that_the_brain_has_retired(operator, sync, folder, tmp_path):
    sync("deploy")
    operator.run("pull", copy := tmp_path / "copy", "--brain", "support")
    (copy / "notes.md").write_text("Mine.")
    (folder / "brain-compose.yml").write_text("name: Greeter\n")
    sync("deploy")

    assert f"Removed {PATH}" in operator.run("pull", copy, "--brain", "support")
    assert [path.name for path in copy.rglob("*.md")] == ["notes.md"]


def test_only_an_admin_deploys(operator, folder):
    assert "403" in operator.refused("deploy", folder, "--brain", "support", who="manager")


def test_a_deploy_sends_brain_files_and_variables_and_nothing_else(service, folder, monkeypatch):
    monkeypatch.setenv("MINE", "private")
    (folder / ".env").write_text("KEY=${MINE}\n")
    (folder / "notes.txt").write_text("private")
    (folder.parent / "outside.md").write_text("private")
    (folder / "outside.md").symlink_to(folder.parent / "outside.md")
    (folder / "secrets.md").symlink_to(folder / ".env")
    (folder / "latin.md").write_bytes(b"caf\xe9")
    service.respond = lambda request: (200, {"lines": []})

    result = command("deploy", folder, "--brain", "support", url=service.url, token="token")

    sent = service.requests[0].json
    assert (set(sent["files"]), sent["variables"]) == (
        {"brain-compose.yml", PATH},
        {"KEY": "${MINE}"},
    )
    assert result.stderr.count("Left out") == 3


def test_a_stale_folder_deploys_again_once_it_has_pulled(sync, folder, learn):
    (folder / PATH).write_bytes(b"\xef\xbb\xbf" + greeting("Hello.").replace("\n", "\r\n").encode())
    sync("deploy")
    learn("Good morning.")
    assert PATH in sync("deploy").stderr

    assert sync("pull").stdout.startswith(f"Wrote {PATH}")
    (folder / PATH).write_text((folder / PATH).read_text().replace("morning", "evening"))

    assert f"Kept your edit of {PATH}" in sync("pull").stdout
    assert "1 changed" in sync("deploy").stdout


def test_a_file_changed_on_both_sides_is_lost_on_neither_without_force(sync, folder, learn):
    sync("deploy")
    learn("Good morning.")
    (folder / PATH).write_text(greeting("Hi."))

    pulled, deployed = sync("pull"), sync("deploy")

    assert (pulled.exit_code, deployed.exit_code) == (1, 1)
    assert PATH in pulled.stderr
    assert "Hi." in (folder / PATH).read_text()
    assert "overwritten" in sync("deploy", "--force", "--dry-run").stdout
    assert sync("pull", "--force").exit_code == 0
    assert "Good morning." in (folder / PATH).read_text()


@pytest.mark.parametrize(
    "path",
    ["../out.md", "{outside}/out.md", "link/out.md", ".env", ".git/x.md", "run.sh", "a\0.md"],
)
def test_a_pull_writes_nothing_if_a_path_is_not_a_brain_file_in_the_folder(service, folder, path):
    outside = folder.parent
    (folder / "link").symlink_to(outside)
    files = {"a.md": "text", path.format(outside=outside): "text"}
    service.respond = lambda request: (200, {"files": files, "history": {}})

    result = command("pull", folder, "--brain", "support", url=service.url, token="token")

    assert "Nothing was written" in result.stderr
    assert not (outside / "out.md").exists()
    assert not (folder / "a.md").exists()
