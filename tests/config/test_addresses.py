"""The names by which a server is reached, and the one that it puts in links."""

import httpx2
import yaml

from tests.support.server import ROOT, Server


def test_a_neighbouring_container_is_answered_by_plain_http_even_behind_https(tmp_path):
    web = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["web"]["environment"]
    settings = {
        "SIGNALBOX_INTERNAL_HOSTS": web["SIGNALBOX_INTERNAL_HOSTS"],
        "SIGNALBOX_PUBLIC_URL": "https://signalbox.example",
    }
    with (
        Server(tmp_path, **settings) as server,
        server.start("--no-worker").tenant().http() as http,
    ):
        http.headers["Host"] = "web:8000"
        for _ in range(2):
            assert http.post("/runs", json={"workflowCode": "a"}).status_code == 201

        assert http.get("/runs?limit=1").headers["Link"].startswith("<http://web:8000/runs?")
        assert http.get("/runs", headers={"Host": "signalbox.example"}).status_code == 301
        assert http.get("/runs", headers={"Host": "stranger:8000"}).status_code == 400


def test_a_reset_link_leads_to_the_port_that_the_server_uses(own_server):
    email = own_server.start("--no-worker").tenant().emails["owner"]

    link = own_server.command("resetpassword", email).stdout.strip()

    assert link.startswith(f"{own_server.url}/")
    assert httpx2.get(link, timeout=60, trust_env=False).is_redirect
