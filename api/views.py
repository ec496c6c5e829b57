"""What every API view shares: the bearer secret, the actor, and errors as {"error": "…"}."""

from collections.abc import Awaitable, Callable
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from rest_framework.exceptions import APIException
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.actor import Actor
from api.encoding import as_json
from api.rate import count_request
from core.errors import Invalid, SignalboxError, Unauthenticated


def bearer_secret(request: HttpRequest | Request) -> str:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated("Send the header Authorization: Bearer <key or token>.")
    return str(secret.strip())


class ApiView(APIView):
    actor: Actor
    # The OpenAPI security scheme that `authenticate` implements.
    security_scheme: str

    def authenticate(self, secret: str) -> Actor:
        raise NotImplementedError

    def spelling_of(self, field: str) -> str:
        """What this API calls a field that an operation named."""
        return field

    def perform_authentication(self, request: Request) -> None:
        count_request(secret := bearer_secret(request))
        self.actor = self.authenticate(secret)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Invalid) and exc.field:
            return _refusal(400, f"{self.spelling_of(exc.field)}: {exc.message}")
        if isinstance(exc, SignalboxError):
            return _refusal(exc.status, exc.message)
        if isinstance(exc, APIException):
            return _refusal(exc.status_code, str(exc.detail))
        raise exc


def _refusal(status: int, message: str) -> Response:
    headers = {
        401: {"WWW-Authenticate": "Bearer"},
        429: {"Retry-After": "1"},
        503: {"Retry-After": "2"},
    }
    return Response({"error": message}, status=status, headers=headers.get(status))


def answer_later(answer: Callable[[], Awaitable[object]]) -> StreamingHttpResponse:
    """A 200 whose JSON body is sent when it is ready. The wait holds no thread."""

    async def body() -> Any:
        yield as_json(await answer())

    return StreamingHttpResponse(body(), content_type="application/json")
