from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.mixins import RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.permissions import Permission
from api.execution.tasks import TaskSerializer
from api.execution.view import ExecutionViewSet
from api.fields import Text, TextOrNull, optional_text
from api.filters import FilterBackend
from api.idempotency import takes_idempotency_key
from api.serializers import BodySerializer, OptionsSerializer, RowSerializer
from api.views import ListRowsMixin
from core.errors import Invalid
from core.transactions import atomically
from inbox.filters import EntryFilter
from inbox.models import Entry, EntryStatus
from inbox.operations.entries import file_entry, update_entry
from inbox.queries import find_entry, tasks_of


class NewEntrySerializer(OptionsSerializer):
    title = Text()
    body = Text(help_text="Markdown.")
    source = optional_text()  # type: ignore[assignment]
    routingType = optional_text(source="routing_type")
    status = optional_text(help_text="PROCESSED skips the inbox triggers.")


class EntryChangeSerializer(BodySerializer):
    status = Text(required=False)
    body = Text(required=False)
    routingType = optional_text(source="routing_type")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not attrs:
            raise Invalid("Give at least one of status, body and routingType.")
        return {name: text or "" for name, text in attrs.items()}


class EntrySummarySerializer(RowSerializer):
    id = serializers.UUIDField()
    reference = Text()
    date = serializers.DateTimeField(source="created_at")
    title = Text()
    source = TextOrNull()  # type: ignore[assignment]
    routingType = TextOrNull(source="routing_type")
    status = serializers.ChoiceField(EntryStatus.values)
    depth = serializers.IntegerField()
    createdAt = serializers.DateTimeField(source="created_at")
    updatedAt = serializers.DateTimeField(source="updated_at")


class EntrySerializer(EntrySummarySerializer):
    body = Text()
    tasks = serializers.SerializerMethodField()

    @extend_schema_field(TaskSerializer(many=True))
    def get_tasks(self, entry: Entry) -> Any:
        return TaskSerializer(tasks_of(entry), many=True, context=self.context).data


@extend_schema_view(list=extend_schema(operation_id="list_entries"))
class EntryViewSet(ListRowsMixin, RetrieveModelMixin, ExecutionViewSet):
    queryset = Entry.objects.all()
    lookup_url_kwarg = "entry"
    filter_backends = [FilterBackend]
    filterset_class = EntryFilter
    serializer_class = EntrySerializer
    row_serializer_class = EntrySummarySerializer
    body_serializers = {"create": NewEntrySerializer, "partial_update": EntryChangeSerializer}
    needs = {
        "create": [Permission.ADD_ENTRY],
        "partial_update": [Permission.TRIAGE, Permission.READ],
    }
    receipt_fields = ("id", "reference", "status", "createdAt")

    def get_object(self) -> Entry:
        return find_entry(self.actor, self.kwargs["entry"])

    @takes_idempotency_key
    def create(self, request: Request) -> Response:
        """File an entry, with a task for each workflow it triggers."""
        given = self.validated_body()
        # Shown inside the transaction, before a worker can move the new tasks on.
        return atomically(self.create_once)(lambda: file_entry(actor=self.actor, **given))

    def partial_update(self, request: Request, entry: str) -> Response:
        """Change an entry."""
        found = self.get_object()
        return self.answer(update_entry(actor=self.actor, entry=found, **self.validated_body()))
