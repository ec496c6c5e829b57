"""An ordinary admin list of 50 runs, open to anyone who has signed in."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import path

from config.urls import health
from workflows.models import Run


class Site(admin.AdminSite):
    def has_permission(self, request: HttpRequest) -> bool:
        return request.user.is_authenticated


class RunAdmin(admin.ModelAdmin[Run]):
    list_display = ("reference", "workflow", "status", "grading", "created_at")
    list_select_related = ("workflow", "headline")
    list_per_page = 50

    def _allowed(self, *args: Any, **kwargs: Any) -> bool:
        return True

    has_module_permission = has_view_permission = _allowed
    has_add_permission = has_change_permission = has_delete_permission = _allowed


site = Site()
site.register(Run, RunAdmin)
urlpatterns = [path("console/admin/", site.urls), path("healthz", health)]
