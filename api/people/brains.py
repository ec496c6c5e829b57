from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.queries import find_brain
from api.fields import Text
from api.people.view import PeopleViewSet
from api.serializers import BodySerializer, Serializer
from engine.releases.deploying import deploy_brain
from runner.providers.retirements import with_retirements
from workflows.queries.pulls import digests_of_versions, export_brain


def _texts() -> serializers.ListField:
    return serializers.ListField(child=Text())


class DeploySerializer(BodySerializer):
    files = serializers.DictField(child=Text(), help_text="Each file's text, by its path.")
    variables = serializers.DictField(child=Text(), default=dict, help_text="The `.env`.")
    unset = serializers.ListField(child=Text(), default=list, help_text="Variables to forget.")
    dry_run = serializers.BooleanField(default=False)
    force = serializers.BooleanField(default=False, help_text="Overwrite what it has learned.")


class WarningSerializer(Serializer):
    path = Text()
    line = serializers.IntegerField()
    message = Text()
    remedy = Text()


class DeployedSerializer(Serializer):
    brain = Text()
    dry_run = serializers.BooleanField()
    release = serializers.IntegerField(allow_null=True)
    added = _texts()
    changed = _texts()
    retired = _texts()
    unchanged = serializers.IntegerField()
    skipped = serializers.DictField(child=Text())
    overwritten = _texts()
    variables = _texts()
    runs_without_approval = serializers.DictField(child=_texts())
    unsupported = serializers.DictField(child=_texts())
    warnings = WarningSerializer(many=True)
    lines = serializers.ListField(child=Text(), help_text="All of this, for a person to read.")


class LiveFilesSerializer(Serializer):
    files = serializers.DictField(child=Text(), help_text="Each file's text, by its path.")
    history = serializers.DictField(child=_texts(), help_text="The SHA-256 of each past version.")


class BrainViewSet(PeopleViewSet):
    lookup_url_kwarg = "brain"
    body_serializers = {"deploy": DeploySerializer}

    @action(["post"], detail=True, serializer_class=DeployedSerializer)
    def deploy(self, request: Request, brain: str) -> Response:
        """Deploy a brain's folder, creating the brain if it is new."""
        report = deploy_brain(actor=self.actor, slug=brain, **self.validated_body())
        return self.answer(with_retirements(report))

    @action(detail=True, serializer_class=LiveFilesSerializer)
    def files(self, request: Request, brain: str) -> Response:
        """Read a brain's live files."""
        actor = self.actor.within(find_brain(self.actor, brain))
        return self.answer(
            {"files": export_brain(actor=actor), "history": digests_of_versions(actor)}
        )
