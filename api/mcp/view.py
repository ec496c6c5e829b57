"""The door to MCP: the key is checked as for any other call, before the SDK is loaded."""

from django.urls import re_path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from api.execution.view import ExecutionViewSet
from core.handover import Handover, Message, Receive, Send
from core.json_limits import check_json_body
from core.loading import load


class McpViewSet(ExecutionViewSet):
    needs = {"create": ()}  # Each tool has its own.

    @extend_schema(exclude=True)
    def create(self, request: Request) -> Handover:
        check_json_body(request.body)

        async def application(scope: Message, receive: Receive, send: Send) -> None:
            serve = await load("api.mcp.server.serve")
            await serve(self.actor, scope, receive, send)

        return Handover(application, request.body)


urlpatterns = [re_path(r"^mcp/?$", McpViewSet.as_view({"post": "create"}))]
