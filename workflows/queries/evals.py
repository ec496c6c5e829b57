"""Which workflows grade which runs."""

import zlib
from datetime import timedelta

from django.db.models import QuerySet, Sum
from django.utils import timezone

from accounts.models import Brain
from brains import WorkflowSpec
from workflows.models import FINISHED_STATUSES, Origin, Run, RunStatus, SkippedEvals, Workflow
from workflows.queries.releases import definition_of

_GRADABLE_STATUSES = (*FINISHED_STATUSES, RunStatus.AWAITING_INPUT)


def evals_for(run: Run) -> list[WorkflowSpec]:
    """The evals that may grade this run, manual ones first. An eval's own work has none."""
    evals = _evals_of(run.brain, run.workflow.code)
    if not evals or run.status not in _GRADABLE_STATUSES or _belongs_to_an_eval(run):
        return []
    return sorted(evals, key=lambda spec: spec.trigger_mode != "manual")


def automatic_evals_of(workflow: Workflow) -> list[WorkflowSpec]:
    evals = _evals_of(workflow.brain, workflow.code)
    return [spec for spec in evals if spec.grades_unattended(workflow.brain.learning_mode)]


def is_sampled(run: Run, spec: WorkflowSpec) -> bool:
    """The same answer each time it is asked about one run and one eval."""
    return zlib.crc32(f"{run.reference} {spec.code}".encode()) < spec.sample_rate * 2**32


def evals_skipped(tallies: QuerySet[SkippedEvals], *, within: timedelta) -> int:
    """They are counted by the hour, and every hour that reaches into this period counts."""
    lately = tallies.filter(hour__gt=timezone.now() - within - timedelta(hours=1))
    return int(lately.aggregate(total=Sum("count", default=0))["total"])


def _evals_of(brain: Brain, code: str) -> list[WorkflowSpec]:
    workflows = definition_of(brain.release_id).workflows
    if code in workflows and workflows[code].is_eval:
        return []
    return [
        spec for spec in workflows.values() if spec.grades_workflow(code) and not spec.approvers
    ]


def _belongs_to_an_eval(run: Run) -> bool:
    if run.origin == Origin.TOOL and run.root_id:
        return Run.objects.filter(id=run.root_id, origin=Origin.EVAL).exists()
    return run.origin == Origin.EVAL
