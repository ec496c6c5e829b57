"""Who is calling. Each class makes `request.auth` the `Actor` that operations take."""

from typing import ClassVar

from drf_spectacular.utils import OpenApiParameter
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from accounts.actor import Actor
from accounts.authentication import actor_of_key, memberships_of_token
from accounts.models import Member, User
from api.rate import count_request
from api.views import bearer_secret
from core.errors import Invalid, NotFound


class BrainKeyAuthentication(BaseAuthentication):
    """The actor is a brain key, which sees its own brain and nothing else."""

    scheme = "brainKey"
    parameters = ()

    def authenticate(self, request: Request) -> tuple[None, Actor]:
        count_request(secret := bearer_secret(request))
        return None, actor_of_key(secret)


class PersonalTokenAuthentication(BaseAuthentication):
    """The actor is the token's holder, as a member of the organisation that the call names."""

    scheme = "personalToken"
    parameters: ClassVar[tuple[OpenApiParameter, ...]] = (
        OpenApiParameter(
            "workspace_id",
            description="An organisation's id or slug. Optional if you belong to one.",
        ),
    )

    def authenticate(self, request: Request) -> tuple[User, Actor]:
        count_request(secret := bearer_secret(request))
        member = self.choose(memberships_of_token(secret), _workspace_named(request).lower())
        return member.user, Actor.of_member(member)

    def choose(self, memberships: list[Member], workspace: str) -> Member:
        if not workspace and len(memberships) > 1:
            slugs = ", ".join(sorted(each.organisation.slug for each in memberships))
            raise Invalid(f"Name one of your organisations: {slugs}.", field="workspace_id")
        for member in memberships:
            if workspace in ("", member.organisation.slug, str(member.organisation_id)):
                return member
        raise NotFound("That organisation was not found.")


class AnyOrganisationAuthentication(PersonalTokenAuthentication):
    """For the call from which a person learns what organisations there are to name."""

    parameters = (OpenApiParameter("workspace_id", description="Ignored."),)

    def choose(self, memberships: list[Member], workspace: str) -> Member:
        return memberships[0]


def _workspace_named(request: Request) -> str:
    """In the query, or beside the other fields of a body, which then need not know of it."""
    named = request.query_params.get("workspace_id", "")
    if request.method != "GET" and isinstance(body := request.data, dict) and body:
        in_body = str(body.pop("workspace_id", None) or "")
        return named or in_body
    return named
