"""The base of every `ModelAdmin` on the console, and of the pages that one owns."""

# Django's signatures promise an `HttpRequest`, and ours are always given a `ConsoleRequest`.
# mypy: disable-error-code="override"

from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, cast

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.text import slugify

from accounts.models.scoped import Scoped
from accounts.permissions import Permission
from console.columns import Column
from console.exports import csv_download
from console.filters import controls_for
from console.forms import FormPage
from console.tenants import ConsoleRequest, find_in_any_brain
from console.views import PAGE_SIZE, Page
from core import paging
from core.errors import Forbidden
from core.filtering import Filters

Rows = QuerySet[Any, Any]


class ConsoleAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """Reads start from `get_queryset`. No stock view is routed: writes are left to operations."""

    # The URL name of the list, which is also its link in the sidebar.
    section: ClassVar[str]
    title: ClassVar[str]
    # What "view", "add" and "change" need. Unless they are named, all may view and none may write.
    permissions: ClassVar[Mapping[str, Permission]] = {}
    # Does the filtering. `list_filter` names those of its filters that get a control.
    filterset_class: ClassVar[type[Filters] | None] = None
    # Each heading of the CSV, and the field beneath it.
    export_fields: ClassVar[Mapping[str, str]] = {}
    change_list_template: ClassVar[str]
    list_per_page = PAGE_SIZE

    def check(self, **kwargs: Any) -> list[Any]:
        # E116 wants `list_filter` to name the model's fields, and ours names filters.
        return [error for error in super().check(**kwargs) if error.id != "admin.E116"]

    def route(self, address: str, page: type[Page], name: str, **options: Any) -> URLPattern:
        return path(address, page.as_view(admin=self, section=self.section, **options), name=name)

    def get_urls(self) -> list[URLPattern]:
        urls = [self.route(f"{self.section}/", ChangeList, self.section)]
        if self.export_fields:
            urls.append(self.route(f"{self.section}/export/", Export, f"export_{self.section}"))
        return urls

    def has_module_permission(self, request: ConsoleRequest) -> bool:
        return self.has_view_permission(request)

    def has_view_permission(self, request: ConsoleRequest, obj: Any = None) -> bool:
        return "view" not in self.permissions or request.tenant.actor.can(self.permissions["view"])

    def has_add_permission(self, request: ConsoleRequest) -> bool:
        return "add" in self.permissions and request.tenant.actor.can(self.permissions["add"])

    def has_change_permission(self, request: ConsoleRequest, obj: Any = None) -> bool:
        return "change" in self.permissions and request.tenant.actor.can(self.permissions["change"])

    def has_delete_permission(self, request: ConsoleRequest, obj: Any = None) -> bool:
        return False

    def get_queryset(self, request: ConsoleRequest) -> Rows:
        actor = request.tenant.actor.within(request.tenant.own_brain)
        rows: Rows = self.model.objects.visible_to(actor)
        return rows

    def get_object(self, request: ConsoleRequest, object_id: str, from_field: Any = None) -> Any:
        """A link may lead into another of my brains, so the request moves there first."""
        find_in_any_brain(request, self.model.objects.only("brain"), object_id)
        record = cast(Scoped[Any], self.get_queryset(request)).find(object_id)
        record.brain = request.tenant.brain
        return record

    def get_filters(self, request: ConsoleRequest, **fixed: str) -> Filters:
        assert self.filterset_class
        given = request.GET.dict() | fixed
        return self.filterset_class(given, self.get_queryset(request), actor=request.tenant.actor)

    def get_filter_controls(self, request: ConsoleRequest) -> dict[str, forms.Field]:
        """The controls whose choices or labels their filters do not know."""
        return {}

    def for_list(self, rows: Rows) -> Rows:
        """Just what the columns read: a list loads no body."""
        return rows

    def for_export(self, rows: Rows) -> Rows:
        return rows.values_list("id", *self.export_fields.values(), named=True)

    def get_page(self, request: ConsoleRequest, rows: Rows) -> paging.Page[Any]:
        """Newest first, by keyset. A model with an `ordering` is short, and listed whole."""
        if ordering := self.get_ordering(request):
            return paging.Page(list(rows.order_by(*ordering)), None)
        return paging.page_of(rows, limit=self.list_per_page, cursor=request.GET.get("cursor"))

    def get_columns(self, request: ConsoleRequest, rows: list[Any]) -> list[Column]:
        listed = self.get_list_display(request)
        return [each if callable(each) else getattr(self, each) for each in listed]

    def changelist_context(self, request: ConsoleRequest, **fixed: str) -> dict[str, Any]:
        """For `change_list.html`. A `fixed` filter applies whatever the address says."""
        rows, context = self.get_queryset(request), {}
        if self.filterset_class:
            filters = self.get_filters(request, **fixed)
            rows, context = filters.matching(), self._filter_context(request, filters, fixed)
        page = self.get_page(request, self.for_list(rows))
        return context | {
            "title": self.title,
            "table_class": self.section,
            "rows": page.rows,
            "columns": self.get_columns(request, page.rows),
            "next_cursor": page.next_cursor,
            "has_add_permission": self.has_add_permission(request),
            "has_change_permission": self.has_change_permission(request),
        }

    def _filter_context(
        self, request: ConsoleRequest, filters: Filters, fixed: Any
    ) -> dict[str, Any]:
        names = [str(name) for name in self.get_list_filter(request) if name not in fixed]
        chosen = {name: request.GET[name] for name in filters.filters if request.GET.get(name)}
        export = f"export_{self.section}"
        return {
            "filters": controls_for(filters, names, self.get_filter_controls(request)),
            "filtered_by": filters.form.cleaned_data,
            "is_filtered": bool(chosen),
            "kept": {name: value for name, value in chosen.items() if name not in names},
            "export_url": self.export_fields and request.tenant.url(export, **chosen | fixed),
        }

    def changelist_view(self, request: ConsoleRequest, extra_context: Any = None) -> HttpResponse:
        context = self.admin_site.each_context(request) | self.changelist_context(request)
        context |= extra_context or {}
        return render(request, self.change_list_template, context, status=context.get("status"))


class AdminPage(Page):
    """A page that a `ModelAdmin` routes. A `name` in its address is one of that model's records."""

    admin = cast(ConsoleAdmin, None)  # given to `as_view`
    # Which of the admin's permissions each method needs. An operation checks again for itself.
    to_get, to_post = "view", "change"

    @cached_property
    def record(self) -> Any:
        return self.admin.get_object(self.request, str(self.kwargs["name"]))

    def check_permission(self) -> None:
        needs = self.to_post if self.request.method == "POST" else self.to_get
        about = [self.record] if "name" in self.kwargs else []
        if not getattr(self.admin, f"has_{needs}_permission")(self.request, *about):
            if needed := self.admin.permissions.get(needs):
                self.actor.require(needed)  # Its refusal names the role.
            raise Forbidden("Your role does not allow this.")


class ChangeList(AdminPage):
    def get(self, request: HttpRequest) -> HttpResponseBase:
        return self.admin.changelist_view(self.request)


class ChangeListWithForm(AdminPage, FormPage):
    """A list with a dialog that adds to it."""

    to_post = "add"

    def show(self, form: forms.Form | None = None, **context: Any) -> HttpResponse:
        context |= self.get_context() | {"form": form or self.get_form()}
        return self.admin.changelist_view(self.request, context)


class Export(AdminPage):
    def get(self, request: HttpRequest) -> HttpResponseBase:
        rows = self.admin.for_export(self.admin.get_filters(self.request).matching())
        return csv_download(slugify(self.admin.title), rows, self.admin.export_fields)
