import runpy

import pytest
from django.db import OperationalError, connection

from tests.support.server import ROOT, Server


def test_the_deployment_checks_are_clean_behind_https(tmp_path):
    with Server(tmp_path, SIGNALBOX_PUBLIC_URL="https://signalbox.example") as server:
        checked = server.command("check", "--deploy", "--fail-level", "WARNING")

    assert checked.returncode == 0, checked.stderr
    assert "no issues" in checked.stdout


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SIGNALBOX_TRANSCRIPT_DAYS", "-1"),
        ("SIGNALBOX_PUBLIC_URL", "signalbox.example"),
        ("DATABASE_URL", "mysql://signalbox:hunter2@127.0.0.1/signalbox"),
    ],
)
def test_a_mistaken_setting_is_named_in_one_line(monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    with pytest.raises(SystemExit, match=f"^{name} must be") as stopped:
        runpy.run_path(ROOT / "config" / "settings.py")

    assert "hunter2" not in str(stopped.value)


def test_a_request_that_the_database_fails_is_told_to_try_again(api):
    def refuse(*_):
        raise OperationalError("database or disk is full")

    with connection.execute_wrapper(refuse):
        answer = api.get("/inbox")
        readiness = api.get("/readyz")

    assert (answer.status_code, answer["Retry-After"]) == (503, "2")
    assert answer.json() == {"error": "The database is not available. Try again shortly."}
    assert readiness.status_code == 503
