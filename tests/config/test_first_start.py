"""The commands that a newcomer runs, against an empty data folder."""

import re
import signal

import httpx2
import pytest

from core import limits
from tests.support.server import ROOT, Server, eventually


@pytest.fixture
def own_server(tmp_path):
    with Server(tmp_path, empty=True) as own:
        yield own


def test_an_empty_folder_becomes_a_working_instance_by_the_documented_commands(own_server):
    own_server.start("--demo")
    link = eventually(lambda: re.search(r"http://\S+/console/join/\S+", own_server.log.read_text()))
    assert "password" in httpx2.get(link[0], timeout=60, trust_env=False).text

    brain = ("--org", "acme", "--brain", "help")
    token = own_server.command("adduser", "ada@acme.example", "--org", "acme", "--role", "owner")
    refused = own_server.command("addkey", *brain)
    deployed = own_server.command("deploy", ROOT / "examples" / "support-brain", *brain)
    key = own_server.command("addkey", *brain)

    assert re.fullmatch(r"sbp_\S+\n", token.stdout)
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (1, "", 1)
    assert deployed.returncode == 0, deployed.stderr
    headers = {"Authorization": f"Bearer {key.stdout.strip()}"}
    answer = httpx2.get(f"{own_server.url}/brain", headers=headers, timeout=60, trust_env=False)
    assert answer.json()["instanceName"] == "help"

    second = own_server.command("serve", "--port", own_server.port)
    assert (second.returncode, "Can't listen" in second.stderr) == (1, True)
    own_server.stop(signal.SIGTERM)
    assert own_server.process.returncode == 0


def test_a_body_past_the_limit_is_refused_whether_or_not_it_declares_its_length(server):
    with server.tenant().http() as http:
        chunks = (b" " * limits.MEBIBYTE for _ in range(33))
        for body in (b" " * (limits.BODY_BYTES + 1), chunks):
            answer = http.post("/inbox", content=body)
            assert (answer.status_code, "32 MiB" in answer.json()["error"]) == (413, True)
        chunked = iter([b'{"title": "t",', b' "body": "b"}'])
        headers = {"Content-Type": "application/json"}
        assert http.post("/inbox", content=chunked, headers=headers).status_code == 201


def test_help_lists_the_servers_own_commands_and_none_of_djangos(own_server):
    shown = own_server.command("--help").stdout

    assert re.search(r"^  adduser +Add a member", shown, re.MULTILINE)
    assert "flush" not in shown
