"""What callers are told while the database is down, locked for too long, or out of space."""

import logging

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin

logger = logging.getLogger(__name__)

_MESSAGE = "The database is not available. Try again shortly."


class DatabaseOutages(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OperationalError | InterfaceError):
            return None
        logger.error("The database failed a request: %s", error, extra={"path": request.path})
        if "text/html" in request.headers.get("Accept", ""):
            response = HttpResponse(_MESSAGE, content_type="text/plain", status=503)
        else:
            response = JsonResponse({"error": _MESSAGE}, status=503)
        response["Retry-After"] = "2"
        return response
