"""A running brain edits its own files: ordinary prose at once, the rest once people approve."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from accounts.actor import Actor
from accounts.models import Role
from approvals.models import ApprovalRequest, RequestType
from approvals.operations.asking import NewRequest, request_decision
from brains import BrainDefinition, InvalidBrain, LoadedBrain, Problem, WorkflowSpec
from brains.capabilities import capability_changes
from brains.edits import Edit
from brains.guarded import guarded_workflows_changed
from brains.lock import digest_of
from brains.placing import Listing, manifests_listing
from core.errors import Conflict
from core.transactions import atomically
from engine.releases.publishing import checked, publish
from inbox.queries import task_behind
from workflows.models import Release, ReleaseCause, Run
from workflows.operations.releases import Provenance, changed_paths
from workflows.queries.files import unified_diff
from workflows.queries.releases import definition_of


@dataclass(frozen=True)
class Change:
    """Either `release` is set and the edit is live, or `proposal` is, with the `reasons` why."""

    edit: Edit
    summary: str
    warnings: list[Problem]
    release: Release | None = None
    proposal: ApprovalRequest | None = None
    reasons: tuple[str, ...] = ()


@atomically
def edit_brain(
    *, actor: Actor, run: Run, draft: Callable[[BrainDefinition], Edit], at: datetime | None = None
) -> Change:
    """`draft` is given the live brain under its lock, so edits that race each other both count."""
    brain = actor.own_brain.locked()
    live = definition_of(brain.release_id)
    edit = draft(live)
    loaded = _checked_with(live, edit)
    summary = f"{'Edit' if edit.path in live.files else 'Add'} {edit.subject}"
    warnings = [warning for warning in loaded.warnings if warning.path == edit.path]

    guarded = guarded_workflows_changed(live, loaded.definition)
    reasons = capability_changes(live, loaded.definition) + [_why(each) for each in guarded]
    if not reasons and live.manifest.review_changes == "all":
        reasons = ["this brain has every edit reviewed"]
    if reasons:
        request = _proposal(live, loaded.definition, edit, summary, reasons, run)
        request = replace(request, approvers=_people_for(guarded))
        proposal, _ = request_decision(actor=actor, new=request, run=run)
        return Change(edit, summary, warnings, proposal=proposal, reasons=tuple(reasons))
    provenance = _provenance(run, summary, author=actor.name)
    release = publish(
        actor=actor, brain=brain, definition=loaded.definition, provenance=provenance, at=at
    )
    return Change(edit, summary, warnings, release=release)


@atomically
def apply_proposal(*, actor: Actor, request: ApprovalRequest) -> Release:
    """Called as the last approval is given. Raising leaves the proposal undecided."""
    brain = request.brain.locked()
    live, proposal = definition_of(brain.release_id), request.proposal
    listing = proposal["listing"] and Listing(**proposal["listing"])
    edit = Edit(proposal["path"], proposal["text"], proposal["subject"], listing)
    if digest_of(live.texts.get(edit.path, "")) != proposal["replaces"]:
        raise Conflict(
            f"{edit.path} has changed since this was proposed, so it cannot be applied. "
            "Reject it, and have the agent propose it again."
        )
    try:
        loaded = _checked_with(live, edit)
    except InvalidBrain as error:
        raise Conflict(f"This no longer fits the brain: {error.problems[0]}") from error
    people = _people_for(guarded_workflows_changed(live, loaded.definition))
    if people > request.approvers:
        raise Conflict(
            f"The brain has changed since this was proposed, and it now needs {people} people. "
            "Reject it, and have the agent propose it again."
        )
    provenance = _provenance(
        request.run,
        request.title,
        author=request.requested_by,
        approver=request.decided_by or actor.name,
    )
    return publish(actor=actor, brain=brain, definition=loaded.definition, provenance=provenance)


def _checked_with(live: BrainDefinition, edit: Edit) -> LoadedBrain:
    manifests = manifests_listing(live, edit.path, edit.listing) if edit.listing else {}
    loaded = checked(live.texts | manifests | {edit.path: edit.text})
    if edit.path not in loaded.definition.files:
        raise Conflict(f"No manifest would load {edit.path}, so it cannot be added.")
    return loaded


def _why(guarded: WorkflowSpec) -> str:
    return f"it shapes {'the eval' if guarded.is_eval else 'the gated workflow'} {guarded.code}"


def _people_for(guarded: list[WorkflowSpec]) -> int:
    """Changing a workflow takes as many people as running it does."""
    return max([1, *(workflow.approvers for workflow in guarded)])


def _proposal(
    live: BrainDefinition,
    proposed: BrainDefinition,
    edit: Edit,
    summary: str,
    reasons: list[str],
    run: Run,
) -> NewRequest:
    before, after = live.texts, proposed.texts
    paths = sorted(changed_paths(live, proposed), key=lambda path: (path != edit.path, path))
    diff = "\n".join(unified_diff(p, before.get(p, ""), after.get(p, "")) for p in paths)
    # Changing a tool takes the role that deciding its calls does.
    changed = [tool for name, tool in live.tools.items() if tool != proposed.tools.get(name)]
    roles = [tool.deciding_role for tool in changed if tool.deciding_role]
    return NewRequest(
        type=RequestType.PROPOSAL,
        key=f"proposal:{run.reference}:{digest_of(diff)}",
        title=summary,
        body=f"This edit needs review because {' and '.join(reasons)}.",
        role=Role.highest(roles) if roles else "",
        proposal={**asdict(edit), "replaces": digest_of(before.get(edit.path, "")), "diff": diff},
    )


def _provenance(run: Run | None, summary: str, *, author: str, approver: str = "") -> Provenance:
    task = task_behind(run) if run else None
    return Provenance(
        ReleaseCause.EDIT,
        summary,
        author=author,
        run=run,
        task_reference=task.reference if task else "",
        entry_reference=task.entry.reference if task else "",
        approver=approver or (task.decided_by if task else ""),
    )
