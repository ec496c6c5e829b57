"""The two export endpoints. Even a refusal is answered in the encoding of its request."""

from contextlib import closing
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.http import parse_header_parameters
from django.utils.module_loading import import_string
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from accounts.permissions import Permission
from api.execution.view import ExecutionViewSet
from api.otlp import JSON, PROTOBUF
from api.otlp.memory import Allowance

# Protobuf is slow to import, and many servers never receive an export.
_EXPORTS = "api.otlp.exports"
_REFUSALS = {
    400: "The body can't be decoded. Do not retry.",
    401: "The key is missing, unknown or revoked.",
    403: "The key lacks the scope that this needs.",
    413: "The body is too large. Do not retry.",
    415: "The content type or compression is not OTLP's.",
    429: "Retry after the time in Retry-After.",
    503: "Nothing was stored. Retry after the time in Retry-After.",
}


def _description(summary: str, message: str) -> dict[str, Any]:
    meanings = {200: "Stored, but for what partialSuccess counts as rejected."} | _REFUSALS
    bodies = {JSON: OpenApiTypes.OBJECT, PROTOBUF: OpenApiTypes.BINARY}
    return {
        "summary": summary,
        "description": f"OTLP/HTTP. The body is an {message}, as protobuf or JSON, plain or gzip.",
        "request": bodies,
        "responses": {
            (status, content_type): OpenApiResponse(body, meaning)
            for status, meaning in meanings.items()
            for content_type, body in bodies.items()
        },
    }


def is_export(request: HttpRequest) -> bool:
    return any(each.resolve(request.path_info[1:]) for each in router.urls)


def _media_type(request: HttpRequest | Request) -> str:
    return parse_header_parameters(request.content_type or "")[0]


def export_refusal(request: HttpRequest | Request, status: int, message: str) -> HttpResponse:
    content_type = PROTOBUF if _media_type(request) == PROTOBUF else JSON
    body = import_string(f"{_EXPORTS}.status_of")(message, content_type)
    return HttpResponse(body, status=status, content_type=content_type)


class ExportViewSet(ExecutionViewSet):
    # Each log record needs the scope for its own kind.
    needs = {"traces": [Permission.REPORT], "logs": []}
    ignores_unknown_parameters = True

    @extend_schema(**_description("Export traces", "ExportTraceServiceRequest"))
    @action(["post"], detail=False)
    def traces(self, request: Request) -> HttpResponse:
        return self.accept(request, "traces")

    @extend_schema(**_description("Export scores and messages", "ExportLogsServiceRequest"))
    @action(["post"], detail=False)
    def logs(self, request: Request) -> HttpResponse:
        return self.accept(request, "logs")

    def accept(self, request: Request, signal: str) -> HttpResponse:
        content_type = _media_type(request)
        compression = request.headers.get("Content-Encoding", "").strip().lower()
        if content_type not in (JSON, PROTOBUF):
            raise UnsupportedMediaType(content_type, f"Send {PROTOBUF} or {JSON}.")
        if compression not in ("", "identity", "gzip", "deflate"):
            raise UnsupportedMediaType(compression, "Send the body plain, or as gzip or deflate.")
        accept_export = import_string(f"{_EXPORTS}.accept_{signal}")
        with closing(Allowance()) as allowance:
            allowance.cover(int(request.META.get("CONTENT_LENGTH") or 0))
            reply = accept_export(self.actor, request.body, content_type, compression, allowance)
        return HttpResponse(reply, content_type=content_type)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(response, Response) and response.status_code >= 400:
            refusal = export_refusal(request, response.status_code, response.data["error"])
            for name, value in response.items():
                refusal.headers.setdefault(name, value)
            response = refusal
        return super().finalize_response(request, response, *args, **kwargs)


router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("v1", ExportViewSet, "exports")
