import pytest

from signalbox import Signalbox
from tests.support.command_line import Operator


@pytest.fixture(autouse=True)
def _nothing_from_this_machine(monkeypatch, tmp_path):
    for name in ("SIGNALBOX_URL", "SIGNALBOX_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "settings"))
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "true")


@pytest.fixture
def operator(server):
    with Operator(
        server.tenant(members={"admin": "ADMIN", "manager": "MANAGER", "viewer": "VIEWER"})
    ) as made:
        yield made


@pytest.fixture
def box(operator):
    with Signalbox(operator.tenant.url, operator.tenant.key) as client:
        yield client
