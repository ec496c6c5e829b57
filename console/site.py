"""The admin site that serves the console."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern
from django.views.decorators.cache import never_cache
from unfold.sites import UnfoldAdminSite

from console.errors import is_from_script


class ConsoleSite(UnfoldAdminSite):
    """Serves only our own pages. It registers no model, so no stock form can skip an operation."""

    def __init__(self, pages: Sequence[URLPattern]) -> None:
        super().__init__(name="console")
        self.pages = pages

    @property
    def urls(self) -> tuple[list[Any], str, str]:
        return self.get_urls(), self.name, self.name

    def get_urls(self) -> list[Any]:
        return [
            URLPattern(page.pattern, self.guard(page.callback), page.default_args, page.name)
            for page in self.pages
        ]

    def has_permission(self, request: HttpRequest) -> bool:
        # What a person may see and do follows from their memberships, which each page checks.
        return request.user.is_authenticated

    def guard(self, view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        """Send strangers to sign in, unless the view is marked `login_not_required`."""

        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            if self.has_permission(request) or not getattr(view, "login_required", True):
                return view(request, **kwargs)
            if is_from_script(request):
                # Reloading signs in from the page itself; a redirect would swap the form into it.
                return HttpResponse(status=401, headers={"HX-Refresh": "true"})
            return redirect_to_login(request.get_full_path())

        return never_cache(guarded)
