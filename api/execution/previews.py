"""Lists carry the start of a long response, so that one huge run can't sink a page."""

from typing import Any

from django.db.models.functions import Left
from rest_framework import serializers

from api.fields import TextOrNull
from api.serializers import RowSerializer

_CHARACTERS = 20_000
RESPONSE_PREVIEW = Left("response", _CHARACTERS + 1)


class _Start(TextOrNull):
    def to_representation(self, value: str) -> Any:
        return value[:_CHARACTERS] or None


class _IsCut(serializers.BooleanField):
    def to_representation(self, value: Any) -> bool:
        return len(value) > _CHARACTERS


class PreviewSerializer(RowSerializer):
    """For rows that are annotated with `start_of_response=RESPONSE_PREVIEW`."""

    response = _Start(source="start_of_response")
    responseTruncated = _IsCut(source="start_of_response")


class WholeResponseSerializer(RowSerializer):
    response = TextOrNull()
    responseTruncated = serializers.BooleanField(
        read_only=True, default=False, help_text="Only ever true in a list."
    )
