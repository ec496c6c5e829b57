"""Every system tool, and the one way to call any of them."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from core.errors import Forbidden, NotFound
from core.text import quoted
from core.transactions import atomically
from runner.tool_calls import ToolCall, Waiting
from runner.tools import blueprints, grading, inbox, members, people, schema, skills
from runner.tools.declaration import SystemTool

TOOLS: dict[str, SystemTool] = {
    tool.name: tool
    for module in (people, inbox, grading, members, skills, blueprints, schema)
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
    call.actor.require(*tool.needs)
    with transaction.atomic():
        return tool.handler(call, tool.parse(arguments))
