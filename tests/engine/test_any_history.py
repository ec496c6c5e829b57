"""Whatever people and agents do, in whatever order, three things stay true."""

from collections import Counter, defaultdict

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from accounts.actor import Actor
from approvals.models import ApprovalRequest
from core.errors import Conflict
from engine.runs.finishing import finish_run
from feed.models import Item
from grading.operations import clear_correction, correct_grade
from inbox.models import Entry, Task
from inbox.operations.tasks import retry_task
from tests.support.tenants import deploy_files, workflow
from tests.support.work import sweep, work
from workflows.models import Headline, Run

APPROVALS_NEEDED = {"AUTO": 0, "ONE": 1, "TWO": 2}
ENDINGS = {"COMPLETED", "FAILED", "CANCELLED"}
MAY_BECOME = {
    Entry: {"PENDING": {"PROCESSED", "COMPLETED"}, "PROCESSED": {"COMPLETED"}},
    Task: {
        "PENDING": {"AWAITING_APPROVAL", "RUNNING", *ENDINGS},
        "AWAITING_APPROVAL": {"RUNNING", *ENDINGS},
        "RUNNING": ENDINGS,
    },
    ApprovalRequest: {
        "PENDING": {"APPROVED", "REJECTED", "EXPIRED", "WITHDRAWN"},
        "APPROVED": {"REJECTED", "EXPIRED", "WITHDRAWN"},
    },
}

picks = st.integers(0, 5)
people = st.sampled_from(["manager", "admin", "member", "viewer"])
keys = st.sampled_from(["plain key", "approving key"])
codes = st.sampled_from([*APPROVALS_NEEDED, None])
wordings = st.sampled_from([None, None, "Refund 10.", "Refund 1000."])


def files(text):
    return (
        workflow("AUTO", text, type="TRIGGERED", trigger="inbox:AUTO")
        | workflow("ONE", text, type="TRIGGERED")
        | workflow("TWO", text, type="TRIGGERED", approvers=2, trigger="inbox:TWO")
    )


def rows_of(model):
    """Of requests, only the waitpoints: a task stands for its own."""
    return model.objects.exclude(type="TASK") if model is ApprovalRequest else model.objects.all()


def nth(model, pick):
    rows = list(rows_of(model).order_by("-created_at", "-id")[:6])
    return rows[pick % len(rows)]


def what_would_run(source):
    if isinstance(source, Task):
        return source.revision, source.workflow_code, source.action
    return source.revision, source.arguments_json, source.edited_json


