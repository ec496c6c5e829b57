"""Who may do what with a brain key, over MCP, and from inside a run."""

from tests.access.rules import (
    AGENTS,
    APPROVERS,
    ASKERS,
    EDITORS,
    GRADERS,
    NO_AGENT,
    READERS,
    REPORTERS,
    RUNS,
    STARTERS,
    Rule,
    own,
)
from tests.access.world import SCOPES, Who
from tests.support.brain_files import SKILL
from tests.support.otlp import Trace, span_export

_ASK = {"key": "new", "title": "May I?"}
_ASK_ONLY = frozenset({Who.ASK_KEY})
_ENTRY = {"title": "Slow reply", "body": "It took a day."}
_RECORDS = [Trace().score("quality", 1), Trace().log("gen_ai.choice", {})]
_LOGS = {"resourceLogs": [{"scopeLogs": [{"logRecords": _RECORDS}]}]}

EXECUTION_API = [
    own("GET /brain", READERS),
    own("GET /users", READERS),
    own("GET /callback-secret", STARTERS),
    own("GET /workflows", READERS),
    Rule("GET /workflows/WF-SORT/grading", READERS),
    Rule("POST /workflows/WF-SORT/run/async", STARTERS),
    Rule("POST /workflows/WF-SORT/run/sync", STARTERS),
    own("GET /runs", READERS),
    own("POST /runs", REPORTERS, {"workflowCode": "outside"}),
    Rule("GET /runs/{run}", READERS),
    Rule("GET /runs/{run}/telemetry", READERS),
    Rule("PUT /runs/{run}/grading", GRADERS, {"grading": 50, "reason": "Slow."}),
    Rule("POST /runs/{run}/eval", GRADERS),
    Rule("POST /runs/{chat}/messages", STARTERS, {"inputMessage": "Go on."}),
    Rule("POST /runs/{chat}/complete", STARTERS),
    Rule("POST /runs/{queued_run}/stop", STARTERS),
    own("GET /inbox", READERS),
    own("POST /inbox", REPORTERS, _ENTRY),
    own("GET /inbox/tasks", READERS),
    Rule("GET /inbox/{entry}", READERS),
    Rule("PATCH /inbox/{entry}", EDITORS, {"status": "COMPLETED"}),
    Rule("POST /inbox/{entry}/tasks", EDITORS, {"workflowCode": "FIX"}),
    Rule("GET /inbox/{entry}/tasks/{task}", READERS),
    Rule("PATCH /inbox/{entry}/tasks/{task}", EDITORS, {"action": "Do less."}),
    Rule("PATCH /inbox/{entry}/tasks/{task}", EDITORS, {"status": "CANCELLED"}),
    Rule("PATCH /inbox/{entry}/tasks/{task}", APPROVERS, {"status": "RUNNING"}),
    Rule("PATCH /inbox/{entry}/tasks/{task}", APPROVERS, {"status": "RUNNING", "action": "More."}),
    Rule("PATCH /inbox/{entry}/tasks/{manual_task}", NO_AGENT, {"status": "COMPLETED"}),
    own("POST /messages", ASKERS, {"title": "Stock is low"}),
    own("POST /waitpoints", ASKERS, _ASK),
    Rule("GET /waitpoints/{waitpoint}", READERS, if_theirs=_ASK_ONLY),
    Rule("GET /waitpoints/{waitpoint}?wait=0.01", READERS, if_theirs=_ASK_ONLY),
    Rule("DELETE /waitpoints/{waitpoint}", AGENTS, if_theirs=_ASK_ONLY),
    Rule("POST /waitpoints/{approved}/claim", AGENTS, {"claimant": "one"}, if_theirs=_ASK_ONLY),
    Rule("POST /waitpoints/{claimed}/outcome", AGENTS, {"ok": True}, if_theirs=_ASK_ONLY),
    own("POST /escalations", ASKERS, _ASK),
    Rule("GET /escalations/{escalation}", READERS, if_theirs=_ASK_ONLY),
    Rule("DELETE /escalations/{escalation}", AGENTS, if_theirs=_ASK_ONLY),
    Rule("POST /escalations/{approved}/claim", AGENTS, {"claimant": "one"}, if_theirs=_ASK_ONLY),
    Rule("POST /escalations/{claimed}/outcome", AGENTS, {"ok": True}, if_theirs=_ASK_ONLY),
    own("POST /v1/traces", REPORTERS, span_export(Trace().agent())),
    own("POST /v1/logs", GRADERS | REPORTERS, _LOGS),
]

