"""What a run needs only because it is executed here, rather than reported from elsewhere."""

from django.db import models

from accounts.models import BaseModel
from workflows.models.runs import Run, Workflow, index_where_set


class Awaited(models.TextChoices):
    WAITPOINT = "waitpoint"
    RUN = "run"
    TASK = "task"


class Lane(models.TextChoices):
    """Each has its own share of a worker, so that a run never queues behind another lane's."""

    ATTENDED = "attended"  # a chat, an approved task, or whatever else somebody waits for
    BACKGROUND = "background"
    EVAL = "eval"  # started automatically


class Execution(BaseModel):
    """Where a run stands with the workers. The run's lock guards it: take that one first."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="execution")
    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="+", db_index=False)

    lane = models.CharField(max_length=10, choices=Lane, default=Lane.BACKGROUND)
    # Set while the run waits for a worker, and later than now while it waits its turn or to retry.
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
    # The feed item on which its failure waits to be retried. Not a foreign key: links point down.
    failure_item_id = models.UUIDField(null=True)

    class Meta:
        indexes = [
            index_where_set("executions_ready", "ready_at"),
            index_where_set("executions_ready_in_lane", "ready_at", "lane", "ready_at"),
            index_where_set("executions_of_worker", "worker"),
            index_where_set("executions_waiting", "waiting_id"),
            index_where_set("executions_expiring", "expires_at"),
            index_where_set("executions_admitted", "admitted_at", "workflow", "admitted_at"),
            index_where_set("executions_calling_back", "callback_due_at"),
            index_where_set("executions_to_retry", "failure_item_id"),
        ]

    @property
    def is_parked(self) -> bool:
        return self.waiting_id is not None and self.ready_at is None and self.worker is None


class SkippedEvals(BaseModel):
    """How many runs an automatic eval passed over in one hour, because its backlog was full."""

    workflow = models.ForeignKey(Workflow, models.PROTECT, related_name="skipped", db_index=False)
    hour = models.DateTimeField()
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["workflow", "hour"], name="skipped_by_hour")]
