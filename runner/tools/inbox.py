"""The seven tools that work the learning inbox."""

from uuid import UUID

from pydantic import Field

from accounts.permissions import Permission
from core.errors import Invalid
from engine.tasks import update_task
from inbox.filters import EntryFilter
from inbox.models import Task, TaskStatus
from inbox.operations.entries import file_entry, update_entry
from inbox.operations.tasks import add_task
from inbox.queries import find_entry, find_task, tasks_of
from runner.tool_calls import ToolCall, Waiting
from runner.tools.declaration import Arguments, Reference, SystemTool
from runner.tools.listing import MOST_ROWS, capped_csv, timestamp

_ROUTING = (
    "SKILL_UPDATE, WORKFLOW_UPDATE, TOOL_UPDATE, MEMORY_UPDATE, SYSTEM_CHANGE, "
    "or a type that this brain defines."
)


class OneEntry(Arguments):
    inbox_entry_reference: Reference = Field(description="The entry's 8-character reference.")


class NewEntry(Arguments):
    title: str = Field(description="One line that says what was learned.")
    body: str = Field(description="The finding in full, as markdown.")
    routing_type: str = Field(min_length=1, description=_ROUTING)
    source: str = Field("", description="What produced it.")
    status: str = Field(
        "PENDING", description="PENDING starts the workflows it triggers; PROCESSED starts none."
    )


def create_inbox_entry(call: ToolCall, given: NewEntry) -> str:
    entry = file_entry(actor=call.actor, **given.model_dump())
    return (
        f"Inbox entry '{entry.reference}' created with status {entry.status}. "
        f"Depth: {entry.depth}. {entry.tasks.count()} triggered task(s) created."
    )


class EntryQuery(Arguments):
    status: str = Field("", description="PENDING, PROCESSED or COMPLETED.")
    routing_type: str = Field("", description=_ROUTING)


def list_inbox_entries(call: ToolCall, given: EntryQuery) -> str:
    entries = EntryFilter(given.model_dump(), actor=call.actor).matching()
    columns = ("created_at", "reference", "source", "title", "status", "routing_type")
    newest = entries.order_by("-created_at", "-id").values_list(*columns)[: MOST_ROWS + 1]
    return capped_csv(
        "Reference,Date,Source,Title,Status,RoutingType,CreatedAt",
        [(reference, timestamp(at), *rest, timestamp(at)) for at, reference, *rest in newest],
        advice="They are the newest; filter by status or routing_type to see others.",
    )


def get_inbox_entry(call: ToolCall, given: OneEntry) -> str:
    entry = find_entry(call.actor, given.inbox_entry_reference)
    tasks = list(tasks_of(entry)[: MOST_ROWS + 1])
    listed = [_task_in_markdown(task) for task in tasks[:MOST_ROWS]] or ["None."]
    if len(tasks) > MOST_ROWS:
        listed.append(f"\nThis list is capped: only the first {MOST_ROWS} tasks are shown.")
    lines = [
        f"# {entry.title}\n",
        f"- reference: {entry.reference}",
        f"- date: {timestamp(entry.created_at)}",
        f"- source: {entry.source}",
        f"- status: {entry.status}",
        f"- routing type: {entry.routing_type}",
        f"- depth: {entry.depth}",
        f"\n## Body\n\n{entry.body}\n\n## Tasks\n",
    ]
    return "\n".join(lines + listed)


class EntryChange(OneEntry):
    status: str | None = Field(None, description="PROCESSED or COMPLETED. It never goes back.")
    routing_type: str | None = Field(None, description=_ROUTING)


def update_inbox_entry(call: ToolCall, given: EntryChange) -> str:
    if given.status is None and given.routing_type is None:
        raise Invalid("Give status, routing_type or both.")
    entry = update_entry(
        actor=call.actor,
        entry=find_entry(call.actor, given.inbox_entry_reference),
        status=given.status,
        routing_type=given.routing_type,
    )
    return (
        f"Inbox entry '{entry.reference}' updated. Status: {entry.status}. "
        f"Routing type: {entry.routing_type or 'none'}."
    )


