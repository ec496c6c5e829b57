"""What an agent sends to reach a person, and what it gets back."""

from rest_framework import serializers

from api.bodies import AnyJson, Body, Flag, Options, Shape, Text, WholeNumber, optional_text
from approvals.models import ESCALATION_TYPES, RequestStatus, RequestType
from approvals.operations.asking import LONGEST_TIMEOUT_SECONDS, MOST_APPROVERS
from feed.models import Priority


class Addressed(Options):
    title = Text()
    body = optional_text(help_text="Markdown.")
    assignedTo = optional_text(source="assigned_to", help_text="A member's email.")
    role = optional_text(help_text="A role; those above it see it too.")


class Asking(Addressed):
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


class NewWaitpoint(Asking):
    tool = optional_text()
    arguments = AnyJson(required=False, allow_null=True)
    schema = AnyJson(required=False, allow_null=True, help_text="A JSON Schema for `arguments`.")
    editable = Flag(required=False, allow_null=True, help_text="True by default.")


class NewEscalation(Asking):
    type = serializers.ChoiceField(ESCALATION_TYPES, default=RequestType.QUESTION)
    credential = optional_text(help_text="Its name, never its value.")


class NewMessage(Addressed):
    priority = serializers.ChoiceField(Priority.values, required=False, allow_null=True)
    threadKey = optional_text(source="thread_key", help_text="Repeats share one row.")


class Claim(Body):
    claimant = Text(help_text="A name that no other caller uses.")


class Report(Options):
    ok = Flag()
    detail = optional_text()
    claimant = optional_text()


class OutcomeShape(Shape):
    ok = serializers.BooleanField()
    detail = Text()


class WaitpointShape(Shape):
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
    reason = Text(allow_null=True)
    decidedBy = Text(allow_null=True)
    revision = serializers.IntegerField()
    deadline = serializers.DateTimeField(allow_null=True)
    repeatOf = serializers.UUIDField(allow_null=True)
    claimed = serializers.BooleanField()
    outcome = OutcomeShape(allow_null=True)
    credential = optional_text()
    resolution = optional_text()


class SentMessage(Shape):
    id = serializers.UUIDField()
    threadKey = Text(allow_null=True)
    count = serializers.IntegerField()
