"""Readiness, for a load balancer, and metrics, for Prometheus."""

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest

from worker.health import gauges
from worker.heartbeats import worker_is_alive


@require_safe
@never_cache
def readiness(request: HttpRequest) -> JsonResponse:
    """A missing worker does not fail the check, since people can still read and decide."""
    try:
        return JsonResponse({"database": True, "worker": worker_is_alive()})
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
    for each in gauges():
        Gauge(each.name, each.meaning, namespace="signalbox", registry=registry).set(each.value)
    return HttpResponse(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)


urlpatterns = [path("readyz", readiness), path("metrics", metrics)]
