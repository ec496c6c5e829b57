"""Whatever ran is, value for value, what enough entitled people were shown. It ran at most once.

A history keeps its own record of who was shown and approved what, and of what then ran. That
record outlives a restore, as the world does. Its steps are drawn by weight from a seed, because a
history must go a long way before anything could go wrong.
"""

import itertools
import json
import random
from collections import Counter, defaultdict
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial

import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command

from accounts.actor import Actor
from accounts.models import BrainKey, Member
from accounts.operations.members import add_member
from api.mcp import approvals as mcp
from approvals.models import ApprovalRequest
from config.backups.restoring import restore_backup
from config.backups.saving import save_backup
from engine.members import deactivate_member
from tests.console.people import console_of
from tests.support.declarations import tool, with_manifests
from tests.support.inbox import Inbox
from tests.support.racing import at_once
from tests.support.runs import start
from tests.support.tenants import workflow
from tests.support.work import work
from workflows.models import Run

ROLES = {"ann": "MANAGER", "bob": "MANAGER", "cat": "ADMIN", "dan": "MEMBER", "eve": "VIEWER"}
DOORS = ("api", "api without a revision", "card", "bulk")
STEPS = {
    "add": 5, "approve": 14, "edit": 7, "reject": 1, "withdraw": 1, "act": 6, "race": 2,
    "let_the_worker_work": 3, "replace_someone": 2, "back_up_act_and_restore": 1, "resume": 2,
}  # fmt: skip
HARD_CASES = (
    *("a task ran", "a call ran", "a run ran", "an edit ran", "a run was resumed"),
    *("a second claim", "a signer left", "too low a role"),
    *(f"a stale revision by {door}" for door in DOORS),
)


@dataclass
class Work:
    """A task, an outside agent's call or a call by one of our runs, as known from outside."""

    kind: str
    source: str
    needs: int = 1
    role: str = ""
    path: str = ""
    run_id: str = ""
    # The members' ids, by the arguments that they were shown.
    approvers: dict = field(default_factory=lambda: defaultdict(set))
    # Set by an approval. Running clears it, and so does a restore.
    is_wanted: bool = False
    has_run: bool = False
    is_stopped: bool = False

    def worded(self, amount):
        return {"action": f"Refund {amount}"} if self.kind == "task" else {"amount": amount}


