"""The door to MCP: the key is checked as for any other call, before the SDK is loaded."""

import json
from typing import Any

from django.urls import re_path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from api.execution.view import ExecutionViewSet
from api.mcp.cancellations import SESSION_HEADER, Call, with_new_session
from core.handover import Handover, Message, Receive, Send
from core.json_limits import check_json_body
from core.loading import load


class McpViewSet(ExecutionViewSet):
    ignores_unknown_parameters = True
    needs = {"create": ()}  # Each tool has its own.

    @extend_schema(exclude=True)
    def create(self, request: Request) -> Handover:
        check_json_body(request.body)
        is_handshake = False
        match _message_in(request.body):
            case {"method": "initialize"}:
                is_handshake = True
            case {"method": "notifications/cancelled", "params": {"requestId": request_id}}:
                Call(self.actor, request.headers.get(SESSION_HEADER, ""), request_id).cancel()

        async def application(scope: Message, receive: Receive, send: Send) -> None:
            serve = await load("api.mcp.server.serve")
            await serve(
                self.actor, scope, receive, with_new_session(send) if is_handshake else send
            )

        return Handover(application, request.body)


def _message_in(body: bytes) -> Any:
    try:
        return json.loads(body)
    except ValueError:
        return None  # The SDK says what is wrong with it.


urlpatterns = [re_path(r"^mcp/?$", McpViewSet.as_view({"post": "create"}))]
