"""Sixty days of graded sample runs, with one change that helped and one that hurt.

Operations act now, so the past is written as rows. It is never presented as a model's work.
"""

import json
import random
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from accounts.actor import Actor
from accounts.events import new_event, store_events
from accounts.models import Brain, Event, Record
from approvals.models import ApprovalRequest, RequestStatus, RequestType
from brains.edits import replace_in_file
from demo.tickets import TICKETS, Ticket
from engine.releases.edits import edit_brain
from grading.models import Grade, GradeSource
from grading.scale import GREEN_FROM, HIGHEST, ORANGE_FROM, band_of
from grading.tallies import recount
from inbox.models import Entry, EntryStatus, Task, TaskStatus
from workflows.actors import actor_of
from workflows.models import Headline, Origin, Run, RunStatus, Step, StepRole, Workflow

DAYS = 60
AUTHOR = "Sample data"
_NOTE = "Sample data. This run was written as an example; no model produced it."
_SKILL = "skills/support/SUP101-writing-a-reply.md"
_END_OF_RULES = "\n\n## Before you send"
_FIRST_MEAN = 68
# Days ago: the rule that was approved, the finding behind it, and the mean grade from then on.
_CHANGES = {
    38: (
        "Give a date for everything that you say will happen",
        "Most low-graded replies say *soon* or *shortly*, and the customer writes again.",
        86,
    ),
    9: (
        "Keep every reply to a single sentence",
        "Several replies run to four sentences, which customers on a phone may not read.",
        66,
    ),
}
_QUIET_DAYS = (47, 24, 23)


def write_history(brain: Brain) -> None:
    history = _History(brain)
    mean = _FIRST_MEAN
    for days_ago in range(DAYS, 0, -1):
        start = history.now - timedelta(days=days_ago)
        if days_ago in _CHANGES:
            rule, finding, mean = _CHANGES[days_ago]
            history.add_rule(rule, finding, at=start)
        if days_ago not in _QUIET_DAYS:
            history.add_day(start, mean)
    history.store()


