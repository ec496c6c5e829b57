"""Ninety days of lopsided history, written by SQL from rows that the operations made.

One brain holds most of everything, the rare values are all on one spell of rows, only one workflow
ever fails, and nobody has read anything.
"""

import time
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.apps import apps
from django.db import connection
from django.db.models import Count
from django.test import Client
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain, Event, Member, Role
from accounts.operations.members import add_member
from accounts.operations.organisations import ensure_brain
from accounts.operations.tokens import issue_key
from benchmarks.scale.cloning import Series, case
from benchmarks.scale.shape import Shape
from core.paging import cursor_after
from engine.runs.recording import record_run, workflow_reported_to
from feed.models import Item, ItemStatus, Tally
from feed.operations.messages import send_message
from grading.models import Grade
from grading.operations import grade_run
from grading.scale import GREEN_FROM, ORANGE_FROM
from grading.tallies import recount
from inbox.models import Entry, Task, TaskStatus
from inbox.operations.entries import file_entry
from inbox.operations.tasks import add_task
from search import triggers
from search.indexing import index_changes
from search.models import Change
from workflows.models import Headline, Run, Workflow
from workflows.operations.marks import note_outside_version

TEXT = "The agent read the ticket, checked the order history and drafted a reply. " * 3
COLLEAGUES = 50
# How far from the oldest row a deep page begins.
_DEEP = 200
_ORDER_STEP = 7919


