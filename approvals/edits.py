"""What a person's edit of the arguments comes to, so that it can be shown before it counts."""

from typing import Any

from approvals.arguments import check_arguments
from approvals.models import ApprovalRequest
from brains.arguments import final_arguments
from brains.conversion import Converter, as_text
from core.errors import Invalid
from core.text import quoted
from workflows.queries.releases import definition_of


def checked_edit(request: ApprovalRequest, typed: Any) -> Any:
    """The arguments that would run. Only those of a brain's own tools differ from what is typed."""
    if not request.editable:
        raise Invalid(
            "This request can be approved or rejected, but not edited.", field="arguments"
        )
    if isinstance(request.arguments, dict) and not isinstance(typed, dict):
        raise Invalid("Give a JSON object.", field="arguments")
    brain = definition_of(request.run.release_id if request.parks_run and request.run else None)
    tool = brain.tools.get(request.tool)
    if tool is None or tool.system:
        check_arguments(typed, request.schema)
        return typed
    try:
        return final_arguments(brain, tool, typed, Converter(request.brain.zone))
    except Invalid as refusal:
        raise Invalid(refusal.message, field=f"arguments.{refusal.field}") from None


def require_as_typed(typed: Any, converted: Any) -> None:
    """Whoever edits and approves in one step has seen only what they typed."""
    for name, value in converted.items() if typed != converted else ():
        if value != typed[name]:
            raise Invalid(
                f"This would be sent as {quoted(as_text(value))}. "
                "Write it so, or save the edit and then approve it.",
                field=f"arguments.{name}",
            )
