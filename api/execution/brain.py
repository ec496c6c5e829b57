"""The key's brain, and the members of its organisation."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member
from accounts.queries import active_members
from api.bodies import Shape, Text
from api.execution.view import ExecutionView
from api.lists import list_parameters, list_response


class BrainShape(Shape):
    id = serializers.UUIDField()
    instanceName = Text()
    name = Text()
    description = Text(allow_null=True)
    status = serializers.ChoiceField(["Active"])
    embeddingModel = Text(allow_null=True, help_text="Always null: search is full-text.")
    learningMode = Text()
    timezone = Text()
    isSample = serializers.BooleanField()
    createdAt = serializers.DateTimeField()
    updatedAt = serializers.DateTimeField()


class UserShape(Shape):
    name = Text()
    email = Text()
    role = Text(help_text="The access role, such as MANAGER.")
    roleDescription = Text(help_text="What they look after, in free text.")


class BrainView(ExecutionView):
    @extend_schema(summary="Read the key's brain", responses=BrainShape)
    def get(self, request: Request) -> Response:
        brain = self.brain
        return Response(
            {
                "id": brain.id,
                "instanceName": brain.slug,
                "name": brain.name,
                "description": brain.description or None,
                "status": "Active",
                "embeddingModel": None,
                "learningMode": brain.learning_mode,
                "timezone": brain.timezone,
                "isSample": brain.is_sample,
                "createdAt": brain.created_at,
                "updatedAt": brain.updated_at,
            }
        )


class UsersView(ExecutionView):
    @extend_schema(
        summary="List active members", parameters=list_parameters(), responses=UserShape(many=True)
    )
    def get(self, request: Request) -> Response:
        return list_response(request, active_members(self.actor.organisation_id), _described)


def _described(member: Member) -> dict[str, object]:
    return {
        "name": member.name,
        "email": member.email,
        "role": member.role,
        "roleDescription": member.role_description,
    }


urlpatterns = [path("brain", BrainView.as_view()), path("users", UsersView.as_view())]
