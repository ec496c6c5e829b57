from collections.abc import Callable
from typing import Any

from pydantic.alias_generators import to_camel
from rest_framework.response import Response

from accounts.actor import Actor
from accounts.authentication import actor_of_key
from accounts.models import Brain
from api.idempotency import once
from api.views import ApiView


class ExecutionView(ApiView):
    """The actor is a brain key, which sees its own brain and nothing else."""

    security_scheme = "brainKey"

    @property
    def brain(self) -> Brain:
        return self.actor.own_brain

    def authenticate(self, secret: str) -> Actor:
        return actor_of_key(secret)

    def spelling_of(self, field: str) -> str:
        # Query parameters are snake_case, and bodies camelCase.
        keeps_its_name = self.request.method == "GET" or "_" not in field or field == "caller_jwt"
        return field if keeps_its_name else to_camel(field)

    def create_once(self, perform: Callable[[], dict[str, Any]], status: int = 201) -> Response:
        """Answer a creating call, honouring its Idempotency-Key."""
        return Response(once(self.request, self.brain, perform), status=status)
