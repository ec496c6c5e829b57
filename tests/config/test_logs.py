import json
import logging

import pytest

from accounts.secrets import INVITATION_PREFIX, KEY_PREFIX, TOKEN_PREFIX, new_secret
from config.logs import JsonLines

SECRET = "Zq81hunter2hunter2hunter2"


def logged(message, **fields):
    record = logging.makeLogRecord(
        {"name": "engine", "levelname": "ERROR", "msg": message} | fields
    )
    return JsonLines().format(record)


def test_a_record_is_one_line_of_json_whatever_its_text():
    line = logged("two\nlines \x1b[2K", job="advance run", attempt=2)

    assert line.isprintable()
    fields = json.loads(line)
    assert fields.pop("time").endswith("+00:00")
    assert fields == {
        "level": "error",
        "logger": "engine",
        "message": "two\nlines \x1b[2K",
        "job": "advance run",
        "attempt": 2,
    }


@pytest.mark.parametrize(
    "text",
    [
        f"Authorization: Bearer {SECRET}",
        f"postgres://signalbox:{SECRET}@database/signalbox",
        f"GET https://hooks.example/send?to=ops&token={SECRET}",
        f"Incorrect key sk-ant-{SECRET}",
    ],
)
def test_what_looks_like_a_secret_is_hidden_in_messages_fields_and_exceptions(text):
    line = logged(text, detail={"sent": text}, exc_info=(ValueError, ValueError(text), None))

    assert SECRET not in line
    assert line.count("[hidden]") == 3


@pytest.mark.parametrize("prefix", [KEY_PREFIX, TOKEN_PREFIX, INVITATION_PREFIX])
def test_our_own_secrets_are_hidden(prefix):
    line = logged(f"Internal Server Error: /console/join/{new_secret(prefix).text}/")

    assert json.loads(line)["message"] == "Internal Server Error: /console/join/[hidden]/"


def test_secrets_from_the_environment_are_hidden(monkeypatch):
    monkeypatch.setenv("SIGNALBOX_METRICS_TOKEN", SECRET)

    assert json.loads(logged(f"got {SECRET}"))["message"] == "got [hidden]"
