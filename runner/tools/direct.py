"""Calling a system tool with a key, outside any run."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from accounts.actor import Actor
from core.stopping import until_stopping
from core.threads import in_database
from inbox.polling import until_settled_or_parked
from runner.tool_calls import ToolCall
from runner.tools.inbox import task_outcome
from runner.tools.registry import call_tool


def call_directly(actor: Actor, name: str, arguments: Mapping[str, Any]) -> str | UUID:
    """The tool's output, or the id of the task it approved: pass that to `output_once_settled`."""
    output = call_tool(name, arguments, ToolCall(actor))
    return output if isinstance(output, str) else output.id


async def output_once_settled(task_id: UUID) -> str:
    async with until_stopping():
        await until_settled_or_parked(task_id)
    return await in_database(task_outcome, task_id)
