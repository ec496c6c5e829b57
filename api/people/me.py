from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member, Role
from api.bodies import Shape, Text
from api.people.view import PeopleView


class Membership(Shape):
    id = serializers.UUIDField(help_text="What other calls take as `workspace_id`.")
    slug = Text()
    name = Text()
    role = serializers.ChoiceField(Role.values)


class Me(Shape):
    email = Text()
    name = Text()
    organisations = Membership(many=True)


class MeView(PeopleView):
    def choose_membership(self, workspace: str) -> Member:
        """Any will do: this is where a caller learns what there is to choose from."""
        return self.memberships[0]

    @extend_schema(summary="Who the token belongs to, and their organisations", responses=Me)
    def get(self, request: Request) -> Response:
        organisations = [
            {
                "id": each.organisation_id,
                "slug": each.organisation.slug,
                "name": each.organisation.name,
                "role": each.role,
            }
            for each in sorted(self.memberships, key=lambda each: each.organisation.slug)
        ]
        user = self.member.user
        return Response({"email": user.email, "name": user.name, "organisations": organisations})


urlpatterns = [path("me", MeView.as_view())]
