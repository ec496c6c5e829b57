"""What an agent sends to reach a person, and what it gets back."""

from typing import Any

from rest_framework import serializers

from api.fields import AnyJson, Flag, Text, TextOrNull, WholeNumber, optional_text
from api.serializers import BodySerializer, OptionsSerializer, Serializer
from approvals.models import ESCALATION_TYPES, ApprovalRequest, RequestStatus, RequestType
from approvals.operations.asking import LONGEST_TIMEOUT_SECONDS, MOST_APPROVERS
from feed.models import Priority


class AddressedSerializer(OptionsSerializer):
    title = Text()
    body = optional_text(help_text="Markdown.")
    assignedTo = optional_text(source="assigned_to", help_text="A member's email.")
    role = optional_text(help_text="The lowest role that sees it, and may decide it.")


class AskingSerializer(AddressedSerializer):
    key = Text(help_text="Unique in the brain. Asking again with it finds the same request.")
    runId = optional_text(source="run_id", help_text="A run's id, reference or trace id.")
    approvers = WholeNumber(required=False, allow_null=True, min_value=1, max_value=MOST_APPROVERS)
    timeoutSeconds = WholeNumber(
        source="timeout_seconds",
        required=False,
        allow_null=True,
        min_value=1,
        max_value=LONGEST_TIMEOUT_SECONDS,
    )


class NewWaitpointSerializer(AskingSerializer):
    tool = optional_text()
    arguments = AnyJson(required=False, allow_null=True)
    schema = AnyJson(required=False, allow_null=True, help_text="A JSON Schema for `arguments`.")
    editable = Flag(required=False, allow_null=True, help_text="True by default.")


class NewEscalationSerializer(AskingSerializer):
    type = serializers.ChoiceField(ESCALATION_TYPES, default=RequestType.QUESTION)
    credential = optional_text(help_text="Its name, never its value.")


class NewMessageSerializer(AddressedSerializer):
    priority = serializers.ChoiceField(Priority.values, required=False, allow_null=True)
    threadKey = optional_text(source="thread_key", help_text="Repeats share one row.")


class ClaimSerializer(BodySerializer):
    claimant = Text(help_text="A name that no other caller uses.")
    revision = WholeNumber(required=False, allow_null=True, help_text="The one that was approved.")


class ReportSerializer(OptionsSerializer):
    ok = Flag()
    detail = optional_text()
    claimant = optional_text()


class TimeWithOffset(serializers.DateTimeField):
    """Ends in +00:00 rather than Z."""

    def to_representation(self, value: Any) -> str:
        return str(value.isoformat())


class OutcomeSerializer(Serializer):
    ok = serializers.BooleanField()
    detail = Text()


class WaitpointSerializer(Serializer):
    id = serializers.UUIDField()
    key = Text()
    type = serializers.ChoiceField(
        [each for each in RequestType.values if each != RequestType.TASK]
    )
    status = serializers.ChoiceField(
        [each for each in RequestStatus.values if each != RequestStatus.NOT_NEEDED]
    )
    arguments = serializers.JSONField(allow_null=True)
    edited = serializers.BooleanField()
    reason = TextOrNull()
    decidedBy = TextOrNull(source="decided_by")
    revision = serializers.IntegerField()
    deadline = TimeWithOffset(allow_null=True)
    repeatOf = serializers.UUIDField(source="repeat_of_id", allow_null=True)
    claimed = serializers.SerializerMethodField()
    outcome = OutcomeSerializer(allow_null=True)
    credential = TextOrNull(required=False)
    resolution = TextOrNull(source="reason", required=False)

    def get_claimed(self, request: ApprovalRequest) -> bool:
        return request.claimed_at is not None

    def to_representation(self, instance: ApprovalRequest) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if instance.type not in ESCALATION_TYPES:
            del shown["credential"], shown["resolution"]
        return shown


class SentMessageSerializer(Serializer):
    id = serializers.UUIDField()
    threadKey = Text(source="thread_key", allow_null=True)
    count = serializers.IntegerField()