class _History:
    def __init__(self, brain: Brain) -> None:
        self.now = timezone.now()
        self._brain = brain
        self._actor = Actor.system(brain, name=AUTHOR)
        self._workflows = {each.code: each for each in Workflow.objects.filter(brain=brain)}
        self._chance = random.Random(7)
        self._runs: list[Run] = []
        self._steps: list[Step] = []
        self._grades: list[Grade] = []
        self._headlines: list[Headline] = []
        self._events: list[Event] = []

    def add_day(self, start: datetime, mean: float) -> None:
        for _ in range(self._chance.randint(6, 10)):
            at = start + timedelta(minutes=self._chance.uniform(5, 23 * 60))
            ticket, order = self._chance.choice(TICKETS), f"H{self._chance.randint(10_000, 99_999)}"
            self._add_answer(ticket, order, at, self._grade_near(mean, 12))
            sorting = self._run(
                "WF-SORT-TICKET", at, ticket.question.format(order=order), ticket.queue
            )
            self._add_steps(sorting)
            if self._chance.random() < 0.7:
                self._grade(sorting, self._grade_near(91, 6))

    def add_rule(self, rule: str, finding: str, *, at: datetime) -> None:
        """An approved task that edited the skill. The edit itself is real, and can be undone."""
        entry = self._entry(rule, finding, at - timedelta(hours=3), routing_type="SKILL_UPDATE")
        reply = f'New rule for "Writing a reply": {rule}'
        run = self._run("WF-ADD-REPLY-RULE", at, "", reply, origin=Origin.TASK)
        self._add_steps(run)
        self.store()
        request = ApprovalRequest.objects.create(
            brain=self._brain,
            type=RequestType.TASK,
            title=entry.title,
            tool=run.workflow.code,
            status=RequestStatus.APPROVED,
            decided_by=AUTHOR,
            decided_at=at,
            created_at=entry.created_at,
        )
        task = Task.objects.create(
            id=request.id,
            reference=request.reference,
            request=request,
            brain=self._brain,
            entry=entry,
            workflow=run.workflow,
            run=run,
            status=TaskStatus.COMPLETED,
            response=reply,
            created_at=entry.created_at,
            updated_at=at,
        )
        self._event(task, "approved", at)
        self._event(task, "completed", run.completed_at or at)
        added = f"\n- {rule}.{_END_OF_RULES}"
        edit_brain(
            actor=actor_of(run),
            run=run,
            draft=lambda live: replace_in_file(live, path=_SKILL, old=_END_OF_RULES, new=added),
            at=at,
        )
        self._brain.refresh_from_db()

    def store(self) -> None:
        Run.objects.bulk_create(self._runs)
        Headline.objects.bulk_create(self._headlines)
        Step.objects.bulk_create(self._steps)
        Grade.objects.bulk_create(sorted(self._grades, key=lambda grade: grade.created_at))
        store_events(self._events)
        for workflow_id in {run.workflow_id for run in self._runs}:
            recount(workflow_id)
        self._runs, self._steps, self._grades, self._events = [], [], [], []
        self._headlines = []

    def _add_answer(self, ticket: Ticket, order: str, at: datetime, grade: int) -> None:
        reply = ticket.good_reply if grade >= GREEN_FROM - 10 else ticket.poor_reply
        run = self._run(
            "WF-SUPPORT", at, ticket.question.format(order=order), reply.format(order=order)
        )
        call = {"id": "call_1", "name": "get_order", "arguments": {"order_number": order}}
        self._add_steps(
            run,
            {"role": StepRole.ASSISTANT, "tool_calls": [call]},
            {
                "role": StepRole.TOOL,
                "tool_call_id": call["id"],
                "tool_name": call["name"],
                "arguments": call["arguments"],
                "content": json.dumps({"order": order, "status": ticket.order_status}),
            },
        )
        entry = None
        if grade < ORANGE_FROM + 5:
            evidence = f"The customer wrote:\n\n> {run.input}\n\nThe reply was:\n\n> {run.response}"
            entry = self._entry(ticket.fault, evidence, at, routing_type="EVAL", about=run)
        self._grade(run, grade, entry)

    def _run(
        self, code: str, at: datetime, asked: str, reply: str, origin: str = Origin.API
    ) -> Run:
        run = Run(
            brain=self._brain,
            workflow=self._workflows[code],
            release_id=self._brain.release_id,
            version="1",
            origin=origin,
            status=RunStatus.COMPLETED,
            input=asked,
            response=reply,
            notes=[_NOTE],
            created_at=at,
            started_at=at,
            completed_at=at + timedelta(seconds=self._chance.uniform(1.5, 7)),
        )
        self._runs.append(run)
        return run

    def _add_steps(self, run: Run, *between: dict[str, Any]) -> None:
        asked = [{"role": StepRole.USER, "content": run.input}] if run.input else []
        steps = [*asked, *between, {"role": StepRole.ASSISTANT, "content": run.response}]
        each_takes = ((run.completed_at or run.created_at) - run.created_at) / len(steps)
        for position, fields in enumerate(steps):
            began = run.created_at + position * each_takes
            times = {"started_at": began, "created_at": began + each_takes}
            self._steps.append(Step(run=run, position=position, **times, **fields))
        run.step_count = len(steps)

    def _entry(
        self, title: str, body: str, at: datetime, *, routing_type: str, about: Run | None = None
    ) -> Entry:
        entry = Entry.objects.create(
            brain=self._brain,
            title=title,
            body=body,
            source=f"Sample eval of run {about.reference}" if about else "Sample eval",
            routing_type=routing_type,
            status=EntryStatus.COMPLETED,
            filed_by=AUTHOR,
            created_at=at,
            updated_at=at,
        )
        self._event(entry, "filed", at)
        return entry

    def _grade(self, run: Run, value: int, entry: Entry | None = None) -> None:
        self._headlines.append(
            Headline(
                run=run,
                value=value,
                band=band_of(value),
                entry_reference=entry.reference if entry else "",
                **Headline.repeated_from(run),
            )
        )
        self._grades.append(
            Grade(
                brain=self._brain,
                run=run,
                source=GradeSource.JUDGE,
                value=value,
                entry=entry,
                given_by=AUTHOR,
                created_at=run.created_at + timedelta(minutes=1),
            )
        )

    def _grade_near(self, mean: float, deviation: float) -> int:
        return max(0, min(HIGHEST, round(self._chance.gauss(mean, deviation))))

    def _event(self, subject: Record, verb: str, at: datetime) -> None:
        event = new_event(actor=self._actor, subject=subject, verb=verb)
        event.created_at = at
        self._events.append(event)
