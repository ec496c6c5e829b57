"""Ninety days of lopsided history, written by SQL from rows that the operations made.

One brain holds nine tenths of everything, and twenty share the rest. The rare values are all on the
oldest rows, only one workflow ever fails, and nobody has read anything.
"""

from datetime import timedelta
from typing import Any
from uuid import UUID

from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import Count
from django.test import Client
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain, Event, Member
from accounts.operations.organisations import ensure_brain
from accounts.operations.tokens import issue_key
from attention.models import Item, ItemStatus, Tally
from attention.operations.messages import send_message
from benchmarks.scale.cloning import Series, case
from core.paging import cursor_after
from engine.runs.recording import record_run, workflow_reported_to
from grading.models import Grade
from grading.operations import grade_run
from grading.scale import GREEN_FROM, ORANGE_FROM
from grading.tallies import recount
from inbox.models import Entry, Task
from inbox.operations.entries import file_entry
from inbox.operations.tasks import add_task
from workflows.models import Run, Workflow
from workflows.operations.marks import note_outside_version

TEXT = "The agent read the ticket, checked the order history and drafted a reply. " * 3
SMALL_BRAINS = 20
_RARE = "n <= 60"
_SMALL = "n % 10 = 0"
_HAS_TASK = "n % 4 = 1"
_WAITS = "n % 1000 = 1"
_GRADE = case([(_RARE, "20"), ("n % 5 = 2", "NULL")], "55 + (n * 7919) % 46")


