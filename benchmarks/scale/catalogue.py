"""What is timed. `{names}` are filled in by `calls.Names`."""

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
Writes = dict[str, tuple[str, str, dict[str, Any]]]
AGENT_WRITES: Writes = {
    "record a run": ("POST", "/runs", {"workflowCode": "timed", "response": "Done."}),
    "grade a run": ("PUT", "/runs/{reference}/grading", {"grading": "{new_grade}"}),
    "file an entry": ("POST", "/inbox", {"title": "Late", "body": "Again."}),
    "send a message": ("POST", "/messages", {"title": "Done"}),
    "ask for approval": ("POST", "/waitpoints", {"key": "{new_word}", "title": "Refund"}),
    "add a task": ("POST", "/inbox/{new_entry}/tasks", {"action": "Look into it."}),
}
# Each is timed until its stream ends, and must have said this.
CHATS: dict[str, tuple[str, dict[str, Any], bytes]] = {
    "a chat's turn": ("/workflows/ANSWER/run/sync", {"inputMessage": "Hello"}, b"Done."),
    "a run that edits the brain": (
        "/workflows/REMEMBER/run/sync",
        {"inputMessage": "Note it.", "variables": {"title": "{new_word}"}},
        b"Saved.",
    ),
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
    "a brain's files": "/brains/main/files",
}
PEOPLE_WRITES: Writes = {
    "approve a request": ("POST", "/api/v1/waitpoints/{new_waitpoint}/approve", {}),
    "approve a task": ("POST", "/api/v1/waitpoints/{new_task}/approve", {}),
    "assign a task": ("POST", "/api/v1/tasks/{new_task}/assign", {"email": "3@bench.example"}),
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
    "find_available_skills": {"query": "late parcel"},
    "get_skill": {"code": "HLP150"},
    "search_blueprint_entries": {"query": "order history"},
    "search_schema_files": {"query": "parcel"},
}

CLIENT_CALLS: dict[str, dict[str, Any]] = {
    "record_run": {"workflow": "timed", "response": "Done."},
    "set_grade": {"run": "{reference}", "grade": "{new_grade}"},
    "file_entry": {"title": "Late", "body": "Again."},
    "send_message": {"title": "Done"},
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
    "search, rare word": "search/?q=chargeback",
    "search, one order": "search/?q=order+{order}",
    "search, words that never meet": "search/?q=refund+exchange",
    "search, no match": "search/?q=zebra",
}
# So that a search which loses rows is not timed as a quick one.
SHOWN = {
    PAGES["search, common word"]: b"<mark>ticket</mark>",
    PAGES["search, rare word"]: b"<mark>Chargeback</mark>",
    PAGES["search, one order"]: b"<mark>order</mark>",
    PAGES["search, no match"]: b"Nothing matches",
}
FORMS: dict[str, tuple[str, dict[str, Any]]] = {
    "approve a task": ("cards/{new_task}/approve/", {"revision": 1}),
    "reject a task": ("cards/{new_task}/reject/", {"revision": 1, "reason": "No."}),
    "correct a grade": ("runs/{reference}/correct/", {"grading": "{new_grade}", "reason": "Fair."}),
    "add an entry": ("entries/new/", {"title": "Late", "body": "Again."}),
}

COMMANDS = {
    "inbox count": "inbox count",
    "inbox list": "inbox list",
    "task list": "task list --status FAILED",
    "run list": "run list --band red",
    "run get": "run get {reference}",
    "waitpoint approve": "waitpoint approve {new_waitpoint} --yes",
    "deploy": "deploy {new_folder} --brain main --force",
}
