"""From the body of an export to the body of its reply."""

from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces

from accounts.actor import Actor
from api.otlp.encodings import decode, encode, inflate
from api.otlp.memory import Allowance
from api.otlp.reading import events_in, spans_in
from core.text import storable
from engine.traces.receiving import receive_events, receive_spans


def accept_traces(
    actor: Actor, body: bytes, content_type: str, compression: str, allowance: Allowance
) -> bytes:
    export = traces.ExportTraceServiceRequest()
    decode(inflate(body, compression, allowance), content_type, allowance, into=export)
    receipt = receive_spans(actor=actor, spans=list(spans_in(export)))
    reply = traces.ExportTraceServiceResponse()
    if receipt.explanation:
        reply.partial_success.rejected_spans = receipt.rejected
        reply.partial_success.error_message = receipt.explanation
    return encode(reply, content_type)


def accept_logs(
    actor: Actor, body: bytes, content_type: str, compression: str, allowance: Allowance
) -> bytes:
    export = logs.ExportLogsServiceRequest()
    decode(inflate(body, compression, allowance), content_type, allowance, into=export)
    receipt = receive_events(actor=actor, events=list(events_in(export)))
    reply = logs.ExportLogsServiceResponse()
    if receipt.explanation:
        reply.partial_success.rejected_log_records = receipt.rejected
        reply.partial_success.error_message = receipt.explanation
    return encode(reply, content_type)


def status_of(message: str, content_type: str) -> bytes:
    return encode(Status(message=storable(message)), content_type)
