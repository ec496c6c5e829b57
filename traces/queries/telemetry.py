"""A run in the terms of OpenTelemetry's conventions for generative AI."""

import json
from datetime import datetime
from decimal import Decimal
from typing import Any

from traces.queries.transcript import steps_of
from workflows.models import Run, Step, StepRole
from workflows.queries.releases import definition_of

COMPACT_CHARACTERS = 500
_SPOKEN_ROLES = (StepRole.USER, StepRole.ASSISTANT, StepRole.TOOL)


def telemetry_of(run: Run) -> dict[str, Any]:
    steps = steps_of(run) or _input_and_response(run)
    spec = definition_of(run.release_id).workflows.get(run.workflow.code)
    replies = [step for step in steps if step.role == StepRole.ASSISTANT and not step.is_error]
    instructions = "\n\n".join(step.content for step in steps if step.role == StepRole.SYSTEM)
    resource = {
        "gen_ai.system": "signalbox",
        "gen_ai.workflow.name": run.workflow.code,
        "gen_ai.request.model": run.model or None,
        "gen_ai.system_instructions": instructions or None,
        "telos.thinking.mode": spec.thinking if spec else None,
    }
    totals = {
        "gen_ai.usage.input_tokens": run.input_tokens,
        "gen_ai.usage.output_tokens": run.output_tokens,
        "gen_ai.usage.cost": _dollars(run.cost),
        "telos.turns.used": len(replies),
        "telos.turns.max": spec.max_turns if spec else None,
    }
    return {
        "runId": str(run.id),
        "workflowId": str(run.workflow_id),
        "entityId": None,
        "unitOfWorkId": None,
        "status": run.status,
        "error": run.error or None,
        "notes": run.notes,
        "createdAt": _time(run.created_at),
        "completedAt": _time(run.completed_at),
        "resource": _present(resource),
        "totals": _present(totals),
        "spans": [_span(step) for step in steps if step.role in _SPOKEN_ROLES],
    }


def compact_telemetry(run: Run) -> str:
    """The same as JSON for an eval's prompt: ids and long texts are shortened."""
    telemetry = telemetry_of(run)
    for name in ("runId", "workflowId"):
        telemetry[name] = telemetry[name][:8]
    for span in telemetry["spans"]:
        del span["spanId"]
    return json.dumps(_shortened(telemetry), indent=2, ensure_ascii=False)


def _input_and_response(run: Run) -> list[Step]:
    """All that is known of a run that was recorded without its steps."""
    said = ((StepRole.USER, run.input), (StepRole.ASSISTANT, run.response))
    return [
        Step(position=position, role=role, content=text, created_at=run.created_at)
        for position, (role, text) in enumerate(said)
        if text
    ]


def _span(step: Step) -> dict[str, Any]:
    attributes: dict[str, Any] = {
        "gen_ai.message.role": step.role,
        "gen_ai.message.content": step.content,
    }
    name = f"{step.role} message"
    if step.role == StepRole.ASSISTANT:
        name = f"chat {step.model}".strip()
        attributes |= _reply_attributes(step)
    elif step.role == StepRole.TOOL:
        name = f"execute_tool {step.tool_name}"
        attributes |= _call_attributes(step.tool_name, step.tool_call_id, step.arguments)
    if step.is_error:
        attributes["error.message"] = _error_of(step)
    return {
        "spanId": f"{step.position + 1:016x}",
        "name": name,
        "startTime": _time(step.started_at or step.created_at),
        "endTime": _time(step.created_at),
        "attributes": _present(attributes),
    }


def _reply_attributes(step: Step) -> dict[str, Any]:
    attributes = {
        "gen_ai.request.model": step.model or None,
        "gen_ai.request.max_tokens": step.max_tokens,
        "gen_ai.response.finish_reason": step.finish_reason or None,
        "gen_ai.usage.input_tokens": step.input_tokens,
        "gen_ai.usage.output_tokens": step.output_tokens,
        "gen_ai.usage.cache_read_input_tokens": step.cache_read_tokens or None,
        "gen_ai.usage.cache_creation_input_tokens": step.cache_write_tokens or None,
        "gen_ai.usage.cost": _dollars(step.cost),
    }
    # The conventions have room for one call. Each of the others has its own tool span.
    for call in step.tool_calls[:1]:
        attributes |= _call_attributes(call["name"], call["id"], call["arguments"])
    return attributes


def _call_attributes(name: str, call_id: str, arguments: Any) -> dict[str, Any]:
    if not isinstance(arguments, str | None):
        arguments = json.dumps(arguments, ensure_ascii=False)
    return {
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": call_id,
        "gen_ai.tool.call.arguments": arguments,
    }


def _error_of(step: Step) -> str:
    if step.finish_reason == "max_tokens":
        return "The reply was cut off at its output limit."
    return step.content if step.role == StepRole.TOOL else "The model gave no usable reply."


def _shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_shortened(each) for each in value]
    if isinstance(value, str) and len(value) > COMPACT_CHARACTERS:
        return f"{value[:COMPACT_CHARACTERS]}...[truncated, full content length: {len(value)}]"
    return value


def _present(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value is not None}


def _dollars(cost: Decimal | None) -> float | None:
    return None if cost is None else float(cost)


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat().replace("+00:00", "Z") if moment else None