_OF_ENTRY = {"inbox_entry_reference": "{entry}"}
_OF_TASK = {"inbox_task_reference": "{task}"}
_HOURS = {"blueprint": "shop", "title": "Opening hours"}
_SKILL = {"skillbook_code": "HLP", "category_title": "Orders", "title": "Late orders"}
_FACT = "---\nname: Returns\ncategory: facts\n---\nThirty days.\n"

# Each is walked through /tools, through MCP and from inside a run.
SYSTEM_TOOLS = [
    own("TOOL create_inbox_entry", REPORTERS, _ENTRY | {"routing_type": "SKILL_UPDATE"}),
    own("TOOL list_inbox_entries", READERS, reads=True),
    Rule("TOOL get_inbox_entry", READERS, _OF_ENTRY, reads=True),
    Rule("TOOL update_inbox_entry", EDITORS, _OF_ENTRY | {"status": "COMPLETED"}),
    Rule("TOOL list_inbox_tasks", READERS, _OF_ENTRY, reads=True),
    Rule("TOOL add_inbox_task", EDITORS, _OF_ENTRY),
    Rule("TOOL update_inbox_task", EDITORS, _OF_TASK | {"status": "CANCELLED"}),
    Rule("TOOL update_inbox_task", APPROVERS, _OF_TASK | {"status": "RUNNING"}),
    Rule(
        "TOOL assign_task_to_user",
        EDITORS,
        {"task_reference": "{task}", "email": "admin@acme.example"},
    ),
    own("TOOL list_users", READERS, reads=True),
    Rule("TOOL set_run_grading", GRADERS, {"run_reference": "{run}", "grading": 50}),
    own("TOOL send_message", ASKERS, {"title": "Stock is low"}),
    own("TOOL ask_human", RUNS, {"question": "Which order?"}),
    own("TOOL escalate", RUNS, {"title": "Which order?"}),
    own("TOOL find_available_tools", RUNS, {"query": "refund"}, reads=True),
    Rule("TOOL list_skills", READERS, {"skillbook_code": "HLP"}, reads=True),
    own("TOOL find_available_skills", READERS, {"query": "tone"}, reads=True),
    Rule("TOOL get_skill", READERS, {"code": "HLP101"}, reads=True),
    Rule("TOOL create_skill", RUNS, _SKILL | {"description": "If late.", "content": "Say so."}),
    own("TOOL list_blueprint_entries", READERS, reads=True),
    own("TOOL search_blueprint_entries", READERS, {"query": "open"}, reads=True),
    Rule("TOOL get_blueprint_entry", READERS, _HOURS, reads=True),
    Rule(
        "TOOL add_blueprint_entry",
        RUNS,
        {"blueprint": "shop", "category": "Facts", "title": "Post", "content": "Daily."},
    ),
    Rule("TOOL update_blueprint_entry", RUNS, _HOURS | {"old_str": "nine", "new_str": "ten"}),
    own("TOOL list_schema_files", READERS, reads=True),
    own("TOOL search_schema_files", READERS, {"query": "tone"}, reads=True),
    Rule("TOOL get_schema_file", READERS, {"path": SKILL}, reads=True),
    Rule(
        "TOOL update_schema_file",
        RUNS,
        {"path": SKILL, "str_replace_old": "brief", "str_replace_new": "clear"},
    ),
    Rule(
        "TOOL create_schema_file",
        RUNS,
        {"path": "blueprints/shop/returns.md", "content": _FACT},
        elsewhere=400,
    ),
]

MCP_ONLY = [
    own("MCP tools/list", AGENTS | SCOPES.keys(), reads=True),
    own("TOOL request_approval", ASKERS, _ASK),
    Rule("TOOL get_approval", AGENTS, {"id": "{waitpoint}"}, reads=True, if_theirs=_ASK_ONLY),
    Rule("TOOL get_approval", AGENTS, {"id": "{approved}"}, if_theirs=_ASK_ONLY),
    own("TOOL permission_prompt", ASKERS, {"tool_name": "Bash", "input": {"command": "make"}}),
]
