import subprocess
import sys
from contextlib import suppress

import httpx2
import pytest

from tests.support.server import Server, eventually

SERVERS = {"granian": ["--interface", "asgi"], "uvicorn": ["--lifespan", "on"]}


@pytest.mark.parametrize("program", SERVERS)
def test_another_asgi_server_runs_the_application(program, tmp_path):
    with Server(tmp_path) as server:
        assert server.command("migrate").returncode == 0
        tenant = server.tenant()
        command = [sys.executable, "-m", program, *SERVERS[program], "--port", str(server.port)]
        server.process = subprocess.Popen(
            [*command, "config.asgi:application"], env=server.environment
        )

        with tenant.http() as http:

            def is_up():
                with suppress(httpx2.TransportError):
                    return http.get("/healthz").is_success

            eventually(is_up)
            run = http.post("/runs", json={"workflowCode": "café"}).json()
            assert http.get("/runs?workflow=café").json()[0]["id"] == run["id"]
            assert http.get("/workflows/café/grading").status_code == 200
            disguised = {"Idempotency_Key": "one"}
            twice = [
                http.post("/runs", json={"workflowCode": "a"}, headers=disguised) for _ in "12"
            ]
            assert twice[0].json()["id"] != twice[1].json()["id"]
