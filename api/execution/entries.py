from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import Body, Options, Shape, Text, optional_text
from api.execution.tasks import TaskShape, describe_task
from api.execution.view import ExecutionView
from api.idempotency import IDEMPOTENCY_KEY
from api.lists import Listing, list_parameters
from core.errors import Invalid
from core.transactions import atomically
from inbox.filters import EntryFilter
from inbox.models import Entry, EntryStatus
from inbox.operations.entries import file_entry, update_entry
from inbox.queries import find_entry, tasks_of

_LISTED = (
    *("id", "reference", "title", "source", "routing_type", "status", "depth"),
    *("created_at", "updated_at"),
)
_LISTING = Listing(Entry, EntryFilter, lambda entries: entries.values_list(*_LISTED, named=True))


class NewEntry(Options):
    title = Text()
    body = Text(help_text="Markdown.")
    source = optional_text()  # type: ignore[assignment]
    routingType = optional_text(source="routing_type")
    status = optional_text(help_text="PROCESSED skips the inbox triggers.")


class EntryChange(Body):
    status = Text(required=False)
    body = Text(required=False)
    routingType = optional_text(source="routing_type")


class EntrySummary(Shape):
    id = serializers.UUIDField()
    reference = Text()
    date = serializers.DateTimeField()
    title = Text()
    source = Text(allow_null=True)  # type: ignore[assignment]
    routingType = Text(allow_null=True)
    status = serializers.ChoiceField(EntryStatus.values)
    depth = serializers.IntegerField()
    createdAt = serializers.DateTimeField()
    updatedAt = serializers.DateTimeField()


class EntryShape(EntrySummary):
    body = Text()
    tasks = TaskShape(many=True)


class EntriesView(ExecutionView):
    @extend_schema(
        operation_id="list_entries",
        summary="List entries, without their bodies",
        parameters=list_parameters(EntryFilter),
        responses=EntrySummary(many=True),
    )
    def get(self, request: Request) -> Response:
        return _LISTING.response(request, self.actor, _summary)

    @extend_schema(
        summary="File an entry, with a task for each workflow it triggers",
        parameters=[IDEMPOTENCY_KEY],
        request=NewEntry,
        responses={201: EntryShape},
    )
    def post(self, request: Request) -> Response:
        given = NewEntry.read(request.data)
        # Described inside the transaction, before a worker can move the new tasks on.
        return self.create_once(atomically(lambda: _whole(file_entry(actor=self.actor, **given))))


class EntryView(ExecutionView):
    @extend_schema(summary="Read an entry and its tasks", responses=EntryShape)
    def get(self, request: Request, entry: str) -> Response:
        return Response(_whole(find_entry(self.actor, entry)))

    @extend_schema(summary="Change an entry", request=EntryChange, responses=EntryShape)
    def patch(self, request: Request, entry: str) -> Response:
        found = find_entry(self.actor, entry)
        given = {key: text or "" for key, text in EntryChange.read(request.data).items()}
        if not given:
            raise Invalid("Give at least one of status, body and routingType.")
        return Response(_whole(update_entry(actor=self.actor, entry=found, **given)))


def _summary(entry: Any) -> dict[str, object]:
    return {
        "id": entry.id,
        "reference": entry.reference,
        "date": entry.created_at,
        "title": entry.title,
        "source": entry.source or None,
        "routingType": entry.routing_type or None,
        "status": entry.status,
        "depth": entry.depth,
        "createdAt": entry.created_at,
        "updatedAt": entry.updated_at,
    }


def _whole(entry: Entry) -> dict[str, object]:
    tasks = [describe_task(task, entry.brain) for task in tasks_of(entry)]
    return _summary(entry) | {"body": entry.body, "tasks": tasks}


urlpatterns = [path("inbox", EntriesView.as_view()), path("inbox/<str:entry>", EntryView.as_view())]
