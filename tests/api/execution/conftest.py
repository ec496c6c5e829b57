import pytest

from tests.support.inbox import Inbox
from tests.support.tenants import workflow


@pytest.fixture
def inbox(api, deploy, work):
    """A brain with one workflow that needs approval, and one that entries of type AUTO start."""
    deploy(
        workflow("WF-FIX", "Fixed {{inboxEntry.body}} as asked: {{task.action}}", type="TRIGGERED")
        | workflow("WF-AUTO", "Saw {{inboxEntry.title}}", type="TRIGGERED", trigger="inbox:AUTO")
    )
    return Inbox(api, work)
