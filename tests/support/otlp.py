"""OTLP exports, written as their JSON and sent in either encoding."""

import base64
import gzip
import json
import secrets
import time

from django.db.models import F
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from engine.traces.finalising import QUIET
from traces import models

JSON = "application/json"
PROTOBUF = "application/x-protobuf"
ROOT = 1
SECOND = 1_000_000_000


class Trace:
    """Makes the spans of one trace. Span N starts N seconds in, and lasts half a second."""

    def __init__(self, *, seconds_ago=3_600):
        self.id = secrets.token_hex(16)
        self.began = (int(time.time()) - seconds_ago) * SECOND

    def span(self, number, attributes, *, parent=ROOT, lasts=0.5, error=None, **fields):
        start = self.began + number * SECOND
        return {
            "traceId": self.id,
            "spanId": f"{number:016x}",
            "parentSpanId": f"{parent:016x}" if parent else "",
            "name": f"span {number}",
            "startTimeUnixNano": str(start),
            "endTimeUnixNano": str(start + int(lasts * SECOND)),
            "attributes": pairs(attributes),
            "status": {} if error is None else {"code": 2, "message": error},
        } | fields

    def agent(self, attributes=None, *, called="support", number=ROOT, **fields):
        named = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": called}
        return self.span(number, named | (attributes or {}), **{"parent": 0, "lasts": 60} | fields)

    def chat(self, number, asked, answered, attributes=None, *, tokens=(10, 2), **fields):
        sent = [said("user", asked)] if isinstance(asked, str) else asked
        reply = said("assistant", answered) if isinstance(answered, str) else answered
        standard = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "openai",
            "gen_ai.request.model": "gpt-4o",
            "gen_ai.input.messages": json.dumps(sent),
            "gen_ai.output.messages": json.dumps([reply]),
            "gen_ai.usage.input_tokens": tokens[0],
            "gen_ai.usage.output_tokens": tokens[1],
        }
        return self.span(number, standard | (attributes or {}), **fields)

    def log(self, name, attributes, *, span=ROOT, at=0, body=None):
        return {
            "traceId": self.id,
            "spanId": f"{span:016x}",
            "timeUnixNano": str(self.began + at * SECOND),
            "eventName": name,
            "attributes": pairs(attributes),
        } | ({} if body is None else {"body": any_value(body)})

    def score(self, name, value, attributes=None, **fields):
        scored = {"gen_ai.evaluation.name": name, "gen_ai.evaluation.score.value": value}
        return self.log("gen_ai.evaluation.result", scored | (attributes or {}), **fields)


def said(role, *parts):
    listed = [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts]
    return {"role": role, "parts": listed}


def event(name, attributes):
    return {"name": name, "attributes": pairs(attributes)}


def pairs(attributes):
    return [{"key": key, "value": any_value(value)} for key, value in attributes.items()]


def any_value(value):
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case list():
            return {"arrayValue": {"values": [any_value(each) for each in value]}}
        case dict():
            return {"kvlistValue": {"values": pairs(value)}}
    return {"stringValue": value}


def span_export(*spans, resource=None):
    described = {"attributes": pairs({"service.name": "shop"} | (resource or {}))}
    return {"resourceSpans": [{"resource": described, "scopeSpans": [{"spans": list(spans)}]}]}


def send_spans(api, *spans, resource=None, **options):
    return send(api, "/v1/traces", span_export(*spans, resource=resource), **options)


def send_logs(api, *records, **options):
    export = {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}
    return send(api, "/v1/logs", export, **options)


def send(api, path, export, *, encoding=JSON, compress=False):
    body = json.dumps(export).encode()
    if encoding == PROTOBUF:
        message = ExportLogsServiceRequest() if path == "/v1/logs" else ExportTraceServiceRequest()
        body = ParseDict(json.loads(body, object_hook=_base64_ids), message).SerializeToString()
    response = post(api, path, gzip.compress(body) if compress else body, encoding, compress)
    assert response.status_code == 200, response.content
    return response


def post(api, path, body, encoding=JSON, compressed=False):
    headers = {"Content-Encoding": "gzip"} if compressed else {}
    return api.generic("POST", path, body, content_type=encoding, headers=headers)


def finalise(work, after=QUIET):
    """Do what a worker would once this much time had passed with no more spans."""
    models.Trace.objects.update(
        received_at=F("received_at") - after, finalise_at=F("finalise_at") - after
    )
    work()


def _base64_ids(fields):
    for key in fields.keys() & {"traceId", "spanId", "parentSpanId"}:
        fields[key] = base64.b64encode(bytes.fromhex(fields[key])).decode()
    return fields
