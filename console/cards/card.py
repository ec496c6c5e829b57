"""All that one card shows, read as the template asks for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from accounts.actor import Actor
from accounts.events import timeline
from accounts.models import Brain, Event, Member, Role
from accounts.permissions import Permission
from accounts.queries import active_members
from approvals.models import ApprovalRequest, RequestStatus, Signature
from approvals.policy import Policy, policy_for
from approvals.queries.credentials import SecondApprover
from approvals.queries.requests import run_of
from brains import WorkflowSpec
from console.cards.editing import Editor
from console.cards.status import (
    CardStatus,
    status_of_item,
    status_of_task,
    status_of_waitpoint,
)
from console.previews import PAGE_CHARACTERS, Preview
from console.tenants import Tenant
from engine.feed.retrying import obstacle_to_retry
from engine.feed.track_record import TrackRecord, track_record_of
from engine.releases.rollbacks import obstacle_to_rollback
from feed.models import Action, Item, ItemKind
from feed.queries.items import reader_of
from inbox.models import Task
from inbox.queries import task_of
from traces.queries.transcript import step_count, steps_of
from workflows.models import Release, Run, Step, StepRole
from workflows.queries.files import changes_in
from workflows.queries.releases import definition_of

STEPS_SHOWN = 6
STEP_CHARACTERS = 400
EVENTS_SHOWN = 20


@dataclass(frozen=True)
class ShownCard:
    """It has an item, a request or both: a task that ran by itself was never in the feed."""

    actor: Actor
    brain: Brain
    item: Item | None = None
    request: ApprovalRequest | None = None

    @property
    def task(self) -> Task | None:
        return task_of(self.request) if self.request else None

    @cached_property
    def policy(self) -> Policy | None:
        return policy_for(self.request) if self.request else None

    @property
    def tenant_key(self) -> str:
        """For links into the card's brain, which need not be the one that the page is in."""
        return Tenant(reader_of(self.actor), self.brain).key

    @property
    def title(self) -> str:
        return self.item.title if self.item else self.request.title if self.request else ""

    @property
    def text(self) -> str:
        return self.task.entry.body if self.task else self.item.body if self.item else ""

    @cached_property
    def body(self) -> Preview:
        return Preview.of(self.text)

    @property
    def is_waiting(self) -> bool:
        return bool(self.request and self.request.is_pending and self.request.item_id)

    @property
    def wants_answer(self) -> bool:
        return bool(self.request and self.request.wants_answer)

    @property
    def has_say(self) -> bool:
        return bool(self.policy and self.policy.gives_say_to(self.actor))

    @property
    def can_be_taken_back(self) -> bool:
        return bool(self.request and self.request.is_revocable and self.has_say)

    @property
    def role_needed(self) -> str:
        """Empty if any member could decide it, once it was assigned to them."""
        if self.policy is None or self.policy.role == Role.MEMBER:
            return ""
        return "owner" if self.policy.role == Role.OWNER else f"{self.policy.role.lower()} or above"

    @cached_property
    def signatures(self) -> list[Signature]:
        return self.policy.signatures() if self.policy else []

    @property
    def awaits_others(self) -> bool:
        """The reader has signed, and that is not enough."""
        signers = [each.member_id for each in self.signatures]
        return bool(self.policy and self.actor.id in signers and len(signers) < self.policy.people)

    @property
    def notes(self) -> list[tuple[str, str]]:
        """Each under its writer's name, or else under what it is."""
        if signed := [(each.name, each.note) for each in self.signatures if each.note]:
            return signed
        is_approved = self.request and self.request.status == RequestStatus.APPROVED
        reason = self.request.reason if self.request and is_approved else ""
        note = self.task.expert_opinion if self.task else reason
        return [("Answer" if self.wants_answer else "Note", note)] if note else []

    @property
    def can_be_put_away(self) -> bool:
        is_news = bool(self.item and self.item.is_open and not self.is_waiting)
        return is_news and self.actor.can(Permission.DECIDE_OWN)

    @property
    def needs_someone_else(self) -> bool:
        return bool(self.second_approver and self.second_approver.bars(self.actor.id))

    @cached_property
    def obstacle(self) -> str:
        """Why the reader cannot retry or roll back what the item offers to."""
        if not (self.item and self.item.is_open):
            return ""
        if self.item.offers("retry") and self.run:
            return obstacle_to_retry(actor=self.actor, run=self.run)
        if self.item.offers("roll_back") and self.suspect:
            return obstacle_to_rollback(actor=self.actor, release=self.suspect)
        return ""

    @property
    def offers(self) -> list[Action]:
        """What it offers besides an approval or an answer."""
        if not (self.item and self.item.is_open) or self.obstacle:
            return []
        may = self.has_say if self.item.is_decision else self.actor.can(Permission.DECIDE_OWN)
        usual = ("approve", "reject", "answer")
        return [action for action in self.item.actions if may and action["id"] not in usual]

    @cached_property
    def status(self) -> CardStatus:
        if self.task:
            return status_of_task(self.task)
        if self.request:
            return status_of_waitpoint(self.request, self.run)
        return status_of_item(self.item) if self.item else CardStatus("")

    @property
    def state(self) -> str:
        """Differs whenever an open card has something new to show."""
        asked = self.request
        source = asked and (asked.revision, asked.assignee_id, asked.is_revocable)
        item = self.item and (self.item.status, self.item.count)
        return f"{self.status.summary} {source} {item}"

    @cached_property
    def editor(self) -> Editor | None:
        if self.task and self.task.workflow:
            return Editor.of_instructions(self.task.action)
        if self.request and self.request.editable and self.has_arguments:
            return Editor.of_request(self.request)
        return None

    @property
    def has_arguments(self) -> bool:
        return bool(self.request and self.request.arguments is not None)

    @cached_property
    def spec(self) -> WorkflowSpec | None:
        """The workflow that will run or, once it has started, the one that did."""
        if self.task is None:
            return None
        release_id = self.task.run.release_id if self.task.run else self.brain.release_id
        return definition_of(release_id).workflows.get(self.task.workflow_code)

    @property
    def tools(self) -> tuple[str, ...]:
        return self.spec.all_tools if self.spec else ()

    @cached_property
    def run(self) -> Run | None:
        """The run that asked, failed, or filed the entry."""
        if self.task:
            return self.task.entry.filed_by_run
        if self.request:
            return run_of(self.request)
        if self.item and self.item.kind == ItemKind.FAILED_RUN:
            return Run.objects.filter(brain=self.brain, id=self.item.source_id).first()
        return None

    @cached_property
    def steps(self) -> list[Step]:
        if self.run is None or (self.request and not self.is_waiting):
            return []
        offset = max(step_count(self.run) - STEPS_SHOWN, 0)
        steps = steps_of(self.run, offset=offset, limit=STEPS_SHOWN, preview=STEP_CHARACTERS)
        return [step for step in steps if step.role != StepRole.SYSTEM]

    @cached_property
    def track_record(self) -> TrackRecord | None:
        return track_record_of(self.request) if self.request and self.request.tool else None

    @cached_property
    def second_approver(self) -> SecondApprover | None:
        return self.policy.second_approver if self.policy else None

    @cached_property
    def suspect(self) -> Release | None:
        """The release that an alert would roll back."""
        release_id = self.item and self.item.payload.get("release_id")
        releases = Release.objects.filter(brain=self.brain)
        return releases.filter(id=release_id).first() if release_id else None

    @cached_property
    def suspect_changes(self) -> list[tuple[str, Preview]]:
        """Every file that rolling back would touch, with as much of its diff as fits."""
        changes = changes_in(self.suspect) if self.suspect else []
        room = PAGE_CHARACTERS // max(len(changes), 1)
        return [(each.path, Preview.of(each.diff, room)) for each in changes]

    @property
    def receipt(self) -> Any:
        return self.item and self.item.payload.get("receipt")

    @cached_property
    def events(self) -> list[Event]:
        if self.request is None:
            return []
        return list(timeline(self.actor, self.request).reverse()[:EVENTS_SHOWN])[::-1]

    @property
    def assignees(self) -> list[Member]:
        return assignees_for(self.actor, [self.policy]) if self.policy else []


def assignees_for(actor: Actor, policies: list[Policy]) -> list[Member]:
    """The members who could decide all of these, were they assigned to them."""
    members = active_members(actor.organisation_id)
    return [member for member in members if all(each.admits(member) for each in policies)]
