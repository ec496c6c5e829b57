"""Ask people to approve what an agent does, and tell Signalbox how the agent's runs went."""

from signalbox.approvals import ApprovalRequest, Routing
from signalbox.client import AsyncSignalbox, Signalbox
from signalbox.decisions import Decision, Denied, Status
from signalbox.errors import Altered, Refused, SignalboxError, Unavailable

__all__ = [
    "Altered",
    "ApprovalRequest",
    "AsyncSignalbox",
    "Decision",
    "Denied",
    "Refused",
    "Routing",
    "Signalbox",
    "SignalboxError",
    "Status",
    "Unavailable",
]
