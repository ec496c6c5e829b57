"""Calls that reach the server by a name on its own network, and so not through the HTTPS proxy."""

from django.conf import settings
from django.http import HttpRequest
from django.http.request import split_domain_port
from django.utils.deprecation import MiddlewareMixin

_PROTOCOL = "HTTP_X_FORWARDED_PROTO"


class SpareFromRedirect(MiddlewareMixin):
    """Nothing answers HTTPS at such a name. Only SecurityMiddleware is told otherwise."""

    def process_request(self, request: HttpRequest) -> None:
        if _is_internal(request):
            request.META[_PROTOCOL] = "https"

    def process_view(self, request: HttpRequest, *_: object) -> None:
        if _is_internal(request):
            del request.META[_PROTOCOL]


def _is_internal(request: HttpRequest) -> bool:
    name, _ = split_domain_port(request.META.get("HTTP_HOST", ""))
    return name in settings.INTERNAL_HOSTS
