"""The key's brain, and the members of its organisation."""

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Member
from accounts.permissions import Permission
from accounts.queries import active_members
from api.execution.view import ExecutionViewSet
from api.fields import Text, TextOrNull
from api.serializers import Serializer
from engine.runs.callbacks import callback_secret


class BrainSerializer(Serializer):
    id = serializers.UUIDField()
    instanceName = Text(source="slug")
    name = Text()
    description = TextOrNull()
    status = serializers.ChoiceField(["Active"], read_only=True, default="Active")
    embeddingModel = TextOrNull(help_text="Always null: search is full-text.")
    learningMode = Text(source="learning_mode")
    timezone = Text()
    isSample = serializers.BooleanField(source="is_sample")
    createdAt = serializers.DateTimeField(source="created_at")
    updatedAt = serializers.DateTimeField(source="updated_at")


class CallbackSecretSerializer(Serializer):
    secret = Text(help_text="In the format of Standard Webhooks.")


class UserSerializer(Serializer):
    name = Text()
    email = Text()
    role = Text(help_text="The access role, such as MANAGER.")
    roleDescription = Text(
        source="role_description", help_text="What they look after, in free text."
    )


class BrainViewSet(ExecutionViewSet):
    needs = {"secret": [Permission.RUN]}

    @action(detail=False, url_path="brain", serializer_class=BrainSerializer)
    def read(self, request: Request) -> Response:
        """Read the key's brain."""
        return self.answer(self.brain)

    @action(detail=False, url_path="callback-secret", serializer_class=CallbackSecretSerializer)
    def secret(self, request: Request) -> Response:
        """Read the secret that signs callbacks."""
        secret = callback_secret(actor=self.actor)
        return self.answer({"secret": secret}, headers={"Cache-Control": "no-store"})


class UserViewSet(ListModelMixin, ExecutionViewSet):
    serializer_class = UserSerializer

    def get_queryset(self) -> QuerySet[Member]:
        return active_members(self.actor.organisation_id)
