"""Workflow tools: the call starts a child run, and the parent parks until that has finished."""

from typing import Any

from brains import ParameterSpec
from brains.conversion import as_text
from core.errors import Conflict, NotFound
from engine.runs.starting import called_by, start_run
from runner.results import Output
from runner.session import Session
from runner.tool_calls import Waiting
from workflows.actors import actor_of
from workflows.models import Origin, Run, Workflow


def start_child(
    session: Session, parent: Run, code: str, values: list[tuple[ParameterSpec, Any]]
) -> Waiting:
    called = session.definition.workflows.get(code)
    if called is None:
        raise NotFound(f"This brain has no workflow with the code {code}.")
    deepest = min(called.max_recursion_depth, session.workflow.max_recursion_depth)
    if parent.nesting >= deepest:
        raise Conflict(f"{code} was not run: it would pass the max-recursion-depth of {deepest}.")
    inputs = {parameter.name: as_text(value) for parameter, value in values}
    child = start_run(
        actor=actor_of(parent),
        workflow=Workflow.objects.get(brain_id=parent.brain_id, code=code),
        release_id=parent.release_id,
        origin=Origin.TOOL,
        input="\n\n".join(f"## {name}\n{value}" for name, value in inputs.items()),
        variables=parent.variables | inputs,
        encrypted_caller_jwt=parent.execution.encrypted_caller_jwt,
        **called_by(parent),
    )
    return Waiting("run", child.id)


def outcome_of_child(awaited: Waiting) -> Output | Waiting:
    child = Run.objects.select_related("workflow").get(id=awaited.id)
    if not child.is_finished:
        return awaited
    if child.error:
        return Output(child.error, failed=True, lead=f"The workflow {child.workflow.code} failed: ")
    return Output(child.response)
