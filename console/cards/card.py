"""All that one card shows, read as the template asks for it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from accounts.actor import Actor
from accounts.events import timeline
from accounts.models import Brain, Event, Member
from accounts.permissions import Permission
from accounts.queries import active_members
from accounts.signatures import has_signed
from approvals.models import Waitpoint, WaitpointType
from approvals.queries.credentials import SecondApprover, second_approver_for
from approvals.queries.requests import run_of
from brains import WorkflowSpec
from console.cards.editing import Editor
from console.cards.standing import (
    Standing,
    standing_of_item,
    standing_of_task,
    standing_of_waitpoint,
)
from console.previews import Preview
from console.scopes import Scope
from engine.feed.retrying import obstacle_to_retry
from engine.feed.track_record import track_record_of_tool
from engine.releases.rollbacks import obstacle_to_rollback
from feed.models import Action, Item, ItemKind
from feed.queries.items import reader_of
from inbox.models import Task, TaskStatus
from inbox.queries import TrackRecord, track_record_of_workflow
from traces.queries.transcript import step_count, steps_of
from workflows.models import Release, Run, Step, StepRole
from workflows.queries.files import changes_in
from workflows.queries.releases import definition_of

STEPS_SHOWN = 6
STEP_CHARACTERS = 400
EVENTS_SHOWN = 20
FILES_SHOWN = 3
DIFF_CHARACTERS = 4_000


@dataclass(frozen=True)
class ShownCard:
    """It has an item, a task or both: a task that ran by itself was never in the feed."""

    actor: Actor
    brain: Brain
    item: Item | None = None
    task: Task | None = None
    waitpoint: Waitpoint | None = None

    @property
    def source(self) -> Task | Waitpoint | None:
        return self.task or self.waitpoint

    @property
    def scope_key(self) -> str:
        """For links into the card's brain, which need not be the one that the page is in."""
        return Scope(reader_of(self.actor), self.brain).key

    @property
    def title(self) -> str:
        return self.item.title if self.item else self.task.entry.title if self.task else ""

    @property
    def text(self) -> str:
        return self.task.entry.body if self.task else self.item.body if self.item else ""

    @cached_property
    def body(self) -> Preview:
        return Preview.of(self.text)

    @property
    def is_waiting(self) -> bool:
        if self.task:
            return self.task.status == TaskStatus.AWAITING_APPROVAL
        return bool(self.waitpoint and self.waitpoint.is_pending)

    @property
    def wants_answer(self) -> bool:
        return bool(self.waitpoint and self.waitpoint.wants_answer)

    @property
    def has_say(self) -> bool:
        return bool(self.source and self.actor.can_decide(self.source.assignee_id))

    @property
    def has_signed(self) -> bool:
        return bool(self.source and has_signed(self.source.signatures, actor=self.actor))

    @property
    def can_be_put_away(self) -> bool:
        is_news = bool(self.item and self.item.is_open and not self.is_waiting)
        return is_news and self.actor.can(Permission.DECIDE_OWN)

    @property
    def needs_someone_else(self) -> bool:
        return bool(self.second_approver and self.second_approver.bars(self.actor))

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
    def standing(self) -> Standing:
        if self.task:
            return standing_of_task(self.task)
        if self.waitpoint:
            return standing_of_waitpoint(self.waitpoint, self.run)
        return standing_of_item(self.item) if self.item else Standing("")

    @property
    def state(self) -> str:
        """Differs whenever an open card has something new to show."""
        source = self.source and (self.source.revision, self.source.assignee_id)
        item = self.item and (self.item.status, self.item.count)
        return f"{self.standing.summary} {source} {item}"

    @cached_property
    def editor(self) -> Editor | None:
        if self.task and self.task.workflow:
            return Editor.of_instructions(self.task.action)
        if self.waitpoint and self.waitpoint.editable and self.has_arguments:
            return Editor.of_arguments(self.waitpoint.arguments, self.waitpoint.schema)
        return None

    @property
    def has_arguments(self) -> bool:
        return bool(self.waitpoint and self.waitpoint.arguments is not None)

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
        if self.waitpoint:
            return run_of(self.waitpoint)
        if self.item and self.item.kind == ItemKind.FAILED_RUN:
            return Run.objects.filter(brain=self.brain, id=self.item.source_id).first()
        return None

    @cached_property
    def steps(self) -> list[Step]:
        if self.run is None or (self.source and not self.is_waiting):
            return []
        offset = max(step_count(self.run) - STEPS_SHOWN, 0)
        steps = steps_of(self.run, offset=offset, limit=STEPS_SHOWN, preview=STEP_CHARACTERS)
        return [step for step in steps if step.role != StepRole.SYSTEM]

    @cached_property
    def track_record(self) -> TrackRecord | None:
        if self.task and self.task.workflow:
            return track_record_of_workflow(self.task.workflow)
        if self.waitpoint and self.waitpoint.tool:
            return track_record_of_tool(
                actor=self.actor, brain=self.brain, tool=self.waitpoint.tool
            )
        return None

    @cached_property
    def second_approver(self) -> SecondApprover | None:
        if self.waitpoint and self.waitpoint.type == WaitpointType.CREDENTIAL:
            return second_approver_for(self.waitpoint)
        return None

    @cached_property
    def suspect(self) -> Release | None:
        """The release that an alert would roll back."""
        release_id = self.item and self.item.payload.get("release_id")
        releases = Release.objects.filter(brain=self.brain)
        return releases.filter(id=release_id).first() if release_id else None

    @property
    def suspect_changes(self) -> list[tuple[str, Preview]]:
        """Its first files, each with its diff."""
        changes = changes_in(self.suspect)[:FILES_SHOWN] if self.suspect else []
        return [(each.path, Preview.of(each.diff, DIFF_CHARACTERS)) for each in changes]

    @property
    def receipt(self) -> Any:
        return self.item and self.item.payload.get("receipt")

    @cached_property
    def events(self) -> list[Event]:
        if self.source is None:
            return []
        return list(timeline(self.actor, self.source).reverse()[:EVENTS_SHOWN])[::-1]

    @property
    def members(self) -> QuerySet[Member]:
        return active_members(self.actor.organisation_id)
