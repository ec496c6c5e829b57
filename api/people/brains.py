from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.queries import find_brain
from api.bodies import Body, Shape, Text
from api.people.view import WORKSPACE, PeopleView
from engine.releases.deploying import deploy_brain
from workflows.queries.pulls import digests_of_versions, export_brain


def _texts() -> serializers.ListField:
    return serializers.ListField(child=Text())


class Deploy(Body):
    files = serializers.DictField(child=Text(), help_text="Each file's text, by its path.")
    variables = serializers.DictField(child=Text(), default=dict, help_text="The `.env`.")
    unset = serializers.ListField(child=Text(), default=list, help_text="Variables to forget.")
    dry_run = serializers.BooleanField(default=False)
    force = serializers.BooleanField(default=False, help_text="Overwrite what it has learned.")


class Deployed(Shape):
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
    warnings = serializers.ListField(child=serializers.DictField())
    lines = serializers.ListField(child=Text(), help_text="All of this, for a person to read.")


class LiveFiles(Shape):
    files = serializers.DictField(child=Text(), help_text="Each file's text, by its path.")
    history = serializers.DictField(child=_texts(), help_text="The SHA-256 of each past version.")


class DeployView(PeopleView):
    @extend_schema(
        summary="Deploy a brain's folder, creating the brain if it is new",
        parameters=[WORKSPACE],
        request=Deploy,
        responses=Deployed,
    )
    def post(self, request: Request, brain: str) -> Response:
        report = deploy_brain(actor=self.actor, slug=brain, **Deploy.read(request.data))
        return Response(report.as_dict() | {"lines": report.lines()})


class FilesView(PeopleView):
    @extend_schema(summary="Read a brain's live files", parameters=[WORKSPACE], responses=LiveFiles)
    def get(self, request: Request, brain: str) -> Response:
        actor = self.actor.within(find_brain(self.actor, brain))
        return Response({"files": export_brain(actor=actor), "history": digests_of_versions(actor)})


urlpatterns = [
    path("brains/<str:brain>/deploy", DeployView.as_view()),
    path("brains/<str:brain>/files", FilesView.as_view()),
]
