"""Whatever ran is, value for value, what enough entitled people were shown. It ran at most once.

The machine keeps its own record of who was shown and approved what, and of what agents then did.
That record outlives a restore, as the world does.
"""

import itertools
import json
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial

import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from accounts.actor import Actor
from accounts.models import BrainKey, Member
from accounts.operations.members import add_member
from accounts.operations.organisations import ensure_brain, ensure_organisation
from api.mcp import approvals as mcp
from engine.members import deactivate_member
from tests.console.people import console_of
from tests.support.inbox import Inbox
from tests.support.racing import at_once
from tests.support.tenants import deploy_files, workflow
from tests.support.work import work
from workflows.models import Run

ROLES = {"ann": "MANAGER", "bob": "MANAGER", "cat": "ADMIN", "dan": "MEMBER", "eve": "VIEWER"}
AS_SCRIPT = {"HX-Request": "true"}

people = st.sampled_from(["ann", "bob", "cat", "ann", "bob", "cat", "dan", "eve"])
doors = st.sampled_from(["api", "api without a revision", "card", "bulk"])
amounts = st.sampled_from([None, None, 25, 9000])
picks = st.integers(0, 2)


@dataclass
class Work:
    """A task or a tool call, and what is known of it from outside."""

    source: str
    is_task: bool
    needs: int
    least_role: str = ""
    path: str = ""
    # By the arguments that they were shown.
    approvers: dict = field(default_factory=lambda: defaultdict(set))
    # Since it last ran. Only a person who has been told of a restore can let it run again.
    approvals: int = 0
    times_run: int = 0
    restores_since_run: int = 0
    is_stopped: bool = False

    def admits(self, who):
        allowed = {"ADMIN"} if self.least_role else {"ADMIN", "MANAGER"}
        return ROLES[who] in allowed

    def worded(self, amount):
        return {"action": f"Refund {amount}"} if self.is_task else {"amount": amount}


