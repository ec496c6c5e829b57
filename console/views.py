"""What every console view starts from: who is asking, in which brain, and how errors are shown."""

from collections.abc import Mapping
from typing import Any, ClassVar
from uuid import UUID

from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import View

from accounts.actor import Actor
from accounts.models import Brain, Member
from accounts.models.scoped import Scoped
from accounts.permissions import Permission
from console.errors import error_context, error_response, is_from_script
from console.scopes import (
    ConsoleRequest,
    NoBrain,
    Record,
    Scope,
    chosen_scope,
    find_in_any_brain,
    reader_zone,
    scopes_of,
)
from console.site import site
from core.errors import Invalid, SignalboxError
from core.text import is_storable

PAGE_SIZE = 50


class Page(View):
    """A view for a member. Times in its templates are in that member's zone."""

    # The sidebar link to mark as current.
    section = ""
    permission: ClassVar[Permission | None] = None

    request: ConsoleRequest

    @property
    def scopes(self) -> list[Scope]:
        return self.request.scopes

    @property
    def scope(self) -> Scope:
        return self.request.scope

    @scope.setter
    def scope(self, scope: Scope) -> None:
        self.request.scope = scope

    @property
    def actor(self) -> Actor:
        return self.request.scope.actor

    @property
    def member(self) -> Member:
        return self.request.scope.member

    @property
    def brain(self) -> Brain:
        return self.request.scope.own_brain

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.request.section, self.request.scopes = self.section, scopes_of(request)
        try:
            self.request.scope = chosen_scope(request, self.request.scopes)
        except SignalboxError as error:
            return error_response(request, error.status, error.message)
        with timezone.override(reader_zone(request, self.member)):
            try:
                _require_storable_address(request)
                if hasattr(self, str(request.method).lower()):
                    self.check_permission()
                return super().dispatch(request, *args, **kwargs)
            except SignalboxError as error:
                return self.refuse(error)

    def check_permission(self) -> None:
        if self.permission:
            self.actor.require(self.permission)

    def find(self, source: type[Record] | Scoped[Record], name: str | UUID) -> Record:
        rows = source.objects.all() if isinstance(source, type) else source
        return find_in_any_brain(self.request, rows, name)

    def url(self, name: str, /, *args: object, **query: Any) -> str:
        return self.request.scope.url(name, *args, **query)

    def render(self, template: str, /, status: int = 200, **context: Any) -> HttpResponse:
        context = site.each_context(self.request) | context
        return render(self.request, template, context, status=status)

    def tell(self, text: str) -> None:
        messages.success(self.request, text)

    def refuse(self, error: SignalboxError) -> HttpResponse:
        if is_from_script(self.request):
            return error_response(self.request, error.status, str(error))
        if isinstance(error, NoBrain) and self.request.method in ("GET", "HEAD"):
            return self.render("console/errors/no_brain.html", title="No brain yet")
        context = error_context(error.status, str(error)) | {"back": self.previous_page()}
        return self.render("console/errors/page.html", error.status, **context)

    def previous_page(self) -> str:
        """The console page that sent this request, else home."""
        referrer = self.request.headers.get("Referer", "")
        is_ours = url_has_allowed_host_and_scheme(referrer, {self.request.get_host()})
        return referrer if is_ours else self.url("home")

    def http_method_not_allowed(
        self, request: HttpRequest, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        response = error_response(request, 405, "Nothing was changed. Use the button on the page.")
        response["Allow"] = super().options(request)["Allow"]
        return response


class Action(Page):
    """One operation, reached only by POST."""

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        outcome = self.perform(**kwargs)
        return HttpResponseRedirect(outcome) if isinstance(outcome, str) else outcome

    def perform(self, *args: Any, **kwargs: Any) -> str | HttpResponseBase:
        """Do it, and give the address to go to next, or a response."""
        raise NotImplementedError

    def refuse(self, error: SignalboxError) -> HttpResponse:
        # Bad input, or a race lost, is best read beside the page as it now stands.
        if error.status in (400, 409) and not is_from_script(self.request):
            messages.error(self.request, str(error))
            return HttpResponseRedirect(self.previous_page())
        return super().refuse(error)


def show_on_form(form: BaseForm, error: Invalid) -> None:
    """Put an operation's refusal beside the field that it names."""
    if error.field in form.fields:
        form.add_error(error.field, error.message)
    else:
        form.add_error(None, str(error))


def first_error(errors: Mapping[str, Any]) -> Invalid:
    """A form's first complaint, for views that have no form on show to put it in."""
    field, complaints = next(iter(errors.items()))
    return Invalid(complaints[0], field=field)


def cleaned(form: BaseForm) -> dict[str, Any]:
    """A bound form's values, or its first complaint as a refusal."""
    if not form.is_valid():
        raise first_error(form.errors)
    return form.cleaned_data


def _require_storable_address(request: HttpRequest) -> None:
    given = [request.path, *(text for _, texts in request.GET.lists() for text in texts)]
    if not all(map(is_storable, given)):
        raise Invalid("The address holds the character U+0000, which no record can contain.")
