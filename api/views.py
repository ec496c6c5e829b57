"""What every viewset shares: an action reads its body, calls one operation, and answers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, ClassVar, cast

from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from accounts.actor import Actor
from accounts.models import Scoped
from accounts.permissions import Permission
from api.encoding import as_json
from api.errors import exception_handler
from api.serializers import BodySerializer, RowSerializer
from core.errors import Unauthenticated


def bearer_secret(request: HttpRequest | Request) -> str:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated("Send the header Authorization: Bearer <key or token>.")
    return str(secret.strip())


class ApiViewSet(GenericViewSet[Any]):
    """`serializer_class` shows the answer. An action's docstring is its OpenAPI summary."""

    # What each action takes, by the action's name.
    body_serializers: ClassVar[Mapping[str, type[BodySerializer]]] = {}

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def get_queryset(self) -> QuerySet[Any]:
        return cast(Scoped[Any], self.queryset).visible_to(self.actor)

    def permissions_needed(self) -> Sequence[Permission]:
        """Before the action begins. Its operation checks for itself."""
        return ()

    def get_exception_handler(self) -> Any:
        return exception_handler

    def validated_body(self) -> dict[str, Any]:
        body = self.body_serializers[self.action](data=self.request.data)
        body.is_valid(raise_exception=True)
        return dict(body.validated_data)

    def answer(self, instance: object, **options: Any) -> Response:
        return Response(self.get_serializer(instance).data, **options)

    def spelling_of(self, field: str) -> str:
        """What this API calls a field that an operation named."""
        return field


class ListRowsMixin(ListModelMixin, ApiViewSet):
    """A list that reads only the columns that it shows."""

    row_serializer_class: type[RowSerializer]

    def get_serializer_class(self) -> Any:
        return self.row_serializer_class if self.action == "list" else self.serializer_class

    def paginate_queryset(self, queryset: Any) -> Any:
        if self.action == "list":
            queryset = queryset.values(*dict.fromkeys(self.row_serializer_class.columns()))
        return super().paginate_queryset(queryset)


def answer_later(answer: Callable[[], Awaitable[object]]) -> StreamingHttpResponse:
    """A 200 whose JSON body is sent when it is ready. The wait holds no thread."""

    async def body() -> Any:
        yield as_json(await answer())

    return StreamingHttpResponse(body(), content_type="application/json")