class History(RuleBasedStateMachine):
    def __init__(self, brain, clients, members, reached):
        super().__init__()
        self.start = transaction.savepoint()
        brain.refresh_from_db()
        self.brain, self.clients, self.members, self.reached = brain, clients, members, reached
        self.statuses, self.judged, self.corrected = {}, {}, {}
        # Our own record of who, having the right, approved exactly what.
        self.approvals = defaultdict(set)
        self.claimants = defaultdict(set)

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    def call(self, who, method, path, **body):
        response = getattr(self.clients[who], method)(path, body)
        assert response.status_code in (200, 201, 202, 403, 404, 409), response.content
        return response.status_code < 300

    @initialize()
    def begin(self):
        self.call("plain key", "post", "/runs", workflowCode="outside")
        self.ask(approvers=2)
        self.file_entry("TWO")
        self.add_task(pick=0, code="ONE")
        work()
        self.approve(ApprovalRequest, pick=0, turns=[("manager", None)])

    @rule(code=codes)
    def file_entry(self, code):
        assert self.call("plain key", "post", "/inbox", title="Late", body="Why", routingType=code)

    @rule(
        pick=picks,
        change=st.sampled_from(
            [
                {"status": "PENDING"},
                {"status": "PROCESSED"},
                {"status": "COMPLETED"},
                {"body": "More"},
            ]
        ),
    )
    def change_entry(self, pick, change):
        self.call("plain key", "patch", f"/inbox/{nth(Entry, pick).id}", **change)

    @rule(pick=picks, code=codes)
    def add_task(self, pick, code):
        self.call("plain key", "post", f"/inbox/{nth(Entry, pick).id}/tasks", workflowCode=code)

    @rule(
        who=keys,
        pick=picks,
        change=st.one_of(
            st.fixed_dictionaries(
                {
                    "status": st.sampled_from(
                        ["RUNNING", "PENDING", "AWAITING_APPROVAL", *sorted(ENDINGS)]
                    )
                }
            ),
            st.fixed_dictionaries({"action": wordings}),
            st.fixed_dictionaries({"workflowCode": codes}),
            st.just({"assignedTo": "member@acme.example"}),
        ),
    )
    def change_task(self, who, pick, change):
        task = nth(Task, pick)
        is_done = self.call(who, "patch", f"/inbox/{task.entry_id}/tasks/{task.id}", **change)
        is_approval = change == {"status": "RUNNING"} and who == "approving key"
        # Where a workflow counts its approvers, they must be people.
        if is_done and is_approval and task.workflow_code != "TWO":
            self.approvals[task.id, what_would_run(task)].add(who)

    @rule(approvers=st.integers(1, 2))
    def ask(self, approvers):
        request = {"title": "May I?", "arguments": {"action": "Refund 5."}, "approvers": approvers}
        key = f"key {ApprovalRequest.objects.count()}"
        assert self.call("plain key", "post", "/waitpoints", key=key, **request)

    @rule(
        kind=st.sampled_from([Task, ApprovalRequest]),
        pick=picks,
        turns=st.lists(st.tuples(people, wordings), min_size=1, max_size=3),
    )
    def approve(self, kind, pick, turns):
        for who, wording in turns:
            source = nth(kind, pick)
            is_theirs = who == "member" and source.assignee == self.members[who]
            edit = {"arguments": wording and {"action": wording}, "revision": source.revision}
            is_done = self.call(who, "post", f"{self._address_of(source)}/approve", **edit)
            if is_done and (is_theirs or who in ("manager", "admin")):
                source.refresh_from_db()
                self.approvals[source.id, what_would_run(source)].add(who)

    @rule(who=people, kind=st.sampled_from([Task, ApprovalRequest]), pick=picks)
    def reject(self, who, kind, pick):
        self.call(who, "post", f"{self._address_of(nth(kind, pick))}/reject")

    @rule(pick=picks, is_overdue=st.booleans())
    def give_up(self, pick, is_overdue):
        waitpoint = nth(ApprovalRequest, pick)
        if is_overdue:
            waitpoint.change(expires_at=waitpoint.expires_at and timezone.now())
            sweep()
        else:
            self.call("plain key", "delete", f"/waitpoints/{waitpoint.id}")

    @rule(pick=picks, claimants=st.lists(st.sampled_from(["one", "two"]), min_size=1, max_size=2))
    def claim(self, pick, claimants):
        waitpoint = nth(ApprovalRequest, pick)
        for claimant in claimants:
            if self.call(
                "plain key", "post", f"/waitpoints/{waitpoint.id}/claim", claimant=claimant
            ):
                self.claimants[waitpoint.id].add(claimant)

    @rule(who=people, pick=picks, state=st.sampled_from(["resolved", "read", "unread"]))
    def tidy_the_feed(self, who, pick, state):
        item = nth(Item, pick)
        self.call(who, "patch", f"/api/v1/inbox/{item.id}", state=state)
        self.call(who, "post", "/api/v1/inbox/bulk", ids=[item.id], state=state)

    @rule(text=st.sampled_from(["Be kind.", "Be brief."]))
    def deploy(self, text):
        deploy_files(self.brain, files(text), learning_mode="high")

    @rule()
    def let_the_worker_work(self):
        work()

    @rule()
    def fail_and_retry(self):
        for task in Task.objects.filter(status="RUNNING")[:1]:
            finish_run(task.run, error="The shop is down.")
            retry_task(actor=Actor.of_member(self.members["manager"]), task=task)

    @rule(pick=picks, grade=st.sampled_from([0, 50, 100]), how=st.sampled_from("jcx"))
    def grade(self, pick, grade, how):
        run, manager = nth(Run, pick), Actor.of_member(self.members["manager"])
        if how == "j":
            assert self.call("plain key", "put", f"/runs/{run.id}/grading", grading=grade)
            self.judged[run.id] = grade
        elif how == "c":
            correct_grade(actor=manager, run_name=run.id, grade=grade, reason="I read it.")
            self.corrected[run.id] = grade
        elif self.corrected.pop(run.id, None) is not None:
            clear_correction(actor=manager, run_name=run.id)
        else:
            with pytest.raises(Conflict):
                clear_correction(actor=manager, run_name=run.id)
        counted = dict(Headline.objects.values_list("run", "value"))
        assert counted == self.judged | self.corrected

    @invariant()
    def states_only_move_forward(self):
        for model, onward in MAY_BECOME.items():
            for record, status in rows_of(model).values_list("id", "status"):
                was = self.statuses.get(record, status)
                assert status == was or status in onward.get(was, ()), (model, was, status)
                self.statuses[record] = status

    @invariant()
    def nothing_runs_without_the_approval_it_needs(self):
        tasks = Task.objects.exclude(run=None).select_related("run", "workflow")
        assert Run.objects.filter(origin="task").count() == len(tasks)
        for task in tasks:
            approvers = self.approvals[task.id, what_would_run(task)]
            assert len(approvers) >= APPROVALS_NEEDED[task.workflow_code]
            assert (task.run.workflow_id, task.run.input) == (task.workflow_id, task.action)
            self.reached.add(task.workflow_code)
        for waitpoint in rows_of(ApprovalRequest):
            is_approved = waitpoint.status == "APPROVED"
            assert len(self.claimants[waitpoint.id]) <= is_approved
            if is_approved:
                approvers = self.approvals[waitpoint.id, what_would_run(waitpoint)]
                assert len(approvers) >= waitpoint.approvers
                self.reached.add("waitpoint")

    @invariant()
    def each_live_decision_has_exactly_one_open_item(self):
        tasks = Task.objects.filter(status="AWAITING_APPROVAL").values_list("reference", flat=True)
        waitpoints = rows_of(ApprovalRequest).filter(status="PENDING").values_list("id", flat=True)
        items = Item.objects.filter(attention_class="decision", status="open")
        assert Counter(items.values_list("source_id", flat=True)) == Counter(
            map(str, [*tasks, *waitpoints])
        )

    @staticmethod
    def _address_of(source):
        return f"/api/v1/waitpoints/{source.reference if isinstance(source, Task) else source.id}"


@pytest.mark.parametrize(
    "histories", [6, pytest.param(150, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])]
)
def test_no_history_breaks_an_invariant(brain, member, api, approving_api, api_as, histories):
    deploy_files(brain, files("Be kind."), learning_mode="high")
    roles = ("manager", "admin", "member", "viewer")
    members = {role: member(role.upper(), f"{role}@acme.example") for role in roles}
    clients = {role: api_as(each) for role, each in members.items()}
    clients |= {"plain key": api, "approving key": approving_api}
    reached = set()

    run_state_machine_as_test(
        seed(histories)(lambda: History(brain, clients, members, reached)),
        settings=settings(
            max_examples=histories,
            stateful_step_count=40,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )

    expected = {*APPROVALS_NEEDED, "waitpoint"}
    assert reached == expected if histories > 100 else reached, "too little was ever approved"
