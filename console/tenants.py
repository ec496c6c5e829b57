"""Where in their organisations and brains a signed-in person is looking."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar
from uuid import UUID

from django.http import HttpRequest
from django.urls import reverse
from django.utils.http import urlencode

from accounts.actor import Actor
from accounts.models import Brain, BrainRecord, Member
from accounts.models.scoped import Scoped
from core.errors import Forbidden, NotFound

# The query parameter that names a tenant, and the cookie in which the browser keeps the last one.
TENANT_PARAMETER = "brain"

Record = TypeVar("Record", bound=BrainRecord)


class NoBrain(NotFound):
    """A brain's page was asked for in an organisation that has none."""


@dataclass(frozen=True)
class Tenant:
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
        """A console address that opens in this tenant, whatever other tabs are showing."""
        given = {key: value for key, value in query.items() if value not in (None, "")}
        parameters = urlencode({TENANT_PARAMETER: self.key, **given}, doseq=True)
        return f"{reverse(f'console:{name}', args=args)}?{parameters.replace('%2F', '/')}"


class ConsoleRequest(HttpRequest):
    """What `Page.dispatch` adds to a request."""

    tenant: Tenant
    tenants: list[Tenant]
    section: str


def find_in_any_brain(request: ConsoleRequest, rows: Scoped[Record], name: str | UUID) -> Record:
    """The record with this id or reference. The request moves to its brain, and my role there."""
    homes = {tenant.brain.id: tenant for tenant in request.tenants if tenant.brain}
    record = rows.filter(brain__in=list(homes)).find(name)
    request.tenant = homes[record.brain_id]
    record.brain = request.tenant.own_brain
    return record


def _tenants_of(request: HttpRequest) -> list[Tenant]:
    """Every tenant open to the person signed in, by organisation and then by name."""
    members = list(
        Member.objects.filter(user=request.user.pk, is_active=True)
        .select_related("organisation", "user")
        .order_by("organisation__name", "pk")
    )
    organisations = [member.organisation_id for member in members]
    brains = list(Brain.objects.filter(organisation__in=organisations).order_by("name", "pk"))
    tenants = []
    for member in members:
        own = [brain for brain in brains if brain.organisation_id == member.organisation_id]
        for brain in own:
            brain.organisation = member.organisation
        tenants += [Tenant(member, brain) for brain in own] or [Tenant(member, None)]
    return tenants


def enter_tenant(request: ConsoleRequest) -> None:
    """The tenant that the address names, else the one last looked at, else the first."""
    request.tenants = tenants = _tenants_of(request)
    if not tenants:
        raise Forbidden("You belong to no organisation. Ask an admin to invite you.")
    named = request.GET.get(TENANT_PARAMETER)
    key = named or request.COOKIES.get(TENANT_PARAMETER)
    # An organisation's key outlives the arrival of its first brain.
    matching = [each for each in tenants if key in (each.key, each.member.organisation.slug)]
    if named and not matching:
        raise NotFound("That brain does not exist, or you are not in its organisation.")
    request.tenant = (matching or tenants)[0]
