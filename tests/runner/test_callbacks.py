import base64
import hmac

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from inbox.models import Entry
from tests.support.scripted_model import fail
from workflows.models import Execution


def test_a_callback_is_signed_with_the_brains_own_secret(
    agent, run, api, api_of, other_brain, service
):
    agent(model="none")
    done = run(callbackUrl=f"{service.url}/done")
    (request,) = service.requests
    assert request.json == {"runId": str(done.id), "status": "complete"}

    secret = api.get("/callback-secret").json()["secret"]
    signed = "{Webhook-Id}.{Webhook-Timestamp}.".format_map(request.headers).encode() + request.body
    digest = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
    assert request.headers["Webhook-Signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert api_of(other_brain).get("/callback-secret").json()["secret"] != secret


def test_a_callback_is_retried_until_it_arrives(agent, run, work, model, service):
    agent()
    model.script(fail(400))
    answers = [(503, ""), None, (204, "")]
    service.respond = lambda request: answers.pop(0)
    run(callbackUrl=service.url)
    for _ in range(4):
        Execution.objects.exclude(callback_due_at=None).update(callback_due_at=timezone.now())
        work()
    assert [request.json["status"] for request in service.requests] == ["failed"] * 3
    assert len({request.headers["Webhook-Id"] for request in service.requests}) == 1


def test_a_callback_that_the_receiver_refuses_leaves_a_note_on_a_completed_run(agent, run, service):
    agent(model="none")
    service.respond = lambda request: (410, "")
    done = run(callbackUrl=service.url)
    assert (done.status, done.execution.callback_due_at) == ("Completed", None)
    assert "status 410" in done.notes[0]


def test_an_unsafe_callback_fails_the_run_before_it_works(agent, run, model, service):
    agent(manifest={"allowed_callback_domains": ["app.example"]})
    failed = run(callbackUrl=f"{service.url}/done")
    assert (failed.status, model.requests, service.requests) == ("Failed", [], [])
    assert "callbackUrl was refused" in failed.error
    entry = Entry.objects.get()
    assert (entry.routing_type, entry.status) == ("SYSTEM_CHANGE", "PROCESSED")
    assert f"{service.url}/done" in entry.body


def test_even_the_first_read_of_the_secret_writes_nothing(api):
    api.get("/brain")  # A key's first use is recorded.

    with CaptureQueriesContext(connection) as queries:
        assert api.get("/callback-secret").json()["secret"].startswith("whsec_")

    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
