"""A brain whose tasks do one of everything that must not happen twice, and ways to count them."""

import re
from collections import Counter

from inbox.models import Entry, Task
from tests.support.declarations import tool, with_manifests
from tests.support.runs import OPENAI
from tests.support.scripted_model import call, say
from tests.support.server import eventually
from tests.support.tenants import workflow
from workflows.models import Execution, Run

SETTLED = {"COMPLETED", "FAILED", "CANCELLED"}


def brain_files(bank_url):
    files = (
        tool("check_order", "order", workflow={"code": "CHECK"})
        | tool("refund", "order", api={"path": f"{bank_url}/refund"}, idempotent=True)
        | tool("wire", "order", api={"path": f"{bank_url}/wire"})
        | workflow("CHECK", "The order is in order.", type="TOOL")
        | workflow(
            "REFUND",
            "Settle {{inboxEntry.title}}.",
            type="TRIGGERED",
            trigger="inbox:REFUND",
            model=OPENAI,
            tools=["create_inbox_entry", "check_order", "refund", "wire"],
            max_runs_per_hour=100_000,
        )
    )
    return with_manifests(files, allowed_callback_domains=["127.0.0.1"])


def clerk(request):
    """The model. An order is named for the tool that pays it: `refund-1`, or `wire-2`."""
    order, payment = re.search(r"((refund|wire)-\d+)", request.text).groups()
    return [
        call("create_inbox_entry", title=f"noted {order}", body="A note.", routing_type="NOTE"),
        call("check_order", order=order),
        call(payment, order=order),
        say(f"Settled {order}."),
    ][request.turn]


class Refunds:
    """That brain on a server, with a scripted model and a bank."""

    def __init__(self, server, model, bank):
        self.server, self.bank = server, bank
        model.script(clerk)
        self.tenant = server.tenant(brain_files(bank.url), model.variables)
        self.http = self.tenant.http()

    def file(self, *orders):
        for order in orders:
            entry = {"title": order, "body": "Please pay.", "routingType": "REFUND"}
            self.http.post("/inbox", json=entry).raise_for_status()

    def ledger(self):
        return self.server.call(f"{__name__}.ledger")

    def settled(self, seconds=150):
        eventually(lambda: self.server.call(f"{__name__}.unsettled") == 0, seconds=seconds)
        return self.ledger()

    def payments(self, order):
        """The idempotency key of each request to pay this order."""
        asked = (each for each in self.bank.requests if each.json["order"] == order)
        return [each.headers["Idempotency-Key"] for each in asked]

    def assert_each_done_once(self, orders, seconds=150):
        ledger = self.settled(seconds)
        assert ledger["notes"] == {f"noted {order}": 1 for order in orders}
        for order in orders:
            (task,) = ledger["tasks"][order]
            keys = self.payments(order)
            assert task["children"] == 1
            if order.startswith("refund"):
                assert (task["status"], len(set(keys))) == ("COMPLETED", 1), task
            elif task["status"] == "COMPLETED":
                assert len(keys) == 1
            else:
                assert len(keys) <= 1
                assert "unknown" in task["error"], task
        return ledger


def unsettled():
    return Task.objects.exclude(status__in=SETTLED).count()


def ledger():
    tasks = {}
    children = Counter(Run.objects.values_list("parent_id", flat=True))
    for task in Task.objects.select_related("entry", "run"):
        tasks.setdefault(task.entry.title, []).append(
            {
                "status": task.status,
                "error": task.run and task.run.error,
                "steps": task.run and task.run.step_count,
                "children": task.run and children[task.run.id],
            }
        )
    notes = Entry.objects.filter(routing_type="NOTE").values_list("title", flat=True)
    return {"tasks": tasks, "notes": Counter(notes)}


def busy_processes():
    holders = Execution.objects.filter(worker__isnull=False).values_list("worker", flat=True)
    return [int(holder.split(":")[-2]) for holder in holders]
