"""What a narrow key can still do. The walk has what it can't."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from accounts.models import BrainKey
from tests.support.otlp import Trace, event, finalise, send_logs, send_spans
from tests.support.tenants import workflow
from traces.models import Score
from workflows.models import Run

REFUND = {"key": "refund-7", "title": "Refund order 7", "tool": "refund", "arguments": {"sum": 40}}
QUALITY = {"name": "quality", "min": 0, "max": 100, "direction": "higher-is-better"}


@pytest.fixture
def key_with(api_of, brain):
    return lambda *scopes: api_of(brain, scopes=scopes)


def add_key(*options):
    call_command("addkey", "--org", "acme", "--brain", "support", *options, stdout=StringIO())
    return BrainKey.objects.latest("created_at")


def test_addkey_gives_every_scope_unless_it_is_told_which(brain):
    assert add_key().scopes == ["ask", "report", "grade", "run", "read"]
    narrow = add_key("--only", "report, ASK")
    assert (narrow.scopes, narrow.can_approve) == (["ask", "report"], False)
    for wrong in ("", "ask,approve"):
        with pytest.raises(CommandError, match="one or more of: ask, report, grade, run, read"):
            add_key("--only", wrong)


def test_ask_alone_takes_a_request_from_asking_to_its_outcome(key_with, api_as, owner):
    agent = key_with("ask")
    path = f"/waitpoints/{agent.post('/waitpoints', REFUND).json()['id']}"
    api_as(owner).post(f"/api/v1{path}/approve")

    assert agent.get(path).json()["status"] == "APPROVED"
    assert agent.post(f"{path}/claim", {"claimant": "one"}).json()["claimed"]
    assert agent.post(f"{path}/outcome", {"ok": True}).json()["outcome"]["ok"]
    question = agent.post("/escalations", {"key": "which", "title": "Which order?"}).json()
    assert agent.delete(f"/escalations/{question['id']}").json()["status"] == "WITHDRAWN"


def test_a_replacement_key_follows_a_request_once_it_has_asked_the_same(key_with):
    path = f"/waitpoints/{key_with('ask').post('/waitpoints', REFUND).json()['id']}"
    replacement = key_with("ask")

    assert replacement.post("/waitpoints", REFUND | {"title": "A guess"}).status_code == 409
    assert replacement.get(path).status_code == 404
    assert replacement.post("/waitpoints", REFUND).status_code == 200
    assert replacement.get(path).status_code == 200


def test_a_refusal_names_each_scope_that_is_missing(api_of, brain):
    approver = api_of(brain, scopes=["ask"], can_approve=True)

    refusal = approver.patch("/inbox/nowhere/tasks/nothing", {"status": "RUNNING"})

    assert refusal.status_code == 403
    assert refusal.json()["error"].endswith("it lacks the run scope and the read scope.")


def test_repeating_another_keys_call_shows_nothing_that_needs_read(api, key_with, deploy):
    deploy(workflow("FIX", type="TRIGGERED", trigger="inbox:*"))
    reporter, entry = key_with("report"), {"title": "Slow reply", "body": "It took a day."}
    filing, listing = ({"headers": {"Idempotency-Key": key}} for key in ("filing", "listing"))
    filed = api.post("/inbox", entry, **filing).json()
    assert filed["tasks"]
    assert api.post("/tools/list_users", {}, **listing).status_code == 200

    receipt = {name: filed[name] for name in ("id", "reference", "status", "createdAt")}
    assert reporter.post("/inbox", entry, **filing).json() == receipt
    assert reporter.post("/tools/list_users", {}, **listing).status_code == 403


def test_an_agents_own_scores_are_rejected_and_the_rest_is_kept(key_with, deploy, work):
    deploy({}, grading=QUALITY)
    agent, trace = key_with("ask", "report"), Trace()
    praise = {"gen_ai.evaluation.name": "quality", "gen_ai.evaluation.score.value": 100}
    praised = trace.agent(praise, events=[event("gen_ai.evaluation.result", praise)])

    on_spans = send_spans(agent, praised).json()["partialSuccess"]
    records = trace.score("quality", 100), trace.log("gen_ai.choice", {})
    as_logs = send_logs(agent, *records).json()["partialSuccess"]
    finalise(work)

    because = "are scores, rejected because this key lacks the grade scope."
    assert on_spans == {"errorMessage": f"2 {because}"}
    assert as_logs == {"rejectedLogRecords": "1", "errorMessage": f"1 {because}"}
    assert (Run.objects.get().grading, Score.objects.count()) == (None, 0)


def test_a_judges_score_grades_a_trace_that_another_key_sends_later(key_with, deploy, work):
    deploy({}, grading=QUALITY)
    trace = Trace()

    reply = send_logs(key_with("grade"), trace.score("quality", 70), trace.log("gen_ai.choice", {}))
    assert send_spans(key_with("report"), trace.agent()).json() == {}
    finalise(work)

    assert "lacks the report scope" in reply.json()["partialSuccess"]["errorMessage"]
    assert Run.objects.get().grading == 70


def test_the_apis_description_names_the_scopes_of_each_call(client):
    paths = client.get("/openapi.json").json()["paths"]

    assert paths["/runs"]["post"]["security"] == [{"brainKey": ["report"]}]
    assert paths["/runs"]["get"]["security"] == [{"brainKey": ["read"]}]
