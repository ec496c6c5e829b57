from collections.abc import Callable

from pydantic.alias_generators import to_camel
from rest_framework.response import Response

from accounts.models import Brain
from api.authentication import BrainKeyAuthentication
from api.idempotency import once
from api.pagination import LinkPagination
from api.views import ApiViewSet


class ExecutionViewSet(ApiViewSet):
    authentication_classes = [BrainKeyAuthentication]
    pagination_class: type[LinkPagination] | None = LinkPagination

    @property
    def brain(self) -> Brain:
        return self.actor.own_brain

    def spelling_of(self, field: str) -> str:
        # Query parameters are snake_case, and bodies camelCase.
        keeps_its_name = self.request.method == "GET" or "_" not in field or field == "caller_jwt"
        return field if keeps_its_name else to_camel(field)

    def create_once(self, create: Callable[[], object], status: int = 201) -> Response:
        """Answer a creating call, honouring its Idempotency-Key."""
        answer = once(self.request, self.brain, lambda: self.get_serializer(create()).data)
        return Response(answer, status=status)
