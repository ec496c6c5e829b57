"""Every system tool, and the one way to call any of them."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from core.errors import Forbidden, NotFound
from core.text import quoted
from core.transactions import atomically
from engine.tools import attention, blueprints, grading, inbox, members, schema, skills
from engine.tools.declaration import SystemTool, ToolCall, Waiting

TOOLS: dict[str, SystemTool] = {
    tool.name: tool
    for module in (attention, inbox, grading, members, skills, blueprints, schema)
    for tool in module.TOOLS
}
TOOLS["find_available_tools"] = skills.tool_finder(TOOLS)


@atomically
def call_tool(name: str, arguments: Mapping[str, Any], call: ToolCall) -> str | Waiting:
    """A call that is refused raises, and has written nothing."""
    tool = TOOLS.get(name)
    if tool is None:
        raise NotFound(f"There is no system tool named {quoted(name)}.")
    if call.run is None and not tool.direct:
        raise Forbidden(f"{name} works only inside a run.")
    with transaction.atomic():
        return tool.handler(call, tool.parse(arguments))
