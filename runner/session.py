"""One worker's hold on one run: what the run is made of, and the only way it writes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from brains import BrainDefinition, WorkflowSpec
from runner.conversation import Conversation
from runner.failure import RunFailure
from runner.providers.endpoints import Endpoint, endpoint_for
from runner.redaction import Redaction, redaction_for
from workflows.models import Run
from workflows.operations.runs import Claim, add_step, check_claim
from workflows.queries.releases import definition_of

_REDACTED_FIELDS = ("content", "thinking", "arguments")


@dataclass
class Session:
    claim: Claim
    # As it was when claimed. To change it, `hold(claim)` first.
    run: Run
    definition: BrainDefinition
    workflow: WorkflowSpec
    variables: dict[str, str] = field(repr=False)
    redaction: Redaction = field(repr=False)
    conversation: Conversation = field(default_factory=Conversation)

    @classmethod
    def open(cls, claim: Claim) -> Self:
        run = check_claim(claim)
        definition = definition_of(run.release_id)
        if run.workflow.code not in definition.workflows:
            raise RunFailure(f"{run.workflow.code} has no file in this brain. Deploy one first.")
        return cls(
            claim=claim,
            run=run,
            definition=definition,
            workflow=definition.workflows[run.workflow.code],
            variables=run.brain.variables(),
            redaction=redaction_for(run),
        )

    @cached_property
    def endpoint(self) -> Endpoint:
        return endpoint_for(self.workflow.model, self.variables)

    def catch_up(self) -> None:
        """Read the steps stored since last time. Nothing counts until it has been read back."""
        steps = self.conversation.steps
        steps += self.run.steps.filter(position__gte=len(steps)).order_by("position")

    def write(self, run: Run, **fields: Any) -> None:
        """Add a step to the held run."""
        hidden = {n: self.redaction.data(fields[n]) for n in _REDACTED_FIELDS if n in fields}
        add_step(run, **fields | hidden)
