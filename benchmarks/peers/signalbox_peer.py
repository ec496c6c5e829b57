"""Signalbox, with its default settings. Every call presents a key or a token."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.instance import Instance, Secrets
from benchmarks.model import instant_model
from benchmarks.peers.peer import Database, Peer, clone_rows, expect
from benchmarks.peers.signalbox_latency import approval_to_next_line, queued_to_first_step
from benchmarks.peers.workload import SEEDED_SCORE, TEXT
from benchmarks.processes import Process
from benchmarks.timing import Client, Figures, Operation, bearer, wait_until

WORKFLOW = "support"
SPANS_IN_A_TRACE = 5
_MILLISECONDS = "lpad(to_hex((extract(epoch FROM moment) * 1000)::bigint), 12, '0')"
_NEW_ID = f"({_MILLISECONDS} || right(md5({{}}), 20))::uuid"
_RECOUNT = """
    INSERT INTO grading_dailytally (workflow_id, day, zone, lane, runs, graded, total)
    SELECT workflow_id, (run_created_at AT TIME ZONE 'UTC')::date, 'UTC',
        abs(hashtext(run_id::text)) % 8, count(*), count(*), sum(value)
    FROM workflows_headline GROUP BY 1, 2, 4
"""


class Signalbox(Peer):
    name = "signalbox"
    port = 18080
    health_path = "/healthz"

    def __init__(self, work: Path, pg_port: int) -> None:
        super().__init__(work, pg_port)
        self._variables: dict[str, str] = {}

    def launch(self, home: Path, database: str | None) -> Process:
        self._database = database or ""
        self._instance = Instance(home, database and self.database_url("postgresql", database))
        return self._instance.start("serve", "--port", str(self.port), **self._variables)

    def prepare(self, client: Client) -> None:
        kept = self._instance.home / f"{self._database}.json"
        with self.connect(self._database) as db:
            if not db.execute("SELECT FROM accounts_brainkey").fetchall():
                kept.write_text(json.dumps(vars(self._instance.open_brain())))
        self.secrets = Secrets(**json.loads(kept.read_text()))
        self._key, self._token = bearer(self.secrets.key), bearer(self.secrets.token)

    def create(self, client: Client, ticket: int) -> str:
        run = {"workflowCode": WORKFLOW, "input": TEXT[:512], "response": TEXT[-512:]}
        return str(client.post("/runs", run, self._key)["id"])

    def _runs_counted(self) -> dict[str, int]:
        with self.connect(self._database) as db:
            counts: Any = db.execute("SELECT origin, count(*) FROM workflows_run GROUP BY 1")
            return dict(counts.fetchall())

    def stored(self, client: Client) -> int:
        """The API has no count of runs, so this reads what has been committed."""
        return self._runs_counted().get("recorded", 0)

    def stored_spans(self, client: Client) -> int:
        """A trace's spans commit with its run. The newest run is read back through the API."""
        for run in client.get("/runs?origin=trace&limit=1", self._key):
            expect(run["status"] == "Completed" and bool(run["response"]), "a whole trace")
        return SPANS_IN_A_TRACE * self._runs_counted().get("trace", 0)

    def export(self, client: Client, payload: bytes) -> None:
        headers = self._key | {"Content-Type": "application/x-protobuf"}
        expect(not client.send("POST", "/v1/traces", payload, headers), "no rejected span")

    def score(self, client: Client, run_id: str, value: float) -> None:
        client.post(f"/runs/{run_id}/grading", {"grading": value}, self._key, method="PUT")

    def seed(self, client: Client, db: Database, runs: int) -> None:
        """Also as many feed items as runs, none of which the member has read."""
        self.score(client, self.create(client, 0), 80)
        client.post("/messages", {"title": "The nightly import has finished"}, self._key)
        run_id, score = _NEW_ID.format("'run' || n"), f"round({SEEDED_SCORE})"
        run = {
            "id": run_id,
            "reference": "lpad(n::text, 8, '0')",
            "status": "CASE WHEN n % 20 = 1 THEN 'Failed' ELSE 'Completed' END",
            "created_at": "moment",
            "completed_at": "moment",
        }
        headline = {
            "run_id": run_id,
            "value": score,
            "band": f"CASE WHEN {score} >= 80 THEN 'green'"
            f" WHEN {score} >= 50 THEN 'orange' ELSE 'red' END",
            "run_created_at": "moment",
        }
        grade = {"id": run_id, "run_id": run_id, "value": score, "watched": "true"}
        age = "(extract(epoch FROM now() - moment) * 1000000)::bigint"
        item = dict.fromkeys(("created_at", "raised_at", "updated_at"), "moment") | {
            "id": _NEW_ID.format("'item' || n"),
            "source_id": "md5(n::text)",
            "recency": f"recency + {age}",
            "urgency": f"urgency + {age}",
        }
        with db.transaction():
            clone_rows(db, "workflows_run", "true", runs - 1, run)
            clone_rows(db, "workflows_headline", "true", runs - 1, headline)
            clone_rows(db, "grading_grade", "true", runs - 1, grade | {"created_at": "moment"})
            clone_rows(db, "feed_item", "title LIKE 'The nightly%'", runs - 1, item)
            db.execute("UPDATE feed_tally SET count = %s", [runs])
            db.execute("DELETE FROM grading_dailytally")
            db.execute(_RECOUNT)
        unindexed = "SELECT FROM search_change OFFSET 1000 LIMIT 1"
        wait_until(lambda: not db.execute(unindexed).fetchall(), seconds=300, every=1)

    def reads(self) -> dict[str, Operation]:
        def newest(client: Client, _: int) -> None:
            expect(len(client.get("/runs?status=Failed&limit=50", self._key)) == 50, "50 runs")

        def badge(client: Client, _: int) -> None:
            unread = client.get("/api/v1/inbox/count", self._token)["unread_count"]
            expect(100_000 <= unread < 100_010, "100,000 unread items")

        def daily_average(client: Client, _: int) -> None:
            trend = client.get(f"/workflows/{WORKFLOW}/grading?days=90", self._key)
            expect(len(trend["points"]) >= 89, "89 scored days")

        return {"list": newest, "count": badge, "daily_average": daily_average}

    def latencies(self) -> Iterator[tuple[str, Figures]]:
        with instant_model() as model:
            self._variables = model.variables
            with self.running(self.fresh_database("latency")):
                self.prepare(Client(self.port))
                yield "queued_to_first_step", queued_to_first_step(self.port, self.secrets, model)
                yield "approval_to_next_line", approval_to_next_line(self.port, self.secrets)
        self._variables = {}