class History:
    def __init__(self, size: int, shape: Shape) -> None:
        self.series, self.shape = Series(size), shape
        self.brain = Brain.objects.get()
        self.owner = Member.objects.get()
        self.actor = Actor.of_member(self.owner, self.brain)
        self.system = Actor.system(self.brain.organisation)
        self.small = [
            ensure_brain(actor=self.system, slug=f"small-{n}") for n in range(shape.small_brains)
        ]

    def write(self) -> dict[str, Any]:
        """Gives the names that the timed requests need."""
        triggers.remove()
        self._runs()
        self._items()
        self._entries_and_tasks()
        for workflow_id in Workflow.objects.values_list("id", flat=True):
            recount(workflow_id)
        triggers.install(apps)
        triggers.note_every_record(apps)
        _analyse()
        indexed_per_s = _index_for_search()
        _analyse()
        return self._names() | {"indexed_per_s": indexed_per_s}

    def _by_brain(self, small: list[UUID], otherwise: str) -> str:
        each = " ".join(f"WHEN {k} THEN {self.series.literal(id)}" for k, id in enumerate(small))
        chosen = f"(CASE {self.shape.which_small_brain} {each} END)"
        return case([(self.shape.is_small, chosen)], otherwise)

    def _brain_id(self) -> str:
        return self._by_brain([each.id for each in self.small], self.series.literal(self.brain.id))

    def _workflow(self, code: str, brain: Brain | None = None) -> Workflow:
        return workflow_reported_to(Actor.system(brain or self.brain), code)

    def _text(self) -> str:
        """No two rows are alike, and two common words are never in the same one."""
        shape = self.shape
        topic = case([(shape.is_rare, "'Chargeback'"), (shape.is_refund, "'Refund'")], "'Exchange'")
        order = f"' of order ' || (n * {_ORDER_STEP}) || ', parcel P' || (n % 9973)"
        return f"'{TEXT}' || {topic} || {order}"

    def _runs(self) -> None:
        series, shape = self.series, self.shape
        run = record_run(actor=self.actor, workflow_code="busy", message=TEXT, response=TEXT)
        grade_run(actor=self.actor, run_name=run.id, grade=80)
        Grade.objects.update(watched=True)
        for age in (70, 50, 30, 10):
            at = timezone.now() - timedelta(days=age)
            note_outside_version(workflow=run.workflow, version=f"v{100 - age}", at=at)
        rare, flaky, busy = (
            series.literal(self._workflow(c).id) for c in ("rare", "flaky", "busy")
        )
        in_huge = case([(shape.is_rare, rare), (shape.is_flaky, flaky)], busy)
        grade = case([(shape.is_rare, "20"), (shape.is_ungraded, "NULL")], shape.grade)
        bands = [(f"{grade} >= {GREEN_FROM}", "'green'"), (f"{grade} >= {ORANGE_FROM}", "'orange'")]
        place = {
            "brain_id": self._brain_id(),
            "workflow_id": self._by_brain(
                [self._workflow("busy", b).id for b in self.small], in_huge
            ),
        }
        changes = {
            "reference": series.reference,
            "status": case([(shape.fails, "'Failed'")], "'Completed'"),
            "origin": case([(shape.is_rare, "'chat'")], "'recorded'"),
            "response": self._text(),
            "completed_at": series.moment,
        }
        series.clone(run, place | changes)
        counted = {"value": grade, "band": case(bands, "'red'"), "run_created_at": series.moment}
        series.clone(Headline.objects.get(), place | counted, f"{grade} IS NOT NULL")
        graded = {"brain_id": self._brain_id(), "run_id": series.id, "value": grade}
        series.clone(Grade.objects.get(), graded, f"{grade} IS NOT NULL")
        event = Event.objects.get(verb="recorded")
        series.clone(event, {"subject_id": series.id, "brain_id": self._brain_id()})
        series.clone(event.text, {"subject_label": series.reference})

    def _entries_and_tasks(self) -> None:
        series, rare, waits = self.series, self.shape.is_rare, self.shape.waits
        entry = file_entry(actor=self.actor, title="A late reply", body=TEXT, routing_type="NOTE")
        task = add_task(actor=self.actor, entry=entry, action="Look into it.")
        common = {"reference": series.reference, "brain_id": self._brain_id()}
        entries = {
            "body": self._text(),
            "routing_type": case([(rare, "'RARE'")], "'NOTE'"),
            "status": case([(rare, "'PENDING'"), (waits, "'PROCESSED'")], "'COMPLETED'"),
        }
        series.clone(entry, common | entries)
        coded = {w.code: series.literal(w.id) for w in Workflow.objects.filter(brain=self.brain)}
        requests = {
            "item_id": case([(waits, series.id)], "NULL"),
            "tool": case([(rare, "'ANSWER'")], "'REACT'"),
            "assignee_id": case([(rare, series.literal(self.owner.id))], "NULL"),
            "status": case([(waits, "'PENDING'")], "'APPROVED'"),
            "decided_at": case([(waits, "NULL")], series.moment),
        }
        series.clone(task.request, common | requests, self.shape.has_task)
        tasks = {
            "entry_id": series.id,
            "request_id": series.id,
            "action": self._text(),
            "workflow_id": case([(rare, coded["ANSWER"])], coded["REACT"]),
            "status": case([(waits, "'AWAITING_APPROVAL'"), (rare, "'FAILED'")], "'COMPLETED'"),
            "unrouted_since": "NULL",
        }
        series.clone(task, common | tasks, self.shape.has_task)

    def _items(self) -> None:
        """Each waiting task has its item, and the rest are news."""
        series, shape, waits = self.series, self.shape, self.shape.waits
        item = send_message(actor=Actor.system(self.brain), title="The import is done", body=TEXT)
        raised = f"{series.seconds} * 1000000"
        changes = dict.fromkeys(("raised_at", "updated_at"), series.moment) | {
            "brain_id": self._brain_id(),
            "source_id": series.reference,
            "body": self._text(),
            "kind": case([(waits, "'waitpoint'"), (shape.is_rare, "'failed_run'")], "'message'"),
            "attention_class": case([(waits, "'decision'")], "source.attention_class"),
            "payload": case([(waits, """'{"type": "task"}'""")], "source.payload"),
            "status": case([(shape.is_open, "'open'")], "'resolved'"),
            "recency": f"-{raised}",
            "urgency": case([(waits, f"{2 * 10**17} + {raised}")], f"{7 * 10**17} - {raised}"),
        }
        series.clone(item, changes)
        Tally.objects.all().delete()
        scopes = Item.objects.filter(status=ItemStatus.OPEN).values_list("brain", "audience")
        Tally.objects.bulk_create(
            Tally(organisation=self.brain.organisation, brain_id=brain, scope=scope, count=count)
            for brain, scope, count in scopes.annotate(Count("id"))
        )

    def _names(self) -> dict[str, Any]:
        colleagues = [
            add_member(actor=self.system, email=f"{n}@bench.example", role=Role.values[n % 5])
            for n in range(COLLEAGUES)
        ]
        run = Run.objects.filter(brain=self.brain).order_by("created_at")[_DEEP]
        item = Item.objects.get(id=run.id)
        waiting = Task.objects.filter(brain=self.brain, status=TaskStatus.AWAITING_APPROVAL)
        return {
            "session": _session_of(self.owner),
            "sessions": " ".join(map(_session_of, colleagues)),
            "small_key": issue_key(actor=Actor.system(self.small[0]), brain=self.small[0]),
            "order": str(run.id.int * _ORDER_STEP),
            "deep": cursor_after(run),
            "deep_item": f"{item.recency}_{item.id.hex}",
            "item": str(item.id),
            "reference": Entry.objects.get(id=run.id).reference,
            "waiting": waiting.earliest("created_at").reference,
        }


def _session_of(member: Member) -> str:
    browser = Client()
    browser.force_login(member.user)
    return str(browser.session.session_key)


def _analyse() -> None:
    """The product never analyses SQLite, so neither does this."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("VACUUM ANALYZE")


def _index_for_search() -> int:
    """Records a second, while the worker's own function works through them all."""
    records = left = Change.objects.count()
    began, before = time.perf_counter(), None
    while left != before:
        index_changes()
        before, left = left, Change.objects.count()
    return round((records - left) / (time.perf_counter() - began))