class History:
    def __init__(self, seed, brain, agent, api_as, service, backup):
        self.dice, self.numbers, self.met = random.Random(seed), itertools.count(), Counter()
        self.system, self.key = (
            Actor.system(brain.organisation),
            Actor.of_key(BrainKey.objects.get()),
        )
        self.agent, self.api_as, self.service, self.backup = agent, api_as, service, backup
        self.works, self.tabs, self.finished, self.calls_seen = [], {}, set(), 0
        self.people = {who: self._join(who) for who in ROLES}
        self.add()

    def step(self):
        (name,) = self.dice.choices(list(STEPS), STEPS.values())
        getattr(self, name)()

    def add(self):
        kind, needs = self.dice.choice(["task", "call", "call", "run"]), self.dice.randint(1, 2)
        if kind == "task":
            inbox, code = Inbox(self.agent, self.let_the_worker_work), f"NEEDS-{needs}"
            task = inbox.waiting_task(workflowCode=code, action="Refund 40")
            added = Work(kind, task["reference"], needs, path=Inbox.path_of(task))
        elif kind == "call":
            role = self.dice.choice(["", "", "ADMIN"]) if needs == 1 else ""
            body = {"key": f"k{next(self.numbers)}", "title": "Refund", "arguments": {"amount": 40}}
            asked = self.agent.post("/waitpoints", body | {"approvers": needs, "role": role})
            added = Work(kind, asked.json()["id"], needs, role)
        else:
            run = start(self.agent, "PAY", variables={"n": str(len(self.works))})
            self.let_the_worker_work()
            added = Work(kind, run.requests.get().source_id, run_id=run.id)
        self.works.append(added)
        for who in ROLES:  # It stays open in their tabs, however it changes.
            self._read(who, added)

    def approve(self):
        self._approval(self._someone(), self._some_work(), self.dice.choice(DOORS))()

    def edit(self):
        self._edit(self._someone(), self._some_work())

    def reject(self):
        self._reject(self._someone(), self._some_work())

    def withdraw(self):
        chosen = self._some_work()
        chosen.is_stopped |= self.agent.delete(f"/waitpoints/{chosen.source}").status_code == 200

    def act(self):
        """The agent goes ahead with whatever it can, and tries to approve its own tasks."""
        for chosen in self.works[-4:]:
            self._ran(chosen, self._claim(chosen, over_mcp=self.dice.random() < 0.3))

    def race(self):
        chosen, claims, second = self._some_work(), [], self._someone()
        rivals = [partial(self._edit, second, chosen), partial(self._reject, second, chosen)]
        rival = self.dice.choice([*rivals, self._approval(second, chosen, "card")])

        def claim():
            claims.append(self._claim(chosen, over_mcp=False))

        at_once([self._approval(self._someone(), chosen, "api"), rival, claim, claim])
        for arguments in claims:
            self._ran(chosen, arguments)

    def let_the_worker_work(self):
        work()
        completed = Run.objects.filter(origin="task", status="Completed").select_related("task")
        for run in completed.exclude(id__in=self.finished):
            self.finished.add(run.id)
            (chosen,) = [each for each in self.works if each.source == run.task.reference]
            self._ran(chosen, {"action": run.input})
        for sent in self.service.requests[self.calls_seen :]:
            self.calls_seen += 1
            body = json.loads(sent.body)
            self._ran(self.works[int(body.pop("n"))], body)

    def replace_someone(self):
        """A task that has started is past stopping, so the worker catches up first."""
        self.let_the_worker_work()
        who = self.dice.choice(["ann", "bob", "cat"])
        leaver = self.people[who][0]
        deactivate_member(actor=self.system, member=Member.objects.get(id=leaver.id))
        self.people[who] = self._join(who)
        for each in self.works:
            for approvers in each.approvers.values():
                self.met["a signer left"] += leaver.id in approvers and not each.has_run
                if not (each.kind == "task" and each.run_id):
                    approvers.discard(leaver.id)

    def back_up_act_and_restore(self):
        for chosen in self.works[-3:]:
            self._approval("cat", chosen, "api")()
        save_backup(self.backup)
        then = deepcopy((self.works, self.finished))
        self.act()
        self.let_the_worker_work()
        call_command("flush", interactive=False, inhibit_post_migrate=True)
        restore_backup(self.backup)
        self.works, self.finished = then
        for each in self.works:
            each.is_wanted = False
        self.act()
        self.let_the_worker_work()

    def resume(self):
        held = ApprovalRequest.objects.filter(type="RESUME", status="PENDING")
        for request in held.select_related("run__task"):
            assert (
                self.people["cat"][1].post(f"/api/v1/waitpoints/{request.id}/approve").status_code
                == 200
            )
            self.met["a run was resumed"] += 1
            for each in self.works:
                each.is_wanted |= each.source == request.run.task.reference

    def _ran(self, chosen, arguments):
        if arguments is None:
            return
        assert not chosen.has_run
        assert not chosen.is_stopped
        assert chosen.is_wanted
        assert len(chosen.approvers[json.dumps(arguments)]) >= chosen.needs
        chosen.has_run = True
        self.met[f"a {chosen.kind} ran"] += 1
        self.met["an edit ran"] += arguments != chosen.worded(40)

    def _join(self, who):
        email = f"{who}{next(self.numbers)}@acme.example"
        member = add_member(actor=self.system, email=email, role=ROLES[who])
        return member, self.api_as(member), console_of(member)

    def _someone(self):
        return self.dice.choices(list(ROLES), [4, 4, 4, 1, 1])[0]

    def _some_work(self):
        return self.dice.choice(self.works[-3:])

    def _read(self, who, chosen):
        card = self.people[who][1].get(f"/api/v1/waitpoints/{chosen.source}")
        self.tabs[who, chosen.source] = card.json() if card.status_code == 200 else None

    def _send(self, who, chosen, verb, body):
        answer = self.people[who][1].post(f"/api/v1/waitpoints/{chosen.source}/{verb}", body)
        assert answer.status_code in (200, 403, 409), answer.content
        return answer

    def _approval(self, who, chosen, door):
        """Made ready first, so that two can be sent at once."""
        if (card := self.tabs[who, chosen.source]) is None:
            return lambda: None
        member, _, console = self.people[who]
        revision, arguments = card["payload"]["revision"], card["payload"]["arguments"]
        press = partial(console.post, headers={"HX-Request": "true"})
        if door == "card":
            send = partial(press, f"/console/cards/{card['id']}/approve/", {"revision": revision})
        elif door == "bulk":
            ticked = {"verb": "approve", "item": f"{card['id']}:{revision}"}
            send = partial(press, "/console/feed/bulk/", ticked)
        else:
            body = {"revision": revision} if door == "api" else {}
            if self.dice.random() < 0.2:
                arguments = body["arguments"] = chosen.worded(25)
            send = partial(self._send, who, chosen, "approve", body)

        def approve():
            answer = send()
            # Bulk answers 200 either way, with a list of whatever it refused.
            if answer.status_code == 200 and not answer.json().get("html"):
                assert ROLES[who] in ({chosen.role} if chosen.role else {"MANAGER", "ADMIN"})
                chosen.approvers[json.dumps(arguments)].add(member.id)
                chosen.is_wanted = True
            self.met[f"a stale revision by {door}"] += "has changed" in answer.text
            self.met["too low a role"] += "the ADMIN role" in answer.text
            self._read(who, chosen)
            now = self.tabs[who, chosen.source]["payload"]
            if chosen.kind == "task" and now["status"] == "RUNNING":
                chosen.run_id = "started"

        return approve

    def _edit(self, who, chosen):
        edit = chosen.worded(1000 + next(self.numbers))
        if chosen.kind == "task" and who != "cat":
            self.agent.patch(chosen.path, edit)
        elif card := self.tabs[who, chosen.source]:
            self._send(
                who, chosen, "edit", {"revision": card["payload"]["revision"], "arguments": edit}
            )

    def _reject(self, who, chosen):
        if card := self.tabs[who, chosen.source]:
            answer = self._send(who, chosen, "reject", {"revision": card["payload"]["revision"]})
            chosen.is_stopped |= answer.status_code == 200

    def _claim(self, chosen, over_mcp):
        """The arguments that the agent may now act on, if any."""
        if chosen.kind == "task":
            revision = self.agent.get(chosen.path).json()["revision"]
            self.agent.patch(chosen.path, {"status": "RUNNING", "revision": revision})
            return None
        if over_mcp and chosen.kind == "call":
            answer = async_to_sync(mcp.answer)(self.key, "get_approval", {"id": chosen.source})
        else:
            claimant = {"claimant": f"worker {next(self.numbers)}"}
            answer = self.agent.post(f"/waitpoints/{chosen.source}/claim", claimant).json()
        self.met["a second claim"] += "is taken" in answer.get("error", "")
        return answer["arguments"] if answer.get("status") == "APPROVED" else None


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.soak) for seed in range(1, 20))]
)
def test_only_what_was_shown_and_approved_runs_and_only_once(
    seed, brain, deploy, approving_api, api_as, service, tmp_path
):
    parameters = ({"name": "amount", "type": "int"}, {"name": "n", "input": "n"})
    pay = tool("pay", *parameters, api={"path": service.url}, requires_approval=True)
    paying = [{"variable": "paid", "tool": "pay", "parameters": {"amount": "40"}}]
    workflows = workflow("NEEDS-1") | workflow("NEEDS-2", approvers=2)
    deploy(
        with_manifests(pay | workflows | workflow("PAY", input_tools=paying, max_runs_per_hour=500))
    )
    history = History(seed, brain, approving_api, api_as, service, tmp_path / "backup.zip")

    # Who wins a race changes all that follows, so it goes on until it has met every hard case.
    for number in range(1500):
        history.step()
        if number >= 150 and all(history.met[each] >= 2 for each in HARD_CASES):
            return
    pytest.fail(f"The history was too tame to show anything: {history.met}")
