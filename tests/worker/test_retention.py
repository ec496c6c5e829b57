from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import Event
from tests.support.tenants import workflow
from tests.support.work import sweep
from traces.models import SpanBatch
from workflows.models import Run


@pytest.fixture
def run_of_age(api, deploy, work):
    deploy(workflow("GREET", "Hello."))

    def make(days, **changes):
        api.post("/workflows/GREET/run/async", {"inputMessage": "My card is 4242."})
        work()
        run = Run.objects.latest("id")
        then = timezone.now() - timedelta(days=days)
        run.change(**{"created_at": then, "completed_at": then} | changes)
        return run

    return make


def test_transcripts_are_kept_for_ever_unless_asked(run_of_age):
    run = run_of_age(4000)

    sweep("remove old transcripts")

    assert run.steps.exists()


def test_old_transcripts_go_and_their_grades_and_events_stay(run_of_age, api, brain, settings):
    settings.TRANSCRIPT_DAYS = 30
    old = run_of_age(31, trace_id="a" * 32)
    SpanBatch.objects.create(brain=brain, trace_id=old.trace_id, facts=b"", body=b"")
    kept = [
        run_of_age(29),
        run_of_age(90, completed_at=timezone.now()),
        run_of_age(90, status="AwaitingInput", completed_at=None),
    ]
    api.put(f"/runs/{old.id}/grading", {"grading": 42})
    events = set(Event.objects.all())

    sweep("remove old transcripts")
    sweep("remove old transcripts")

    old.refresh_from_db()
    assert (old.input, old.response, old.steps.count()) == ("", "", 0)
    assert old.notes == ["The transcript was removed after 30 days."]
    assert not SpanBatch.objects.exists()
    assert all(run.steps.exists() for run in kept)
    assert api.get(f"/runs/{old.id}").json()["grading"] == 42
    assert api.get(f"/runs/{old.id}/telemetry").status_code == 200
    assert [event.verb for event in set(Event.objects.all()) - events] == ["removed transcripts"]
