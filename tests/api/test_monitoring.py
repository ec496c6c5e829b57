from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from feed.models import Item
from inbox.models import Task
from tests.support.otlp import Trace, finalise, send_spans
from tests.support.tenants import workflow
from worker.heartbeats import beat
from worker.models import Heartbeat

pytestmark = pytest.mark.django_db


@pytest.fixture
def scrape(client, settings):
    settings.METRICS_TOKEN = "for-prometheus"

    def read():
        response = client.get("/metrics", headers={"Authorization": "Bearer for-prometheus"})
        families = text_string_to_metric_families(response.text)
        return {
            " ".join([each.name.removeprefix("signalbox_"), *each.labels.values()]): each.value
            for family in families
            for each in family.samples
        }

    return read


def test_readiness_says_whether_a_worker_is_alive(client):
    assert client.get("/readyz").json() == {"database": True, "worker": False}
    beat("one")
    assert client.get("/readyz").json() == {"database": True, "worker": True}
    Heartbeat.objects.update(beat_at=timezone.now() - timedelta(seconds=16))
    assert client.get("/readyz").json() == {"database": True, "worker": False}


def test_metrics_are_off_until_a_token_is_set_and_then_need_it(client, api, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "for-prometheus"
    assert client.get("/metrics").status_code == 401
    assert api.get("/metrics").status_code == 401


def test_metrics_follow_the_queue_the_decisions_and_the_workers(scrape, api, deploy, work):
    assert scrape()["worker_heartbeat_age_seconds"] == float("inf")
    deploy(workflow("GREET"))
    api.post("/workflows/GREET/run/async", {})
    api.post("/waitpoints", {"key": "refund-1", "title": "Refund order 1"})
    Item.objects.update(created_at=timezone.now() - timedelta(hours=1))
    beat("one")

    gauges = scrape()

    assert (gauges["queue_depth"], gauges["waiting_decisions"], gauges["workers_alive"]) == (
        1,
        1,
        1,
    )
    assert gauges["oldest_waiting_decision_seconds"] >= 3600
    assert gauges["worker_heartbeat_age_seconds"] < float("inf")
    work()
    assert scrape()["queue_depth"] == 0


def test_each_backlog_is_shown_with_its_age_and_readiness_names_the_late_ones_unasked(
    scrape, client, api, deploy, work
):
    deploy(workflow("WF", type="TRIGGERED", trigger="inbox:NOTE"))
    api.post("/inbox", {"title": "A note", "body": "Read it.", "routingType": "NOTE"})
    Task.objects.update(unrouted_since=timezone.now() + timedelta(hours=1))  # so not yet late
    send_spans(api, Trace().agent(), Trace().agent())
    finalise(lambda: None, after=timedelta(minutes=10))

    gauges, late = scrape(), client.get("/readyz").json()["backlogs"]
    every = client.get("/readyz?verbose").json()["backlogs"]

    assert (gauges["backlog unsettled_traces"], gauges["backlog unrouted_tasks"]) == (2, 1)
    assert gauges["backlog_age_seconds unsettled_traces"] > 500
    assert list(late) == ["unsettled_traces"]
    assert late["unsettled_traces"]["oldest_seconds"] > 500
    assert (every["unrouted_tasks"]["count"], every["eval_runs"]["count"]) == (1, 0)
    work()
    assert "backlogs" not in client.get("/readyz").json()
