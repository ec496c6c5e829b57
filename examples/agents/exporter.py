"""Ordinary OpenTelemetry settings, pointed at Signalbox.

pip install opentelemetry-sdk opentelemetry-exporter-otlp-proto-http
"""

import os

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor


def export_traces() -> None:
    exporter = OTLPSpanExporter(
        endpoint=f"{os.environ['SIGNALBOX_URL']}/v1/traces",
        headers={"Authorization": f"Bearer {os.environ['SIGNALBOX_TOKEN']}"},
    )
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
