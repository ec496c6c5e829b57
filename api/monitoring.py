"""Readiness, for a load balancer, and metrics, for Prometheus."""

from dataclasses import asdict
from functools import partial

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from worker.health import backlogs, gauges
from worker.heartbeats import worker_is_alive

# A backlog this old is shown without being asked for.
LATE_SECONDS = 60


@require_safe
@never_cache
def readiness(request: HttpRequest) -> JsonResponse:
    """Neither a missing worker nor a backlog fails it, since people can still read and decide."""
    try:
        answer: dict[str, object] = {"database": True, "worker": worker_is_alive()}
        shown = {
            name: asdict(backlog)
            for name, backlog in backlogs().items()
            if "verbose" in request.GET or backlog.oldest_seconds >= LATE_SECONDS
        }
        return JsonResponse(answer | {"backlogs": shown} if shown else answer)
    except Error:
        return JsonResponse({"database": False, "worker": False}, status=503)


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return JsonResponse({"error": "Set SIGNALBOX_METRICS_TOKEN to serve metrics."}, status=404)
    presented = request.headers.get("Authorization", "")
    if not constant_time_compare(presented, f"Bearer {settings.METRICS_TOKEN}"):
        return JsonResponse(
            {"error": "Send SIGNALBOX_METRICS_TOKEN as a bearer token."},
            status=401,
            headers={"WWW-Authenticate": "Bearer"},
        )
    registry = CollectorRegistry()
    gauge = partial(Gauge, namespace="signalbox", registry=registry)
    for each in gauges():
        gauge(each.name, each.meaning).set(each.value)
    counts = gauge("backlog", "Background work that is due and not done.", ["of"])
    ages = gauge("backlog_age_seconds", "How long the oldest of it has been due.", ["of"])
    for name, backlog in backlogs().items():
        counts.labels(name).set(backlog.count)
        ages.labels(name).set(backlog.oldest_seconds)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


urlpatterns = [path("readyz", readiness), path("metrics", metrics)]
