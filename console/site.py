"""The admin site that serves the console."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, wraps
from typing import Any

from django.apps import apps
from django.contrib.admin import AdminSite
from django.contrib.admin.exceptions import NotRegistered
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, reverse
from django.views.decorators.cache import never_cache

from accounts.permissions import Permission
from console.errors import is_from_script
from console.navigation import places_for


class ConsoleSite(AdminSite):
    """Routes only our own pages, so that no stock form can skip an operation."""

    # The pages that are about no registered model.
    pages: Sequence[URLPattern] = ()

    @cached_property
    def model_admins(self) -> dict[str, Any]:
        """By the section of the sidebar that each serves."""
        found: list[Any] = []
        for model in apps.get_models():
            with suppress(NotRegistered):
                found.append(self.get_model_admin(model))
        return {each.section: each for each in found}

    @property
    def urls(self) -> tuple[list[Any], str, str]:
        return self.get_urls(), self.name, self.name

    def get_urls(self) -> list[Any]:
        owned = (page for each in self.model_admins.values() for page in each.get_urls())
        return [
            URLPattern(page.pattern, self.admin_view(page.callback), page.default_args, page.name)
            for page in (*self.pages, *owned)
        ]

    def has_permission(self, request: HttpRequest) -> bool:
        # What a person may see and do follows from their memberships, which each page checks.
        return request.user.is_authenticated

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        """Send strangers to sign in, unless the view is marked `login_not_required`."""

        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> Any:
            if self.has_permission(request) or not getattr(view, "login_required", True):
                return view(request, **kwargs)
            if is_from_script(request):
                # Reloading signs in from the page itself; a redirect would swap the form into it.
                return HttpResponse(status=401, headers={"HX-Refresh": "true"})
            return redirect_to_login(request.get_full_path())

        return guarded if cacheable else never_cache(guarded)

    def each_context(self, request: Any) -> dict[str, Any]:
        """What the layout needs. Templates ask `can.GRADE`, and so on for each permission."""
        tenant = request.tenant
        admins = self.model_admins.items()
        closed = {name for name, each in admins if not each.has_module_permission(request)}
        return {
            "actor": tenant.actor,
            "brain": tenant.brain,
            "can": {permission.name: tenant.actor.can(permission) for permission in Permission},
            "member": tenant.member,
            "places": [place for place in places_for(tenant.actor) if place.name not in closed],
            "tenant": tenant,
            "tenants": request.tenants,
            "section": request.section,
            "section_path": reverse(f"console:{request.section or 'home'}"),
        }


site = ConsoleSite(name="console")
