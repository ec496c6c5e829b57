"""Every refusal is answered as {"error": "…"}."""

from collections.abc import Mapping
from typing import Any

from rest_framework.exceptions import APIException, ValidationError
from rest_framework.response import Response

from core.errors import Invalid, SignalboxError

_ADVICE = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "2"},
}


def exception_handler(error: Exception, context: Mapping[str, Any]) -> Response | None:
    if isinstance(error, ValidationError) and isinstance(error.detail, dict):
        error = Invalid(_first_message(error.detail), field=str(next(iter(error.detail))))
    if isinstance(error, Invalid) and error.field:
        status, message = 400, f"{context['view'].spelling_of(error.field)}: {error.message}"
    elif isinstance(error, SignalboxError):
        status, message = error.status, error.message
    elif isinstance(error, APIException):
        status, message = error.status_code, str(error.detail)
    else:
        return None
    return Response({"error": message}, status=status, headers=_ADVICE.get(status))


def _first_message(problem: Any) -> str:
    while not isinstance(problem, str):
        problem = next(iter(problem.values() if isinstance(problem, Mapping) else problem))
    return str(problem)
