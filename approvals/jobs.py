"""What the passing of time does to requests."""

from approvals.models import ApprovalRequest
from approvals.operations.claims import return_uncollected
from approvals.operations.requests import expire_overdue
from core.jobs import Sweep

SWEEPS = (
    Sweep("expire waitpoints", 2, lambda: expire_overdue(ApprovalRequest.objects.all())),
    Sweep("return uncollected approvals", 10, return_uncollected),
)