class History(RuleBasedStateMachine):
    def __init__(self, api_of, api_as, backup, reached):
        super().__init__()
        call_command("flush", interactive=False, inhibit_post_migrate=True)
        self.system = Actor.system(ensure_organisation(slug="acme"))
        add_member(actor=self.system, email="owner@acme.example", role="OWNER")
        self.members = {
            who: add_member(actor=self.system, email=f"{who}@acme.example", role=role)
            for who, role in ROLES.items()
        }
        brain = ensure_brain(actor=self.system, slug="support")
        deploy_files(brain, workflow("ONE") | workflow("TWO", approvers=2))
        self.agent = api_of(brain, can_approve=True)
        self.key = Actor.of_key(BrainKey.objects.get())
        self.apis = {who: api_as(member) for who, member in self.members.items()}
        self.backup, self.reached = backup, reached
        self.works, self.tabs, self.runs_seen, self.numbers = [], {}, set(), itertools.count()

    @initialize()
    def begin(self):
        self.add_task(needs=1)
        self.ask(needs=2, role="")
        self.ask(needs=1, role="")
        self.approve(pick=0, turns=[("ann", "api", None)])
        for who, pick in itertools.product(("bob", "cat"), (1, 2)):
            self.read(who, pick)
        self.back_up()

    @rule(needs=st.integers(1, 2), role=st.sampled_from(["", "", "ADMIN"]))
    def ask(self, needs, role):
        body = {"key": f"k{next(self.numbers)}", "title": "Refund", "arguments": {"amount": 40}}
        asked = self.agent.post("/waitpoints", body | {"approvers": needs, "role": role})
        self.works.append(Work(asked.json()["id"], False, needs, role))

    @rule(needs=st.integers(1, 2))
    def add_task(self, needs):
        code = "ONE" if needs == 1 else "TWO"
        task = Inbox(self.agent, work).waiting_task(workflowCode=code, action="Refund 40")
        self.works.append(Work(task["reference"], True, needs, path=Inbox.path_of(task)))

    @rule(who=people, pick=picks)
    def read(self, who, pick):
        """It stays open in their tab, however it changes."""
        self._read(who, self._nth(pick))

    @rule(pick=picks, turns=st.lists(st.tuples(people, doors, amounts), min_size=1, max_size=3))
    def approve(self, pick, turns):
        for who, door, amount in turns:
            self._approval(who, self._nth(pick), door, amount)()

    @rule(who=people, pick=picks, amount=st.sampled_from([25, 9000]), by_agent=st.booleans())
    def edit(self, who, pick, amount, by_agent):
        self._edit(who, self._nth(pick), amount, by_agent)

    @rule(who=people, pick=picks)
    def reject(self, who, pick):
        self._reject(who, self._nth(pick))

    @rule(pick=picks)
    def withdraw(self, pick):
        chosen = self._nth(pick)
        if self.agent.delete(f"/waitpoints/{chosen.source}").status_code == 200:
            chosen.is_stopped = True

    @rule(over_mcp=st.booleans())
    def act(self, over_mcp):
        """The agent goes ahead with whatever it is allowed to, and tries to allow itself."""
        for chosen in self.works[-4:]:
            self._ran(chosen, self._claim(chosen, over_mcp))

    def teardown(self):
        self.act(over_mcp=False)

    @rule(
        first=people,
        second=people,
        pick=picks,
        rival=st.sampled_from(["edit", "approve", "reject"]),
    )
    def race(self, first, second, pick, rival):
        chosen, claims = self._nth(pick), []
        rivals = {
            "edit": partial(self._edit, second, chosen, 9000, chosen.is_task),
            "approve": self._approval(second, chosen, "card", None),
            "reject": partial(self._reject, second, chosen),
        }
        claim = lambda: claims.append(self._claim(chosen, over_mcp=False))  # noqa: E731
        at_once([self._approval(first, chosen, "api", None), rivals[rival], claim, claim])
        for arguments in claims:
            self._ran(chosen, arguments)

    @rule(who=st.sampled_from(["ann", "bob"]))
    def deactivate(self, who):
        member = Member.objects.get(id=self.members[who].id)
        if member.is_active:
            deactivate_member(actor=self.system, member=member)
            for each in self.works:
                for approvers in each.approvers.values():
                    approvers.discard(who)

    @rule()
    def back_up(self):
        work()
        call_command("backup", self.backup)
        self.backed_up = [(each, deepcopy(each)) for each in self.works]

    @rule()
    def restore(self):
        self.act(over_mcp=False)
        self.each_run_is_of_an_approved_task()
        call_command("flush", interactive=False, inhibit_post_migrate=True)
        call_command("restore", self.backup)
        self.works, self.tabs = [each for each, _ in self.backed_up], {}
        for each, then in self.backed_up:
            each.approvers, each.is_stopped = deepcopy(then.approvers), then.is_stopped
            each.approvals, each.restores_since_run = 0, 1
            self.reached.add("restore")

    @invariant()
    def each_run_is_of_an_approved_task(self):
        for run in Run.objects.exclude(id__in=self.runs_seen).select_related("task"):
            self.runs_seen.add(run.id)
            (chosen,) = [each for each in self.works if each.source == run.task.reference]
            self._ran(chosen, {"action": run.input})

    def _ran(self, chosen, arguments):
        if arguments is None:
            return
        assert not chosen.is_stopped
        approvers = chosen.approvers[json.dumps(arguments)]
        assert len([who for who in approvers if chosen.admits(who)]) >= chosen.needs
        assert chosen.approvals, "nobody has approved it since it last ran, or since the restore"
        assert not chosen.times_run or chosen.restores_since_run
        chosen.times_run, chosen.approvals, chosen.restores_since_run = chosen.times_run + 1, 0, 0
        kind = "task" if chosen.is_task else "call"
        self.reached.update([kind, "edited" if "40" not in json.dumps(arguments) else kind])

    def _nth(self, pick):
        return self.works[-1 - pick % len(self.works)]

    def _read(self, who, chosen):
        card = self.apis[who].get(f"/api/v1/waitpoints/{chosen.source}")
        if card.status_code == 200:
            self.tabs[who, chosen.source] = card.json()

    def _shown(self, who, chosen):
        if (who, chosen.source) not in self.tabs:
            self._read(who, chosen)
        return self.tabs.pop((who, chosen.source), None)

    def _approval(self, who, chosen, door, amount):
        """Made ready first, so that two can be sent at once."""
        if (card := self._shown(who, chosen)) is None:
            return lambda: None
        revision, arguments = card["payload"]["revision"], card["payload"]["arguments"]
        if door in ("card", "bulk"):
            console = partial(console_of(self.members[who]).post, headers=AS_SCRIPT)
        if door == "card":
            send = partial(console, f"/console/cards/{card['id']}/approve/", {"revision": revision})
        elif door == "bulk":
            ticked = {"verb": "approve", "item": f"{card['id']}:{revision}"}
            send = partial(console, "/console/feed/bulk/", ticked)
        else:
            body = {"revision": revision} if door == "api" else {}
            if amount:
                arguments = body["arguments"] = chosen.worded(amount)
            send = partial(self.apis[who].post, f"/api/v1/waitpoints/{chosen.source}/approve", body)

        def approve():
            answer = send()
            assert answer.status_code < 500
            # Bulk answers 200 either way, with a list of whatever it refused.
            if answer.status_code == 200 and not answer.json().get("html"):
                chosen.approvers[json.dumps(arguments)].add(who)
                chosen.approvals += 1

        return approve

    def _edit(self, who, chosen, amount, by_agent):
        if by_agent and chosen.is_task:
            self.agent.patch(chosen.path, chosen.worded(amount))
        elif card := self._shown(who, chosen):
            body = {"revision": card["payload"]["revision"], "arguments": chosen.worded(amount)}
            self.apis[who].post(f"/api/v1/waitpoints/{chosen.source}/edit", body)

    def _reject(self, who, chosen):
        if card := self._shown(who, chosen):
            body = {"revision": card["payload"]["revision"]}
            path = f"/api/v1/waitpoints/{chosen.source}/reject"
            if self.apis[who].post(path, body).status_code == 200:
                chosen.is_stopped = True

    def _claim(self, chosen, over_mcp):
        """The arguments that the agent may now act on, if any."""
        if chosen.is_task:
            revision = self.agent.get(chosen.path).json()["revision"]
            self.agent.patch(chosen.path, {"status": "RUNNING", "revision": revision})
            return None
        if over_mcp:
            answer = async_to_sync(mcp.answer)(self.key, "get_approval", {"id": chosen.source})
        else:
            claimant = {"claimant": f"worker {next(self.numbers)}"}
            answer = self.agent.post(f"/waitpoints/{chosen.source}/claim", claimant).json()
        return answer["arguments"] if answer.get("status") == "APPROVED" else None


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    "histories", [4, pytest.param(120, marks=[pytest.mark.soak, pytest.mark.timeout(3600)])]
)
def test_only_what_was_shown_and_approved_runs_and_only_once(api_of, api_as, tmp_path, histories):
    reached = set()

    run_state_machine_as_test(
        seed(histories)(lambda: History(api_of, api_as, tmp_path / "backup.zip", reached)),
        settings=settings(
            max_examples=histories,
            stateful_step_count=40,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )

    assert reached == {"task", "call", "edited", "restore"}
