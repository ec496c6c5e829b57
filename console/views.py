"""What every console view starts from: who is asking, in which brain, and how errors are shown."""

from typing import Any, ClassVar
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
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
from accounts.operations.profiles import known_zones
from accounts.permissions import Permission
from console.errors import error_context, error_response, is_from_script
from console.site import site
from console.tenants import ConsoleRequest, NoBrain, Record, enter_tenant, find_in_any_brain
from core.errors import Invalid, NotFound, SignalboxError
from core.text import is_storable

PAGE_SIZE = 50


class Page(View):
    """A view for a member. Times in its templates are in that member's zone."""

    # The sidebar link to mark as current.
    section = ""
    permission: ClassVar[Permission | None] = None

    request: ConsoleRequest

    @property
    def actor(self) -> Actor:
        return self.request.tenant.actor

    @property
    def member(self) -> Member:
        return self.request.tenant.member

    @property
    def brain(self) -> Brain:
        return self.request.tenant.own_brain

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.request.section = self.section
        try:
            enter_tenant(self.request)
        except SignalboxError as error:
            return error_response(request, error.status, error.message)
        with timezone.override(_reader_zone(request, self.member)):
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
        return self.request.tenant.url(name, *args, **query)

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

    def typed(self, field: str) -> str:
        # Browsers send each line break as CRLF.
        return self.request.POST.get(field, "").replace("\r\n", "\n")

    def refuse(self, error: SignalboxError) -> HttpResponse:
        # Bad input, or a race lost, is best read beside the page as it now stands.
        if error.status in (400, 409) and not is_from_script(self.request):
            messages.error(self.request, str(error))
            return HttpResponseRedirect(self.previous_page())
        return super().refuse(error)


def cleaned(form: BaseForm) -> dict[str, Any]:
    """A bound form's values, or its first complaint as a refusal."""
    for field, complaints in form.errors.items():
        raise Invalid(str(complaints[0]), field=field)
    return form.cleaned_data


def one_of(rows: QuerySet[Any], key: object) -> Any:
    """For a record that belongs to an organisation or a person, rather than to a brain."""
    if found := rows.filter(pk=key).first():
        return found
    raise NotFound(f"That {rows.model._meta.verbose_name} was not found.")


def _reader_zone(request: HttpRequest, member: Member) -> str:
    """The zone in the member's profile, else the one that their browser reported."""
    reported = request.COOKIES.get("zone", "")
    return member.user.timezone or (reported if reported and reported in known_zones() else "UTC")


def _require_storable_address(request: HttpRequest) -> None:
    given = [request.path, *(text for _, texts in request.GET.lists() for text in texts)]
    if not all(map(is_storable, given)):
        raise Invalid("The address holds the character U+0000, which no record can contain.")
