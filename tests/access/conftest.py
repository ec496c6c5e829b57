import pytest

from tests.access.world import build_world


@pytest.fixture
def world(db, service, monkeypatch):
    # No worker and no person is there, so calls that would wait for one answer at once.
    monkeypatch.setattr("inbox.polling._is_under_way", lambda task_id: False)
    monkeypatch.setattr("api.mcp.approvals.DEFAULT_TIMEOUT_SECONDS", 0)
    monkeypatch.setattr("api.execution.waitpoints.LONGEST_POLL_SECONDS", 0.01)
    return build_world(service.url)
