"""One of every kind of record, in every state, made only with commands and HTTP."""

import re
from datetime import datetime, timedelta

from tests.releases.instance import ROLES, Instance, email_of
from tests.support.brain_files import write
from tests.support.declarations import skill, tool, with_manifests
from tests.support.main_job import BRAIN, output_of
from tests.support.one_time_codes import code_for
from tests.support.otlp import Trace, span_export
from tests.support.server import PASSWORD, eventually
from tests.support.tenants import workflow

ODD_ARGUMENTS = {"z": 2**70, "amount": 40, "note": "naïve \u202e 😀", "to": [None, 0.1]}
_TOOLS = ["ask_human", "escalate", "refund", "update_schema_file"]


def _brain(greeting):
    files = (
        workflow("AGENT", greeting, model="openai/gpt-4o", tools=_TOOLS)
        | workflow("FIX", "Fixed: {{task.action}} {{task.expertOpinion}}", type="TRIGGERED")
        | workflow("WIRE", "Wired: {{task.action}}", type="TRIGGERED", approvers=2)
        | workflow("SORT", "Sorted.", type="TRIGGERED", trigger="inbox:SORT")
        | workflow("BREAK", type="TRIGGERED", model="xai/has-no-key")
        | workflow("JUDGE", "Judged.", trigger="workflowrun:complete", trigger_mode="manual")
        | workflow("PAY", "Paid {{input.order}}.", type="TOOL")
        | tool("refund", "order", workflow={"code": "PAY"}, requires_approval=True)
        | skill("B101", "Be brief.")
    )
    grading = {"name": "quality", "min": 1, "max": 5, "direction": "higher-is-better"}
    return with_manifests(files, grading=grading) | {".env": "SHOP_KEY=a-stored-secret\n"}


def set_up(server):
    secrets = {}
    for name, role in ROLES.items():
        member = (email_of(name), "--org", "acme", "--role", role, "--password", PASSWORD)
        secrets[name] = output_of(server, "adduser", *member)
    for greeting in ("Help.", "Help, kindly."):
        output_of(server, "deploy", write(_brain(greeting), server.folder / "brain"), *BRAIN)
    secrets["key"] = output_of(server, "addkey", *BRAIN)
    secrets["approving key"] = output_of(server, "addkey", *BRAIN, "--can-approve")
    return secrets


