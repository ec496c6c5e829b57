"""What is timed. `{names}` are filled in from what seeding left, and `{n}` counts the calls."""

from typing import Any

_PAGE = "limit=50"

# A brain key.
AGENT_READS = {
    "runs": f"/runs?{_PAGE}",
    "runs by status": f"/runs?status=Failed&{_PAGE}",
    "runs, no match": f"/runs?status=AwaitingInput&{_PAGE}",
    "runs of a rare workflow": f"/runs?workflow=rare&{_PAGE}",
    "runs of a rare origin": f"/runs?origin=chat&{_PAGE}",
    "runs in a rare band": f"/runs?band=red&{_PAGE}",
    "failures of a healthy workflow": f"/runs?workflow=busy&status=Failed&{_PAGE}",
    "runs, deep page": f"/runs?cursor={{deep}}&{_PAGE}",
    "one run": "/runs/{reference}",
    "telemetry": "/runs/{reference}/telemetry",
    "workflows": "/workflows",
    "trend with four changes": "/workflows/busy/grading",
    "entries": f"/inbox?{_PAGE}",
    "entries of a rare status": f"/inbox?status=PENDING&{_PAGE}",
    "entries of a rare type": f"/inbox?routing_type=RARE&{_PAGE}",
    "entries, deep page": f"/inbox?cursor={{deep}}&{_PAGE}",
    "one entry": "/inbox/{reference}",
    "tasks": f"/inbox/tasks?{_PAGE}",
    "tasks of a rare status": f"/inbox/tasks?status=FAILED&{_PAGE}",
    "tasks of a rare workflow": f"/inbox/tasks?workflow=ANSWER&{_PAGE}",
    "tasks of a common workflow": f"/inbox/tasks?workflow=REACT&{_PAGE}",
    "tasks, deep page": f"/inbox/tasks?cursor={{deep}}&{_PAGE}",
}
SMALL_BRAIN_READS = {
    "runs of a small brain": "/runs?limit=5",
    "entries of a small brain": "/inbox?limit=5",
}
AGENT_WRITES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "record a run": ("POST", "/runs", {"workflowCode": "timed", "response": "Done."}),
    "grade a run": ("PUT", "/runs/{reference}/grading", {"grading": "7{digit}"}),
    "file an entry": ("POST", "/inbox", {"title": "Late", "body": "Again."}),
    "send a message": ("POST", "/messages", {"title": "Done"}),
    "ask for approval": ("POST", "/waitpoints", {"key": "{n}", "title": "Refund"}),
}

# A personal token.
PEOPLE_READS = {
    "badge": "/inbox/count",
    "feed": f"/inbox?{_PAGE}",
    "feed, unread": f"/inbox?state=unread&{_PAGE}",
    "feed, read": f"/inbox?state=read&{_PAGE}",
    "feed of a rare kind": f"/inbox?kind=failed_run&{_PAGE}",
    "feed, deep page": f"/inbox?cursor={{deep_item}}&{_PAGE}",
    "one item": "/inbox/{item}",
    "card of a task": "/waitpoints/{waiting}",
    "runs of every brain": f"/runs?{_PAGE}",
    "tasks of every brain": f"/tasks?{_PAGE}",
    "my tasks": f"/tasks?assigned_to=me&{_PAGE}",
    "events of a task": "/tasks/{waiting}/events",
}

# Through both `POST /tools/{name}` and MCP.
TOOLS: dict[str, dict[str, Any]] = {
    "list_inbox_entries": {},
    "get_inbox_entry": {"inbox_entry_reference": "{reference}"},
    "list_inbox_tasks": {"inbox_entry_reference": "{reference}"},
    "create_inbox_entry": {"title": "Late", "body": "Again.", "routing_type": "NOTE"},
    "set_run_grading": {"run_reference": "{reference}", "grading": 75},
    "send_message": {"title": "Done"},
    "list_users": {},
}

PAGES = {
    "home": "",
    "feed": "feed/",
    "feed, deep page": "feed/?cursor={deep_item}",
    "approvals": "approvals/",
    "my approvals": "approvals/?who=mine",
    "runs": "runs/",
    "runs of a rare origin": "runs/?origin=chat",
    "failures of a healthy workflow": "runs/?workflow=busy&status=Failed",
    "runs, deep page": "runs/?cursor={deep}",
    "one run": "runs/{reference}/",
    "workflows": "workflows/",
    "one workflow": "workflows/busy/",
    "runs of a workflow": "workflows/busy/runs/",
    "grading chart": "workflows/busy/grading/",
    "entries": "entries/",
    "one entry": "entries/{reference}/",
    "tasks": "tasks/",
    "one task": "tasks/{waiting}/",
    "audit log": "audit/",
    "files": "files/",
    "releases": "releases/",
    "members": "members/",
    "search, common word": "search/?q=ticket",
    "search, no match": "search/?q=zebra",
}

COMMANDS = (
    "inbox count",
    "inbox list",
    "task list --status FAILED",
    "run list --band red",
    "run get {reference}",
)
