from typing import cast

from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Role, User
from accounts.queries import memberships_of
from api.authentication import AnyOrganisationAuthentication
from api.fields import Text
from api.people.view import PeopleViewSet
from api.serializers import Serializer


class MembershipSerializer(Serializer):
    id = serializers.UUIDField(
        source="organisation_id", help_text="What other calls take as `workspace_id`."
    )
    slug = Text(source="organisation.slug")
    name = Text(source="organisation.name")
    role = serializers.ChoiceField(Role.values)


class MeSerializer(Serializer):
    email = Text(source="user.email")
    name = Text(source="user.name")
    organisations = MembershipSerializer(many=True)


class MeViewSet(PeopleViewSet):
    authentication_classes = [AnyOrganisationAuthentication]

    @action(detail=False, serializer_class=MeSerializer)
    def me(self, request: Request) -> Response:
        """Who the token belongs to, and their organisations."""
        user = cast(User, request.user)
        memberships = sorted(memberships_of(user), key=lambda each: each.organisation.slug)
        return self.answer({"user": user, "organisations": memberships})