class History(Instance):
    """`names` says where to find the records that a later release's tests carry on with."""

    def __init__(self, server, secrets, service):
        super().__init__(server, secrets)
        self.service = service
        self.names = {}
        self.requests = []

    def with_a_worker(self, now):
        self.sign_in()
        self.submit(
            "channels/", kind="webhook", address=f"{self.service.url}/hook", min_priority="low"
        )
        self._traces(now)
        self._tasks()
        self._waitpoints()
        self._escalations()
        self._runs()
        self._grades(now)
        self._feed()
        self._settings()
        telemetry = f"GET /runs/{self.names['trace']}/telemetry"
        eventually(
            lambda: "usage.cost" in str(self.send("key", telemetry)), seconds=15
        )  # it is finalised

    def without_a_worker(self):
        self.names["unrouted task"] = self._task("Unrouted", workflowCode="FIX", routed=False)
        self.send("key", f"PATCH {self._task('Never routed', routed=False)}", status="CANCELLED")
        approved = self.send("key", f"GET {self.names['task approved last']}")
        self._decide("mia", "approve", approved["reference"], reason="Go.")
        self.names["queued run"] = self._start("hello")

    def _decide(self, who, verb, source, **body):
        return self.send(who, f"POST /api/v1/waitpoints/{source}/{verb}", **body)

    def _until(self, path, *statuses):
        eventually(lambda: self.send("key", f"GET {path}")["status"] in statuses)
        return self.send("key", f"GET {path}")

    def _item(self, title):
        def find():
            rows = self.send("olive", "GET /api/v1/inbox?state=active")["rows"]
            return next((row for row in rows if title in row["title"]), None)

        return eventually(find)

    def _newest_waitpoint(self):
        newest = self.send("olive", "GET /api/v1/inbox?kind=waitpoint")["rows"][0]
        return newest["source_id"]

    def _task(self, title, *, routed=True, **fields):
        entry = self.send("key", "POST /inbox", title=title, body=f"About a *quagga*: {title}.")
        tasks = f"/inbox/{entry['id']}/tasks"
        path = f"{tasks}/{self.send('key', f'POST {tasks}', action=f'{title}.', **fields)['id']}"
        if routed:
            self._until(path, "AWAITING_APPROVAL")
        return path

    def _tasks(self):
        def waiting(title, **fields):
            path = self.names[title.lower()] = self._task(title, **fields)
            return path, self.send("key", f"GET {path}")["reference"]

        fix, wire = {"workflowCode": "FIX"}, {"workflowCode": "WIRE"}
        waiting("Waiting task", **fix)
        waiting("Assigned task", **fix, assignedTo=email_of("sam"))
        waiting("Waiting manual task")
        waiting("Task approved last", **fix)
        self._decide("mia", "approve", waiting("Half-signed task", **wire)[1], reason="Checked.")
        self._decide(
            "sam", "approve", waiting("Assignee's task", **wire, assignedTo=email_of("sam"))[1]
        )
        path, task = waiting("Revised task", **wire)
        self._decide("mia", "approve", task)
        self.send("key", f"PATCH {path}", action="Wire less.")
        path, task = waiting("Fully signed task", **wire)
        for who in ("mia", "max"):
            self._decide(who, "approve", task)
        self._until(path, "COMPLETED")
        path, task = waiting("Edited task", **fix)
        self._decide("mia", "approve", task, arguments={"action": "Do less."}, reason="Gently.")
        self._until(path, "COMPLETED")
        self.send("approving key", f"PATCH {waiting('Task of a key', **fix)[0]}", status="RUNNING")
        self._decide("max", "reject", waiting("Rejected task", **fix)[1], reason="Not ours.")
        self.send("key", f"PATCH {waiting('Cancelled task', **fix)[0]}", status="CANCELLED")
        path, task = waiting("Done task")
        self.submit(f"cards/{task}/done/", revision=1)
        self._until(path, "COMPLETED")
        path, task = waiting("Failed task", workflowCode="BREAK")
        self._decide("mia", "approve", task)
        self._until(path, "FAILED")
        self.submit(f"cards/{task}/retry/")
        self.send(
            "mia",
            f"POST /api/v1/tasks/{waiting('Handed on', **fix)[1]}/assign",
            email=email_of("max"),
        )

        once = {"Idempotency-Key": "filed-once"}
        entry = self.send(
            "key", "POST /inbox", headers=once, title="Sort", body="It.", routingType="SORT"
        )
        self.names["entry filed once"] = entry["id"]
        (task,) = self.send("key", f"GET /inbox/tasks?entry_id={entry['id']}")
        self._until(f"/inbox/{entry['id']}/tasks/{task['id']}", "COMPLETED")
        self.send("key", f"PATCH /inbox/{entry['id']}", status="COMPLETED")

    def _ask(self, title, collection="waitpoints", **fields):
        asked = self.send("key", f"POST /{collection}", key=title, title=title, **fields)
        self.requests.append(f"/{collection}/{asked['id']}")
        self.names[title.lower()] = asked["id"]
        return asked["id"]

    def _waitpoints(self):
        refund = {"tool": "refund", "arguments": ODD_ARGUMENTS}
        expiring = self._ask("Expired waitpoint", timeoutSeconds=1)
        self._ask("Waiting waitpoint", **refund, body="**Why**", role="MANAGER", editable=False)
        self._ask(
            "Assigned waitpoint", **refund, assignedTo=email_of("sam"), schema={"type": "object"}
        )
        self._decide("mia", "approve", self._ask("Half-signed waitpoint", **refund, approvers=2))
        signed = self._ask("Fully signed waitpoint", **refund, approvers=2)
        self._decide("mia", "approve", signed)
        for who in ("max", "olive"):
            edit = {"arguments": ODD_ARGUMENTS | {"amount": 25}} if who == "max" else {}
            self._decide(who, "approve", signed, **edit)
        self._decide("mia", "approve", self._ask("Unclaimed approval", **refund), reason="Fine.")
        for title, ok in (("Claimed approval", None), ("Done call", True), ("Failed call", False)):
            self._decide("mia", "approve", asked := self._ask(title, **refund))
            self.send("key", f"POST /waitpoints/{asked}/claim", claimant="first")
            if ok is not None:
                self.send(
                    "key", f"POST /waitpoints/{asked}/outcome", ok=ok, detail="The bank said so."
                )
        of_a_run = refund | {"runId": self.names["trace"]}
        self._decide("max", "reject", self._ask("Rejected call", **of_a_run), reason="Too much.")
        self._ask("Repeated call", **of_a_run)
        self._ask("Call of a trace to come", **refund, runId="ab" * 16)
        self.send("key", f"DELETE /waitpoints/{self._ask('Withdrawn waitpoint')}")
        self._until(f"/waitpoints/{expiring}", "EXPIRED")

    def _escalations(self):
        self.submit("credentials/", name="STRIPE", level=2)
        self._ask("Open question", "escalations")
        self._ask("Open credential", "escalations", type="CREDENTIAL", credential="UNLISTED")
        granted = self._ask(
            "Granted credential", "escalations", type="CREDENTIAL", credential="STRIPE"
        )
        for asked in (granted, self._ask("Answered question", "escalations")):
            self.send(
                "mia",
                f"POST /api/v1/escalations/{asked}/resolve",
                action="approve",
                resolution="Yes.",
            )

    def _start(self, message, **fields):
        started = self.send(
            "key", "POST /workflows/AGENT/run/async", inputMessage=message, **fields
        )
        return started["runId"]

    def _run(self, message, status, **fields):
        run = self._start(message, **fields)
        self._until(f"/runs/{run}", status)
        return run

    def _runs(self):
        answered = self._run("ask", "AwaitingInput")
        question = self._item("Which warehouse?")["id"]
        self.send("mia", f"POST /api/v1/inbox/{question}/act", action="answer", input="York.")
        self._until(f"/runs/{answered}", "Completed")
        refunded = self._run("refund", "AwaitingInput")
        self._decide("mia", "approve", self._newest_waitpoint(), arguments={"order": "B-2"})
        self._until(f"/runs/{refunded}", "Completed")

        callback = {"callbackUrl": f"{self.service.url}/callback"}
        self._run("hello", "Completed", **callback, variables={"customer": "c-77"})
        eventually(lambda: any(each.path == "/callback" for each in self.service.requests))
        self._run("learn", "Completed")
        self._run("propose", "Completed")
        self.names["proposal"] = self._newest_waitpoint()
        self.requests.append(f"/waitpoints/{self.names['proposal']}")
        self.names["run that asks"] = self._run(
            "ask", "AwaitingInput", **callback, caller_jwt="a.b.c"
        )
        self.names["its question"] = self._item("Which warehouse?")["id"]
        self.names["parked run"] = self._run("refund", "AwaitingInput")
        self.names["its call"] = self._newest_waitpoint()
        self._run("escalate", "AwaitingInput")
        chat = self.attempt("key", "POST /workflows/AGENT/run/sync", inputMessage="hello")
        self.names["chat"] = re.search(r'"runId": ?"(.+?)"', chat.text).group(1)

    def _traces(self, now):
        trace, rootless = Trace(), Trace()
        trace.began = rootless.began = int(now - 3_600) * 10**9
        spans = [
            trace.agent({"gen_ai.agent.version": "1"}),
            trace.chat(2, "An okapi?", "Yes.", {"gen_ai.response.id": "reply-1"}),
        ]
        self.send("key", "POST /v1/traces", **span_export(*spans, rootless.chat(2, "And?", "No.")))
        scores = [{"scopeLogs": [{"logRecords": [trace.score("quality", 4)]}]}]
        self.send("key", "POST /v1/logs", resourceLogs=scores)
        self.names["trace"] = trace.id

    def _grades(self, now):
        finding = self.send("key", "POST /inbox", title="Curt", body="Be kind.", routingType="EVAL")
        for days, grade in enumerate((0, 55, 90)):
            at = datetime.fromtimestamp(now).astimezone() - timedelta(days=days, hours=1)
            made = {"workflowCode": "shop", "response": "Soon.", "version": f"v{days}"}
            run = self.send("key", "POST /runs", **made, createdAt=at.isoformat())["reference"]
            self.send(
                "key",
                f"PUT /runs/{run}/grading",
                grading=grade,
                inboxEntryReference=finding["reference"],
            )
        self.submit(f"runs/{run}/correct/", grading=30, reason="It was rude.")
        self.names["corrected run"] = run
        self.send("key", f"POST /runs/{run}/eval", workflowCode="JUDGE")
        for order in (1, 2):
            self.send(
                "key", "POST /runs", workflowCode="shop", status="Failed", error=f"No order {order}"
            )

    def _feed(self):
        for _ in range(2):
            self.send(
                "key", "POST /messages", title="Low stock", threadKey="stock", priority="high"
            )
        self.send(
            "key", "POST /messages", title="For Sam", body="A tapir.", assignedTo=email_of("sam")
        )
        self.send("key", "POST /messages", title="Old news")
        self.send(
            "mia",
            f"PATCH /api/v1/inbox/{self._item('Old news')['id']}",
            state="resolved",
            resolved_action="archived",
        )
        for who, title in (
            ("mia", "Low stock"),
            ("max", "Waiting waitpoint"),
            ("vic", "Low stock"),
        ):
            self.send(who, f"PATCH /api/v1/inbox/{self._item(title)['id']}", state="read")

    def _settings(self):
        self.submit("members/", email="invited@acme.example", role="MEMBER")
        self.submit("brains/support/owner/", email=email_of("mia"))
        with Instance(self.server, self.secrets) as other:
            other.sign_in("vic")
            other.submit("account/reauthenticate/", password=PASSWORD)
            activate = "account/second-factor/totp/activate/"
            secret = re.search(r'_secret" value="(\w+)"', other.page(activate)).group(1)
            assert other.submit(activate, code=code_for(secret)).is_redirect
        self.names["second factor"] = secret

    def questions(self):
        """Everything that there is to read."""
        yield from (f"console {name}/export/" for name in ("audit", "tasks", "runs"))
        lists = ("brain", "users", "callback-secret", "workflows", "runs", "inbox", "inbox/tasks")
        yield from (f"key /{name}" for name in lists)
        yield from (f"key {path}" for path in self.requests)
        yield from (f"olive /api/v1/{name}" for name in ("tasks", "runs", "brains/support/files"))
        for who in ROLES:
            yield from (f"{who} /api/v1/{name}" for name in ("me", "inbox", "inbox/count"))
        for each in self.send("key", "GET /workflows"):
            yield f"key /workflows/{each['code']}/grading"
        for entry in self.send("key", "GET /inbox"):
            yield f"key /inbox/{entry['id']}"
        for task in self.send("key", "GET /inbox/tasks"):
            yield from (
                f"olive /api/v1/tasks/{task['reference']}{part}" for part in ("", "/events")
            )
            yield f"mia /api/v1/waitpoints/{task['reference']}"
        for run in self.send("key", "GET /runs"):
            yield from (f"key /runs/{run['id']}{part}" for part in ("", "/telemetry"))
            yield from (f"olive /api/v1/runs/{run['id']}{part}" for part in ("", "/steps"))
        for who in ("mia", "sam"):
            for item in self.send(who, "GET /api/v1/inbox")["rows"]:
                yield f"{who} /api/v1/inbox/{item['id']}"
