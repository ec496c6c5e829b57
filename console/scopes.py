"""Where in their organisations and brains a signed-in person is looking."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeVar
from uuid import UUID
from zoneinfo import available_timezones

from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from accounts.actor import Actor
from accounts.models import Brain, BrainRecord, Member
from accounts.models.scoped import Scoped
from core.errors import Forbidden, NotFound

# The query parameter that names a scope, and the cookie in which the browser keeps the last one.
SCOPE_PARAMETER = "brain"

Record = TypeVar("Record", bound=BrainRecord)


class NoBrain(NotFound):
    """A brain's page was asked for in an organisation that has none."""


@dataclass(frozen=True)
class Scope:
    """One brain as one member sees it, or an organisation that has no brain yet."""

    member: Member
    brain: Brain | None

    @cached_property
    def key(self) -> str:
        organisation = self.member.organisation.slug
        return f"{organisation}/{self.brain.slug}" if self.brain else organisation

    @property
    def name(self) -> str:
        return self.brain.name if self.brain else "No brain yet"

    @property
    def own_brain(self) -> Brain:
        if self.brain is None:
            raise NoBrain("This organisation has no brain yet.")
        return self.brain

    @cached_property
    def actor(self) -> Actor:
        return Actor.of_member(self.member, brain=self.brain)

    def url(self, name: str, /, *args: object, **query: Any) -> str:
        """A console address that opens in this scope, whatever other tabs are showing."""
        given = {key: value for key, value in query.items() if value not in (None, "")}
        parameters = urlencode({SCOPE_PARAMETER: self.key, **given}, doseq=True)
        return f"{reverse(f'console:{name}', args=args)}?{parameters.replace('%2F', '/')}"


class ConsoleRequest(HttpRequest):
    """What `Page.dispatch` adds to a request."""

    scope: Scope
    scopes: list[Scope]
    section: str


def find_in_any_brain(request: ConsoleRequest, rows: Scoped[Record], name: str | UUID) -> Record:
    """The record with this id or reference. The request moves to its brain, and my role there."""
    homes = {scope.brain.id: scope for scope in request.scopes if scope.brain}
    record = rows.filter(brain__in=list(homes)).find(name)
    request.scope = homes[record.brain_id]
    record.brain = request.scope.own_brain
    return record


def scopes_of(request: HttpRequest) -> list[Scope]:
    """Every scope open to the person signed in, by organisation and then by name."""
    members = list(
        Member.objects.filter(user=request.user.pk, is_active=True)
        .select_related("organisation", "user")
        .order_by("organisation__name", "pk")
    )
    organisations = [member.organisation_id for member in members]
    brains = list(Brain.objects.filter(organisation__in=organisations).order_by("name", "pk"))
    scopes = []
    for member in members:
        own = [brain for brain in brains if brain.organisation_id == member.organisation_id]
        for brain in own:
            brain.organisation = member.organisation
        scopes += [Scope(member, brain) for brain in own] or [Scope(member, None)]
    return scopes


def chosen_scope(request: HttpRequest, scopes: list[Scope]) -> Scope:
    """The scope that the address names, else the one last looked at, else the first."""
    if not scopes:
        raise Forbidden("You belong to no organisation. Ask an admin to invite you.")
    if named := request.GET.get(SCOPE_PARAMETER):
        if scope := _matching(named, scopes):
            return scope
        raise NotFound("That brain does not exist, or you are not in its organisation.")
    return _matching(request.COOKIES.get(SCOPE_PARAMETER, ""), scopes) or scopes[0]


def reader_zone(request: HttpRequest, member: Member) -> str:
    """The zone in the member's profile, else the one that their browser reported."""
    reported = request.COOKIES.get("zone", "")
    return member.user.timezone or (reported if reported and reported in _zones() else "UTC")


@cache
def _zones() -> set[str]:
    return available_timezones()


def _matching(key: str, scopes: list[Scope]) -> Scope | None:
    # An organisation's key outlives the arrival of its first brain.
    return next((s for s in scopes if key in (s.key, s.member.organisation.slug)), None)