class History:
    def __init__(self, size: int) -> None:
        self.series = Series(size)
        self.brain = Brain.objects.get()
        self.owner = Member.objects.get()
        self.actor = Actor.of_member(self.owner, self.brain)
        system = Actor.system(self.brain.organisation)
        self.small = [ensure_brain(actor=system, slug=f"small-{n}") for n in range(SMALL_BRAINS)]

    def write(self) -> dict[str, Any]:
        """Gives the names that the timed requests need."""
        self._runs()
        self._entries_and_tasks()
        self._items()
        for workflow_id in Workflow.objects.values_list("id", flat=True):
            recount(workflow_id)
        with connection.cursor() as cursor:
            # The product never analyses SQLite, so neither does this.
            if connection.vendor == "postgresql":
                cursor.execute("VACUUM ANALYZE")
        return self._names()

    def _by_brain(self, small: list[UUID], otherwise: str) -> str:
        literal = self.series.literal
        each = [(f"n % {10 * SMALL_BRAINS} = {10 * k}", literal(id)) for k, id in enumerate(small)]
        return case([(f"NOT {_SMALL}", otherwise), *each], otherwise)

    def _brain_id(self) -> str:
        return self._by_brain([each.id for each in self.small], self.series.literal(self.brain.id))

    def _workflow(self, code: str, brain: Brain | None = None) -> Workflow:
        return workflow_reported_to(Actor.system(brain or self.brain), code)

    def _runs(self) -> None:
        series = self.series
        run = record_run(actor=self.actor, workflow_code="busy", message=TEXT, response=TEXT)
        grade_run(actor=self.actor, run_name=run.id, grade=80)
        Grade.objects.update(watched=True)
        for age in (70, 50, 30, 10):
            at = timezone.now() - timedelta(days=age)
            note_outside_version(workflow=run.workflow, version=f"v{100 - age}", at=at)
        rare, flaky, busy = (
            series.literal(self._workflow(c).id) for c in ("rare", "flaky", "busy")
        )
        in_huge = case([(_RARE, rare), ("n % 4 = 3", flaky)], busy)
        bands = [
            (f"{_GRADE} >= {GREEN_FROM}", "'green'"),
            (f"{_GRADE} >= {ORANGE_FROM}", "'orange'"),
        ]
        changes = {
            "reference": series.reference,
            "brain_id": self._brain_id(),
            "workflow_id": self._by_brain(
                [self._workflow("busy", b).id for b in self.small], in_huge
            ),
            "status": case([("n % 20 = 3", "'Failed'")], "'Completed'"),
            "origin": case([(_RARE, "'chat'")], "'recorded'"),
            "grading": _GRADE,
            "band": case([*bands, (_RARE, "'red'")], "NULL"),
            "completed_at": series.moment,
        }
        series.clone(run, changes)
        graded = {"brain_id": self._brain_id(), "run_id": series.id, "value": _GRADE}
        series.clone(Grade.objects.get(), graded, f"{_GRADE} IS NOT NULL")
        about = {"subject_id": series.id, "subject_label": series.reference}
        series.clone(Event.objects.get(verb="recorded"), about | {"brain_id": self._brain_id()})

    def _entries_and_tasks(self) -> None:
        series = self.series
        entry = file_entry(actor=self.actor, title="A late refund", body=TEXT, routing_type="NOTE")
        task = add_task(actor=self.actor, entry=entry, action="Look into it.")
        common = {"reference": series.reference, "brain_id": self._brain_id()}
        entries = {
            "routing_type": case([(_RARE, "'RARE'")], "'NOTE'"),
            "status": case([(_RARE, "'PENDING'"), (_WAITS, "'PROCESSED'")], "'COMPLETED'"),
        }
        series.clone(entry, common | entries)
        coded = {w.code: series.literal(w.id) for w in Workflow.objects.filter(brain=self.brain)}
        tasks = {
            "entry_id": series.id,
            "workflow_id": case([(_RARE, coded["ANSWER"])], coded["REACT"]),
            "assignee_id": case([(_RARE, series.literal(self.owner.id))], "NULL"),
            "status": case([(_WAITS, "'AWAITING_APPROVAL'"), (_RARE, "'FAILED'")], "'COMPLETED'"),
            "decision": case([(_WAITS, "''")], "'approved'"),
            "decided_at": case([(_WAITS, "NULL")], series.moment),
            "unrouted_since": "NULL",
        }
        series.clone(task, common | tasks, _HAS_TASK)

    def _items(self) -> None:
        """Three in ten are open. Each waiting task has its item, and the rest are news."""
        series = self.series
        item = send_message(actor=Actor.system(self.brain), title="The import is done", body=TEXT)
        raised = f"{series.seconds} * 1000000"
        changes = dict.fromkeys(("raised_at", "updated_at"), series.moment) | {
            "brain_id": self._brain_id(),
            "source_id": series.reference,
            "kind": case([(_WAITS, "'waitpoint'"), (_RARE, "'failed_run'")], "'message'"),
            "attention_class": case([(_WAITS, "'decision'")], "source.attention_class"),
            "payload": case([(_WAITS, """'{"type": "task"}'""")], "source.payload"),
            "status": case([("n % 10 < 3", "'open'")], "'resolved'"),
            "recency": f"-{raised}",
            "urgency": case([(_WAITS, f"{2 * 10**17} + {raised}")], f"{7 * 10**17} - {raised}"),
        }
        series.clone(item, changes)
        Tally.objects.all().delete()
        scopes = Item.objects.filter(status=ItemStatus.OPEN).values_list("brain", "audience")
        Tally.objects.bulk_create(
            Tally(organisation=self.brain.organisation, brain_id=brain, scope=scope, count=count)
            for brain, scope, count in scopes.annotate(Count("id"))
        )

    def _names(self) -> dict[str, Any]:
        Client().force_login(self.owner.user)
        deep = UUID(int=201)  # among the oldest, with a few pages still behind it
        item = Item.objects.get(id=deep)
        return {
            "session": Session.objects.get().session_key,
            "small_key": issue_key(actor=Actor.system(self.small[0]), brain=self.small[0]),
            "deep": cursor_after(Run.objects.get(id=deep)),
            "deep_item": f"{item.recency}_{item.id.hex}",
            "item": str(item.id),
            "reference": Entry.objects.get(id=deep).reference,
            "waiting": Task.objects.get(id=UUID(int=1)).reference,
        }
