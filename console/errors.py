"""Our own error pages, in place of Django's."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

HEADINGS = {
    HTTPStatus.BAD_REQUEST: "That request is not valid",
    HTTPStatus.FORBIDDEN: "You may not do that",
    HTTPStatus.NOT_FOUND: "There is nothing here",
    HTTPStatus.METHOD_NOT_ALLOWED: "This address is not a page",
    HTTPStatus.CONFLICT: "Things have changed",
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: "That is too large",
    HTTPStatus.TOO_MANY_REQUESTS: "Too many requests",
}


def error_context(status: int, message: str) -> dict[str, object]:
    title = HEADINGS.get(HTTPStatus(status), "Something went wrong")
    return {"title": title, "error_status": status, "explanation": message}


def is_from_script(request: HttpRequest) -> bool:
    """Whether a page's own script sent this, and so wants a sentence rather than a page."""
    return "HX-Request" in request.headers


def error_response(request: HttpRequest, status: int, message: str) -> HttpResponse:
    """An error that needs neither a session nor the database, since either may be its cause."""
    if is_from_script(request):
        return HttpResponse(message, status=status, content_type="text/plain; charset=utf-8")
    if request.path.startswith("/console/") or "text/html" in request.headers.get("Accept", ""):
        page = render_to_string("console/errors/bare.html", error_context(status, message))
        return HttpResponse(page, status=status)
    return JsonResponse({"error": message}, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "The request is malformed, too large, or for a host that this server does not serve."
    return error_response(request, 400, advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 403, "Your role does not allow this.")


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "The form has expired, or came from another site. Reload the page and try again."
    return error_response(request, 403, advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_response(request, 404, "Nothing has this address. Check it for mistakes.")


def server_error(request: HttpRequest) -> HttpResponse:
    return error_response(request, 500, "The server failed, and its log says why. Try again.")
