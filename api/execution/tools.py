from collections.abc import Mapping, Sequence
from uuid import UUID

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from accounts.permissions import Permission
from api.execution.view import ExecutionViewSet
from api.fields import Text
from api.idempotency import IDEMPOTENCY_KEY, once
from api.serializers import Serializer
from api.views import answer_later
from core.errors import Invalid
from runner.tools.direct import call_directly, output_once_settled
from runner.tools.registry import TOOLS


class ToolOutputSerializer(Serializer):
    output = Text()


class ToolViewSet(ExecutionViewSet):
    serializer_class = ToolOutputSerializer

    def permissions_needed(self) -> Sequence[Permission]:
        tool = TOOLS.get(self.kwargs.get("name", ""))
        return tool.needs if tool and tool.direct else ()

    def spelling_of(self, field: str) -> str:
        return field

    @extend_schema(
        parameters=[
            OpenApiParameter("name", location="path", enum=[n for n in TOOLS if TOOLS[n].direct]),
            IDEMPOTENCY_KEY,
        ],
        request={"application/json": OpenApiTypes.OBJECT},
        responses={200: ToolOutputSerializer},
    )
    def create(self, request: Request, name: str) -> HttpResponseBase:
        """Call a system tool."""
        if not isinstance(arguments := request.data, Mapping):
            raise Invalid("The body must be a JSON object of the tool's arguments.")

        def call() -> dict[str, str]:
            output = call_directly(self.actor, name, dict(arguments))
            return {"output": output} if isinstance(output, str) else {"task": str(output)}

        answer = once(request, self.brain, call)
        if "task" in answer:
            return answer_later(lambda: _settled(UUID(answer["task"])))
        return self.answer(answer)


async def _settled(task_id: UUID) -> object:
    return ToolOutputSerializer({"output": await output_once_settled(task_id)}).data
