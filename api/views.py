"""What every viewset shares: an action reads its body, calls one operation, and answers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, ClassVar, cast

from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from drf_spectacular.utils import OpenApiParameter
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
from core.errors import Invalid, Unauthenticated
from core.text import quoted


def bearer_secret(request: HttpRequest | Request) -> str:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated("Send the header Authorization: Bearer <key or token>.")
    return str(secret.strip())


class ApiViewSet(GenericViewSet[Any]):
    """`serializer_class` shows the answer. An action's docstring is its OpenAPI summary."""

    # What each action takes, by the action's name.
    body_serializers: ClassVar[Mapping[str, type[BodySerializer]]] = {}
    # What each action takes in its query, besides a list's filters and pages.
    query_parameters: ClassVar[Mapping[str, Sequence[OpenApiParameter]]] = {}
    paged_actions: ClassVar[Sequence[str]] = ("list",)
    # Where another protocol's clients call, they may add parameters of their own.
    ignores_unknown_parameters = False

    @property
    def actor(self) -> Actor:
        return cast(Actor, self.request.auth)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        """A parameter that is not known is refused, since it is probably a misspelling."""
        super().initial(request, *args, **kwargs)
        if request.query_params and self.action and not self.ignores_unknown_parameters:
            known = self.parameter_names()
            for name in sorted(request.query_params.keys() - known):
                takes = f"The parameters are {', '.join(known)}" if known else "There are none"
                raise Invalid(f"{quoted(name)} is not a query parameter here. {takes}.")

    def declared_parameters(self) -> list[OpenApiParameter]:
        view: Any = self
        of_caller = [one for each in view.authentication_classes for one in each.parameters]
        return [*self.query_parameters.get(self.action, ()), *of_caller]

    def parameter_names(self) -> list[str]:
        view: Any = self
        names = [each.name for each in self.declared_parameters()]
        if self.action == "list" and self.filter_backends:
            names += view.filterset_class.base_filters
        if self.action in self.paged_actions and view.paginator:
            names += [each["name"] for each in view.paginator.get_schema_operation_parameters(self)]
        return names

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
    """A 200 whose JSON body is sent when it is ready. Wait inside `until_stopping`."""

    async def body() -> Any:
        yield as_json(await answer())

    return StreamingHttpResponse(body(), content_type="application/json")
