from typing import Annotated, Any

from pydantic import Field, WithJsonSchema

from accounts.permissions import Permission
from grading.operations import grade_run
from grading.scale import parse_grade
from runner.tool_calls import ToolCall
from runner.tools.declaration import Arguments, Reference, SystemTool


class Grading(Arguments):
    run_reference: Reference = Field(description="The 8-character reference of the graded run.")
    # Unconverted, so that `parse_grade` sees exactly what was sent.
    grading: Annotated[Any, WithJsonSchema({"type": ["integer", "string"]})] = Field(
        description="A whole number from 0 to 100."
    )
    inbox_entry_reference: Reference | None = Field(
        None, description="The entry that explains the grade."
    )


def set_run_grading(call: ToolCall, given: Grading) -> str:
    grade = parse_grade(given.grading)
    run = grade_run(
        actor=call.actor,
        run_name=given.run_reference,
        grade=grade,
        entry_reference=given.inbox_entry_reference,
    )
    reply = f"Grading set to {grade} on run '{run.reference}'."
    if run.grading_entry_reference:
        reply += f" Inbox entry '{run.grading_entry_reference}' associated."
    if run.is_corrected:
        reply += f" A person's correction of {run.grading} is what counts until it is cleared."
    return reply


TOOLS = (
    SystemTool(
        "set_run_grading",
        "Store a run's grade, replacing any earlier one, and link the entry that explains it.",
        Grading,
        set_run_grading,
        direct=True,
        needs=(Permission.GRADE,),
    ),
)
