from rest_framework import serializers

from api.fields import Text
from api.serializers import Serializer
from workflows.models import RunStatus


class SpanSerializer(Serializer):
    spanId = Text()
    name = Text()
    startTime = serializers.DateTimeField()
    endTime = serializers.DateTimeField()
    attributes = serializers.DictField()


class TelemetrySerializer(Serializer):
    runId = serializers.UUIDField()
    workflowId = serializers.UUIDField()
    entityId = Text(allow_null=True, help_text="Always null.")
    unitOfWorkId = Text(allow_null=True, help_text="Always null.")
    status = serializers.ChoiceField(RunStatus.values)
    error = Text(allow_null=True)
    notes = serializers.ListField(child=Text())
    createdAt = serializers.DateTimeField()
    completedAt = serializers.DateTimeField(allow_null=True)
    resource = serializers.DictField()
    totals = serializers.DictField()
    spans = SpanSerializer(many=True)
