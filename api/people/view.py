from drf_spectacular.utils import OpenApiParameter

from accounts.actor import Actor
from accounts.authentication import memberships_of_token
from accounts.models import Member
from api.views import ApiView
from core.errors import Invalid, NotFound

WORKSPACE = OpenApiParameter(
    "workspace_id", description="An organisation's id or slug. Optional if you belong to one."
)


class PeopleView(ApiView):
    """The actor is the token's holder, as a member of the organisation that the call names."""

    security_scheme = "personalToken"
    member: Member
    memberships: list[Member]

    def authenticate(self, secret: str) -> Actor:
        self.memberships = memberships_of_token(secret)
        self.member = self.choose_membership(self._workspace_named().lower())
        return Actor.of_member(self.member)

    def _workspace_named(self) -> str:
        """In the query, or beside the other fields of a body, which then need not know of it."""
        named = self.request.query_params.get("workspace_id", "")
        if self.request.method != "GET" and isinstance(body := self.request.data, dict) and body:
            in_body = str(body.pop("workspace_id", None) or "")
            return named or in_body
        return named

    def choose_membership(self, workspace: str) -> Member:
        if not workspace and len(self.memberships) > 1:
            slugs = ", ".join(sorted(each.organisation.slug for each in self.memberships))
            raise Invalid(f"Name one of your organisations: {slugs}.", field="workspace_id")
        for member in self.memberships:
            if workspace in ("", member.organisation.slug, str(member.organisation_id)):
                return member
        raise NotFound("That organisation was not found.")
