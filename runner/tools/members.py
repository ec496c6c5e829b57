from pydantic import Field

from accounts.permissions import Permission
from accounts.queries import active_members
from inbox.operations.tasks import assign_task
from inbox.queries import find_task
from runner.tool_calls import ToolCall
from runner.tools.declaration import Arguments, Reference, SystemTool
from runner.tools.listing import MOST_ROWS, capped_csv


def list_users(call: ToolCall, given: Arguments) -> str:
    members = active_members(call.actor.organisation_id)[: MOST_ROWS + 1]
    rows = [(member.name, member.email, member.role_description) for member in members]
    return capped_csv("name,email,role", rows)


class Assignment(Arguments):
    task_reference: Reference = Field(description="The task's 8-character reference.")
    email: str = Field(min_length=1, description="An active member's email, from list_users.")


def assign_task_to_user(call: ToolCall, given: Assignment) -> str:
    task = find_task(call.actor, given.task_reference)
    task = assign_task(actor=call.actor, task=task, email=given.email)
    return f"Inbox task {task.reference} assigned to {task.assignee}."


TOOLS = (
    SystemTool(
        "list_users",
        "List the members who can be given tasks, with what each looks after, as CSV.",
        Arguments,
        list_users,
        direct=True,
    ),
    SystemTool(
        "assign_task_to_user",
        "Hand an inbox task to a member.",
        Assignment,
        assign_task_to_user,
        direct=True,
        needs=(Permission.ASSIGN, Permission.READ),
    ),
)
