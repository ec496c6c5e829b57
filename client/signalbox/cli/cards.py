"""Items, waitpoints and tasks as a person reads them. Nothing is cut off."""

import json

from signalbox.cli.session import local_time
from signalbox.cli.terminal import facts, json_section, quote, section
from signalbox.exchange import Document


def item_card(item: Document) -> list[str]:
    about = {
        "Title": item["title"],
        "Id": item["id"],
        "Kind": item["kind"],
        "State": item["state"],
        "Resolved as": item.get("resolved_action"),
        "Priority": item["priority"],
        "From": item.get("sender_name"),
        "Created": local_time(item["created_at"]),
        "Actions": ", ".join(action["id"] for action in item.get("actions") or []),
        "Source id": item["source_id"],
        "Source": _source(item),
        "Second approver": _second_approver(item),
    }
    return [
        *facts(about),
        *section("Body", item.get("body_md")),
        *json_section("Payload", item.get("payload") or None),
    ]


def request_card(item: Document) -> list[str]:
    """An agent's request. The arguments come last, where they are still on screen at the prompt."""
    payload = item["payload"]
    about = {
        "Title": item["title"],
        "From": item.get("sender_name"),
        "Status": payload.get("status"),
        "Credential": payload.get("credential"),
        "Second approver": _second_approver(item),
        "Approvers needed": payload.get("approvers"),
        "Signed by": ", ".join(payload.get("signed_by", [])),
        "Revision": payload.get("revision"),
    }
    return [
        *facts(about),
        *section("Body", item.get("body_md")),
        *cautions(payload),
        *section("Change", payload.get("diff")),
        *section("Tool", payload.get("tool")),
        *json_section("Arguments", payload.get("arguments")),
    ]


def cautions(payload: Document) -> list[str]:
    """What a person should know of a request's past before they decide it."""
    lines = []
    if payload.get("restored"):
        lines += ["", "This was restored from a backup. It may already have happened."]
    for each in payload.get("notes", []):
        lines += section(f"Note from {each['by']}", each["note"])
    return lines


def item_summary(item: Document) -> list[str]:
    """One item among several. A decision comes with its arguments, which tell it from its twin."""
    payload = item.get("payload") or {}
    call = payload.get("tool") or ""
    if payload.get("arguments") is not None:
        call += f" {json.dumps(payload['arguments'], ensure_ascii=False)}"
    return [f"{item['id']}  {item['kind']}  {item['title']}", *quote(call.strip())]


def task_card(task: Document) -> list[str]:
    about = {
        "Task": task["reference"],
        "Brain": task["brain"],
        "Status": task["status"],
        "Assigned to": task["assigned_to"],
        "Reason": task["reason"],
        "Revision": task["revision"],
        "Entry": task["entry_title"],
    }
    work = {
        "Workflow": task["workflow_code"] or "none",
        "Tools": ", ".join(task["tools"]) or "none",
        "Run": task["run_id"],
    }
    return [
        *facts(about),
        *section("Entry body", task["entry_body"]),
        *section("Instructions", task["action"]),
        "",
        *facts(work),
        *section("Response", task["response"]),
    ]


def _source(item: Document) -> str | None:
    if "source_missing" not in item:
        return None
    is_escalation = item["kind"] == "escalation"
    if item["payload"].get("revocable"):
        undo = "escalation resolve --action reject" if is_escalation else "waitpoint reject"
        return f"approved but not claimed; take it back with `signalbox {undo} {item['source_id']}`"
    if item["source_missing"]:
        return "gone; `inbox resolve` can dismiss this item"
    command = "escalation resolve" if is_escalation else "waitpoint approve|reject"
    return f"live; decide it with `signalbox {command} {item['source_id']}`"


def _second_approver(item: Document) -> str | None:
    if "second_approver_required" not in item:
        return None
    level = f"the credential's level ({item['security_level_label']})"
    controls = [
        *(["the organisation's switch"] if item["second_approver_by_workspace"] else []),
        *([level] if item["second_approver_by_tier"] else []),
    ]
    if not item["second_approver_required"]:
        return f"not required at {level}"
    return f"required by {' and by '.join(controls)}"
