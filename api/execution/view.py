from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from pydantic.alias_generators import to_camel
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Brain
from accounts.permissions import Permission
from api.authentication import BrainKeyAuthentication
from api.idempotency import once
from api.pagination import LinkPagination
from api.views import ApiViewSet


class ExecutionViewSet(ApiViewSet):
    authentication_classes = [BrainKeyAuthentication]
    pagination_class: type[LinkPagination] | None = LinkPagination
    # What a key needs for each action. One that is not named here needs to read.
    needs: ClassVar[Mapping[str, Sequence[Permission]]] = {}
    # If set, the only fields of an answer that a key which may not read is given.
    receipt_fields: ClassVar[Sequence[str]] = ()

    @property
    def brain(self) -> Brain:
        return self.actor.own_brain

    def permissions_needed(self) -> Sequence[Permission]:
        return self.needs.get(self.action, [Permission.READ])

    def check_permissions(self, request: Request) -> None:
        """Before anything is looked up or replayed, so that a refusal says nothing of the brain."""
        if self.action:
            self.actor.require(*self.permissions_needed())

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        if (
            self.receipt_fields
            and response.status_code < 300
            and not self.actor.can(Permission.READ)
        ):
            response.data = {name: response.data[name] for name in self.receipt_fields}
        return super().finalize_response(request, response, *args, **kwargs)

    def spelling_of(self, field: str) -> str:
        # Query parameters are snake_case, and bodies camelCase.
        keeps_its_name = self.request.method == "GET" or "_" not in field or field == "caller_jwt"
        return field if keeps_its_name else to_camel(field)

    def create_once(self, create: Callable[[], object], status: int = 201) -> Response:
        """Answer a creating call, honouring its Idempotency-Key."""
        answer = once(self.request, self.brain, lambda: self.get_serializer(create()).data)
        return Response(answer, status=status)