def list_inbox_tasks(call: ToolCall, given: OneEntry) -> str:
    tasks = tasks_of(find_entry(call.actor, given.inbox_entry_reference))
    columns = ("reference", "status", "workflow__code", "action", "response")
    rows = tasks.values_list(*columns, "created_at", "updated_at")[: MOST_ROWS + 1]
    return capped_csv(
        "Reference,Status,WorkflowCode,Action,Response,CreatedAt,UpdatedAt",
        [(*rest, timestamp(created), timestamp(updated)) for *rest, created, updated in rows],
    )


class NewTask(OneEntry):
    workflow_code: str | None = Field(None, description="The code of the workflow to run.")
    instructions: str = Field("", description="What to do. The workflow already sees the entry.")
    assigned_to: str | None = Field(None, description="A member's email, from list_users.")


def add_inbox_task(call: ToolCall, given: NewTask) -> str:
    task = add_task(
        actor=call.actor,
        entry=find_entry(call.actor, given.inbox_entry_reference),
        workflow_code=given.workflow_code,
        action=given.instructions,
        assigned_to=given.assigned_to,
    )
    assigned = f" Assigned to {task.assignee.email}." if task.assignee else ""
    return f"Inbox task '{task.reference}' created with status {task.status}.{assigned}"


class TaskChange(Arguments):
    inbox_task_reference: Reference = Field(description="The task's 8-character reference.")
    status: str | None = Field(None, description="RUNNING approves it; CANCELLED cancels it.")
    action: str | None = Field(None, description="New instructions, while it still waits.")
    revision: int | None = Field(
        None,
        description="To approve a task that has changed: the revision that get_inbox_entry showed.",
    )


def update_inbox_task(call: ToolCall, given: TaskChange) -> str | Waiting:
    if given.status is None and given.action is None:
        raise Invalid("Give status, action or both.")
    before = find_task(call.actor, given.inbox_task_reference)
    task = update_task(
        actor=call.actor,
        task=before,
        status=given.status,
        action=given.action,
        revision=given.revision,
    )
    if before.is_waiting and task.status == TaskStatus.RUNNING:
        return Waiting("task", task.id)
    return f"Inbox task '{task.reference}' updated. Status: {task.status}."


def task_outcome(task_id: UUID) -> str:
    """What the approver is told once the task has settled, or it has waited long enough."""
    task = Task.objects.get(id=task_id)
    outcome = f"Inbox task '{task.reference}' approved. Status: {task.status}."
    detail = task.reason or task.response
    return f"{outcome}\n\n{detail}" if detail else outcome


def _task_in_markdown(task: Task) -> str:
    details = {
        "status": task.status,
        "revision": str(task.revision) if task.revision > 1 else "",
        "workflow": task.workflow_code or "none",
        "assigned to": task.assignee.email if task.assignee else "",
        "action": task.action,
        "expert opinion": task.expert_opinion,
        "response": task.response,
    }
    indented = {name: text.replace("\n", "\n    ") for name, text in details.items() if text}
    return f"- `{task.reference}`" + "".join(f"\n  - {n}: {text}" for n, text in indented.items())


_FILING, _READING = (Permission.ADD_ENTRY,), (Permission.READ,)
_EDITING = (Permission.TRIAGE, Permission.READ)
TOOLS = tuple(
    SystemTool(handler.__name__, description, arguments, handler, direct=True, needs=needs)
    for handler, arguments, needs, description in (
        (create_inbox_entry, NewEntry, _FILING, "File one finding or signal in the inbox."),
        (list_inbox_entries, EntryQuery, _READING, "List inbox entries as CSV, newest first."),
        (get_inbox_entry, OneEntry, _READING, "Read an inbox entry in full, with its tasks."),
        (
            update_inbox_entry,
            EntryChange,
            _EDITING,
            "Move an entry forward or change its routing type.",
        ),
        (list_inbox_tasks, OneEntry, _READING, "List one entry's tasks as CSV."),
        (
            add_inbox_task,
            NewTask,
            _EDITING,
            "Add a task to an entry. Its workflow may need approval.",
        ),
        (
            update_inbox_task,
            TaskChange,
            _EDITING,
            "Edit, cancel or approve a task. Approving runs it.",
        ),
    )
)
