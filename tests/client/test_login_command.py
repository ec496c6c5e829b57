import stat
import subprocess
import sys

from signalbox.credentials import login_path
from tests.support.command_line import command
from tests.support.server import ROOT


def test_a_login_is_saved_privately_and_used_until_logout(operator):
    login_path().parent.mkdir(parents=True)
    login_path().touch(mode=0o644)

    result = command("login", operator.tenant.url, input=operator.tenant.tokens["manager"] + "\n")

    assert operator.tenant.tokens["manager"] not in result.output
    assert stat.S_IMODE(login_path().stat().st_mode) == 0o600
    assert command("whoami", "-f", "quiet").stdout.strip() == operator.tenant.emails["manager"]
    assert operator.run("whoami", "-f", "quiet").strip() == operator.tenant.emails["owner"]
    command("logout")
    assert "signalbox login" in command("inbox", "count").stderr


def test_a_token_that_does_not_work_is_not_saved(operator):
    result = command("login", "--server", operator.tenant.url, "--token", operator.tenant.key)

    assert (result.exit_code, login_path().exists()) == (1, False)
    assert "401" in result.stderr


def test_a_saved_token_is_not_sent_to_another_server(operator, service):
    command("login", operator.tenant.url, "--token", operator.tenant.tokens["owner"])

    assert "No token for" in command("inbox", "count", url=service.url).stderr
    assert service.requests == []


def test_a_member_of_two_organisations_chooses_one(operator, server):
    other = server.tenant().organisation
    server.call(
        "tests.support.shortcuts.join", email=operator.tenant.emails["owner"], organisation=other
    )
    operator.post("/messages", title="Hello")
    login = ("login", operator.tenant.url, "--token", operator.tenant.tokens["owner"])

    assert other in command(*login).stderr
    command(*login, "--org", other)

    assert command("inbox", "count").stdout == "0\n"
    assert command("inbox", "count", "--workspace", operator.tenant.organisation).stdout == "1\n"


def test_the_command_loads_nothing_heavy_and_nothing_of_the_server():
    code = "import sys, signalbox.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "client", text=True)

    assert not {"django", "config", "pydantic", "rich", "asyncio"} & set(loaded.split())
