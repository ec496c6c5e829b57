"""What the passing of time does to waitpoints and deliveries."""

from attention.models import Waitpoint
from attention.operations.collection import return_uncollected
from attention.operations.dispatch import forget_old_deliveries
from attention.operations.waitpoints import expire_overdue
from engine.jobs.declaration import Sweep

SWEEPS = (
    Sweep("expire waitpoints", 2, lambda: expire_overdue(Waitpoint.objects.all())),
    Sweep("return uncollected approvals", 10, return_uncollected),
    Sweep("forget old deliveries", 3600, forget_old_deliveries),
)
