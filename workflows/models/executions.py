"""What a run needs only because it is executed here, rather than reported from elsewhere."""

from django.db import models

from accounts.models import BaseModel
from workflows.models.runs import Run, Workflow, index_where_set


class Awaited(models.TextChoices):
    WAITPOINT = "waitpoint"
    RUN = "run"
    TASK = "task"


class Execution(BaseModel):
    """Where a run stands with the workers. The run's lock guards it: take that one first."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="execution")
    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="+", db_index=False)

    # Set while the run waits for a worker, and later than now while it waits its turn.
    ready_at = models.DateTimeField(null=True)
    worker = models.CharField(max_length=100, null=True)  # noqa: DJ001
    # Rises whenever the run changes hands, which voids the previous claim.
    attempt = models.PositiveIntegerField(default=0)
    # How many workers have died holding it since it last got any further.
    crashes = models.PositiveSmallIntegerField(default=0)
    waiting_for = models.CharField(max_length=10, choices=Awaited, blank=True)
    waiting_id = models.UUIDField(null=True)
    # When an idle chat closes.
    expires_at = models.DateTimeField(null=True)
    # When it began to count towards its workflow's `max-runs-per-hour`.
    admitted_at = models.DateTimeField(null=True)
    # The `text` and `thinking` so far of a reply that is being streamed.
    draft = models.JSONField(default=dict)
    callback_url = models.TextField(blank=True)
    callback_due_at = models.DateTimeField(null=True)
    callback_attempts = models.PositiveSmallIntegerField(default=0)
    encrypted_caller_jwt = models.TextField(blank=True)

    class Meta:
        indexes = [
            index_where_set("executions_ready", "ready_at"),
            index_where_set("executions_of_worker", "worker"),
            index_where_set("executions_waiting", "waiting_id"),
            index_where_set("executions_expiring", "expires_at"),
            index_where_set("executions_admitted", "admitted_at", "workflow", "admitted_at"),
            index_where_set("executions_calling_back", "callback_due_at"),
        ]

    @property
    def is_parked(self) -> bool:
        return self.waiting_id is not None and self.ready_at is None and self.worker is None
