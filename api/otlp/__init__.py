"""OTLP over HTTP: /v1/traces and /v1/logs."""

PROTOBUF = "application/x-protobuf"
JSON = "application/json"
