"""The Compose file's own commands, run as plain processes. The image itself is not built."""

import re
import subprocess
import sys

import pytest
import yaml

from tests.support.main_job import do_the_main_job
from tests.support.server import ROOT, Server


@pytest.mark.soak
def test_the_web_and_worker_commands_do_the_main_job_sharing_only_the_database_and_key(
    own_postgres, monkeypatch, tmp_path, model
):
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    serve, *flags = services["web"]["command"]
    assert serve == "serve"
    monkeypatch.setenv("DATABASE_URL", own_postgres.url)
    with Server(tmp_path, empty=True, SIGNALBOX_SECRET_KEY="shared by both") as web:
        web.start(*(flag.replace("0.0.0.0", "127.0.0.1") for flag in flags))
        apart = web.environment | {"SIGNALBOX_DATA": str(tmp_path / "elsewhere")}
        with subprocess.Popen([*web.program, *services["worker"]["command"]], env=apart) as worker:
            try:
                do_the_main_job(web, model)
            finally:
                worker.terminate()
        assert worker.returncode == 0

        probe = re.search(r'"-c", "(.+)"\]', (ROOT / "Dockerfile").read_text()).group(1)
        subprocess.run([sys.executable, "-c", probe.replace("8000", str(web.port))], check=True)
