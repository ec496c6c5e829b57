"""An agent asks for a decision."""

from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from django.utils import timezone

from accounts.actor import Actor
from accounts.permissions import Permission
from approvals.arguments import check_schema, digest_of, stored_json
from approvals.models import ApprovalRequest, RequestType
from approvals.operations.credentials import checked_credential_name
from approvals.operations.items import raise_item_for
from approvals.operations.repeats import count_repeat, earlier_answer
from approvals.operations.requests import lock, record_request_event
from approvals.queries.requests import run_or_trace_named
from core.errors import Conflict, Invalid
from core.limits import CODE_CHARACTERS, TEXT_CHARACTERS, TITLE_CHARACTERS
from core.masking import mask_secrets
from core.text import checked_text
from core.transactions import atomically
from feed.addressing import address_for
from workflows.models import Run

DEFAULT_TIMEOUT_SECONDS = 7 * 24 * 60 * 60
LONGEST_TIMEOUT_SECONDS = 366 * 24 * 60 * 60
MOST_APPROVERS = 10

_WITHOUT_DEADLINE = (RequestType.PROPOSAL, RequestType.INPUT, RequestType.RESUME)


@dataclass(frozen=True, kw_only=True)
class NewRequest:
    key: str
    title: str
    body: str = ""
    type: str = RequestType.APPROVAL
    tool: str = ""
    arguments: Any = None
    schema: Any = None
    editable: bool = True
    credential: str = ""
    proposal: Any = None
    # A run's id or reference, or the id of a trace that may not have arrived yet.
    run_id: str = ""
    assigned_to: str = ""
    role: str = ""
    approvers: int = 1
    timeout_seconds: int = DEFAULT_TIMEOUT_SECONDS


def request_decision(
    *, actor: Actor, new: NewRequest, run: Run | None = None, parks_run: bool = False
) -> tuple[ApprovalRequest, bool]:
    """The request with this key, and whether it is new. Asking twice changes nothing."""
    actor.require(Permission.ASK)
    # Checked first, so that reading a long body or a schema keeps no other writer waiting.
    return _open(actor, new, _checked_fields(new), run, parks_run)


@atomically
def _open(
    actor: Actor, new: NewRequest, fields: dict[str, Any], run: Run | None, parks_run: bool
) -> tuple[ApprovalRequest, bool]:
    # Who should decide is checked only for a new request: a replay outlives its assignee.
    mine = ApprovalRequest.objects.filter(brain=actor.own_brain, key=new.key)
    if request := mine.first():
        return _asked_again(actor, request, fields), False

    address = address_for(actor, assigned_to=new.assigned_to, role=new.role)
    run, trace_id = (run, "") if run else run_or_trace_named(actor, new.run_id)
    call_digest = _call_digest(new, trace_id or (str(run.id) if run else ""))
    timeout = timedelta(seconds=new.timeout_seconds)
    deadline = None if new.type in _WITHOUT_DEADLINE else timezone.now() + timeout
    request, is_new = mine.get_or_create(
        defaults={
            **fields,
            "brain": actor.own_brain,
            "requested_by": actor.name,
            "authors": sorted(actor.cause.trees),
            "run": run,
            "trace_id": trace_id,
            "parks_run": parks_run,
            "call_digest": call_digest,
            "assignee": address.member,
            "role": address.role,
            "deadline": deadline,
            "expires_at": deadline,
            **earlier_answer(actor, call_digest),
        }
    )
    if not is_new:
        return _asked_again(actor, request, fields), False
    if request.repeat_of:
        count_repeat(actor, request.repeat_of)
    else:
        record_request_event(request, actor=actor, verb="requested")
        raise_item_for(request)
    return request, True


def _checked_fields(new: NewRequest) -> dict[str, Any]:
    checked_text(new.key, field="key", limit=255, required=True)
    checked_text(new.title, field="title", limit=TITLE_CHARACTERS, required=True)
    checked_text(new.body, field="body", limit=TEXT_CHARACTERS)
    checked_text(new.tool, field="tool", limit=CODE_CHARACTERS)
    _check_range(new.approvers, MOST_APPROVERS, field="approvers")
    _check_range(new.timeout_seconds, LONGEST_TIMEOUT_SECONDS, field="timeout_seconds")
    if new.type == RequestType.CREDENTIAL:
        checked_credential_name(new.credential, field="credential")
    elif new.credential:
        raise Invalid("Only a CREDENTIAL escalation names a credential.", field="credential")
    texts = {
        "arguments_json": stored_json(new.arguments),
        "schema_json": stored_json(new.schema, field="schema"),
        "proposal_json": stored_json(new.proposal, field="proposal"),
    }
    # Only edits must fit it. A model's ill-typed call is for a person to see, and fix or reject.
    check_schema(new.schema)
    return texts | {
        "key": new.key,
        # A resumed agent has a new trace and less time left, but asks the same thing.
        "content_digest": digest_of(vars(replace(new, run_id="", timeout_seconds=0))),
        "type": new.type,
        "title": mask_secrets(new.title),
        "body": mask_secrets(new.body),
        "tool": new.tool,
        "credential": new.credential,
        "editable": new.editable and new.type == RequestType.APPROVAL,
        "approvers": new.approvers,
    }


def _check_range(number: int, most: int, *, field: str) -> None:
    if not 1 <= number <= most:
        raise Invalid(f"Give a whole number from 1 to {most:,}.", field=field)


def _asked_again(actor: Actor, request: ApprovalRequest, fields: dict[str, Any]) -> ApprovalRequest:
    if request.content_digest != fields["content_digest"]:
        raise Conflict("This key was already used for a different request. Use a new key.")
    # A key that replaces another, or works beside it, can then follow the request too.
    if not set(actor.cause.trees) <= set(request.authors):
        request = lock(request)
        request.change(authors=sorted({*request.authors, *actor.cause.trees}))
    return request


def _call_digest(new: NewRequest, run_name: str) -> str:
    is_call = new.type == RequestType.APPROVAL and new.tool
    return digest_of([run_name, new.tool, new.arguments]) if is_call and run_name else ""
