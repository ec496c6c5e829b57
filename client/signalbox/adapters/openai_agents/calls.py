"""What an interrupted call would give its tool."""

import inspect
import json
from functools import partial
from typing import Any

from agents import FunctionTool, ToolApprovalItem
from agents.function_schema import function_schema
from pydantic import BaseModel, ValidationError

from signalbox.adapters.inputs import ToolInput
from signalbox.exchange import Document


def tool_of(item: ToolApprovalItem) -> FunctionTool | None:
    for tool in item.agent.tools:
        if isinstance(tool, FunctionTool) and tool.qualified_name == item.qualified_name:
            return tool
    return None


def call_of(item: ToolApprovalItem) -> ToolInput:
    if item.arguments is None:
        # A shell or patch call has no `arguments`: what it would do is in the call itself.
        raw = item.raw_item
        return ToolInput(dict(raw) if isinstance(raw, dict) else raw.model_dump(mode="json"))
    function = getattr(tool_of(item), "__wrapped__", None)
    try:
        sent = json.loads(item.arguments or "{}")
    except ValueError:
        sent = None
    if not isinstance(sent, dict):
        return ToolInput({"input": item.arguments}, _refuse if function else dict)
    # Only a tool that was made from a function has its input converted by the SDK.
    return ToolInput(sent, partial(_convert, function) if function else dict)


def _convert(function: Any, input: Document) -> BaseModel:
    is_object = not (inspect.isroutine(function) or hasattr(function, "__name__"))
    parameters = function_schema(
        function.__call__ if is_object else function,
        use_docstring_info=False,
        strict_json_schema=False,
    ).params_pydantic_model
    try:
        return parameters.model_validate(input)
    except ValidationError:  # The SDK lets text stand for a strict date or UUID, as JSON does.
        return parameters.model_validate_json(json.dumps(input))


def _refuse(_: Document) -> None:
    raise ValueError("They are not a JSON object.")
