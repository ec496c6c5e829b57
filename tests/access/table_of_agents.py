"""Who may do what with a brain key, over MCP, and from inside a run."""

from tests.access.rules import AGENTS, APPROVERS, NO_AGENT, RUNS, Rule, own
from tests.support.brain_files import SKILL
from tests.support.otlp import Trace, span_export

_ASK = {"key": "new", "title": "May I?"}
_ENTRY = {"title": "Slow reply", "body": "It took a day."}
_SCORES = {"resourceLogs": [{"scopeLogs": [{"logRecords": [Trace().score("quality", 1)]}]}]}

EXECUTION_API = [
    own("GET /brain", AGENTS),
    own("GET /users", AGENTS),
    own("GET /callback-secret", AGENTS),
    own("GET /workflows", AGENTS),
    Rule("GET /workflows/WF-SORT/grading", AGENTS),
    Rule("POST /workflows/WF-SORT/run/async", AGENTS),
    Rule("POST /workflows/WF-SORT/run/sync", AGENTS),
    own("GET /runs", AGENTS),
    own("POST /runs", AGENTS, {"workflowCode": "outside"}),
    Rule("GET /runs/{run}", AGENTS),
    Rule("GET /runs/{run}/telemetry", AGENTS),
    Rule("PUT /runs/{run}/grading", AGENTS, {"grading": 50, "reason": "Slow."}),
    Rule("POST /runs/{run}/eval", AGENTS),
    Rule("POST /runs/{chat}/messages", AGENTS, {"inputMessage": "Go on."}),
    Rule("POST /runs/{chat}/complete", AGENTS),
    Rule("POST /runs/{queued_run}/stop", AGENTS),
    own("GET /inbox", AGENTS),
    own("POST /inbox", AGENTS, _ENTRY),
    own("GET /inbox/tasks", AGENTS),
    Rule("GET /inbox/{entry}", AGENTS),
    Rule("PATCH /inbox/{entry}", AGENTS, {"status": "COMPLETED"}),
    Rule("POST /inbox/{entry}/tasks", AGENTS, {"workflowCode": "FIX"}),
    Rule("GET /inbox/{entry}/tasks/{task}", AGENTS),
    Rule("PATCH /inbox/{entry}/tasks/{task}", AGENTS, {"action": "Do less."}),
    Rule("PATCH /inbox/{entry}/tasks/{task}", AGENTS, {"status": "CANCELLED"}),
    Rule("PATCH /inbox/{entry}/tasks/{task}", APPROVERS, {"status": "RUNNING"}),
    Rule("PATCH /inbox/{entry}/tasks/{task}", APPROVERS, {"status": "RUNNING", "action": "More."}),
    Rule("PATCH /inbox/{entry}/tasks/{manual_task}", NO_AGENT, {"status": "COMPLETED"}),
    own("POST /messages", AGENTS, {"title": "Stock is low"}),
    own("POST /waitpoints", AGENTS, _ASK),
    Rule("GET /waitpoints/{waitpoint}", AGENTS),
    Rule("GET /waitpoints/{waitpoint}?wait=0.01", AGENTS),
    Rule("DELETE /waitpoints/{waitpoint}", AGENTS),
    Rule("POST /waitpoints/{approved}/claim", AGENTS, {"claimant": "one"}),
    Rule("POST /waitpoints/{claimed}/outcome", AGENTS, {"ok": True}),
    own("POST /escalations", AGENTS, _ASK),
    Rule("GET /escalations/{escalation}", AGENTS),
    Rule("DELETE /escalations/{escalation}", AGENTS),
    Rule("POST /escalations/{approved}/claim", AGENTS, {"claimant": "one"}),
    Rule("POST /escalations/{claimed}/outcome", AGENTS, {"ok": True}),
    own("POST /v1/traces", AGENTS, span_export(Trace().agent())),
    own("POST /v1/logs", AGENTS, _SCORES),
]

_OF_ENTRY = {"inbox_entry_reference": "{entry}"}
_OF_TASK = {"inbox_task_reference": "{task}"}
_HOURS = {"blueprint": "shop", "title": "Opening hours"}
_SKILL = {"skillbook_code": "HLP", "category_title": "Orders", "title": "Late orders"}
_FACT = "---\nname: Returns\ncategory: facts\n---\nThirty days.\n"

# Each is walked through /tools, through MCP and from inside a run.
SYSTEM_TOOLS = [
    own("TOOL create_inbox_entry", AGENTS, _ENTRY | {"routing_type": "SKILL_UPDATE"}),
    own("TOOL list_inbox_entries", AGENTS, reads=True),
    Rule("TOOL get_inbox_entry", AGENTS, _OF_ENTRY, reads=True),
    Rule("TOOL update_inbox_entry", AGENTS, _OF_ENTRY | {"status": "COMPLETED"}),
    Rule("TOOL list_inbox_tasks", AGENTS, _OF_ENTRY, reads=True),
    Rule("TOOL add_inbox_task", AGENTS, _OF_ENTRY),
    Rule("TOOL update_inbox_task", AGENTS, _OF_TASK | {"status": "CANCELLED"}),
    Rule("TOOL update_inbox_task", APPROVERS, _OF_TASK | {"status": "RUNNING"}),
    Rule(
        "TOOL assign_task_to_user",
        AGENTS,
        {"task_reference": "{task}", "email": "admin@acme.example"},
    ),
    own("TOOL list_users", AGENTS, reads=True),
    Rule("TOOL set_run_grading", AGENTS, {"run_reference": "{run}", "grading": 50}),
    own("TOOL send_message", AGENTS, {"title": "Stock is low"}),
    own("TOOL ask_human", RUNS, {"question": "Which order?"}),
    own("TOOL escalate", RUNS, {"title": "Which order?"}),
    own("TOOL find_available_tools", RUNS, {"query": "refund"}, reads=True),
    Rule("TOOL list_skills", AGENTS, {"skillbook_code": "HLP"}, reads=True),
    own("TOOL find_available_skills", AGENTS, {"query": "tone"}, reads=True),
    Rule("TOOL get_skill", AGENTS, {"code": "HLP101"}, reads=True),
    Rule("TOOL create_skill", RUNS, _SKILL | {"description": "If late.", "content": "Say so."}),
    own("TOOL list_blueprint_entries", AGENTS, reads=True),
    own("TOOL search_blueprint_entries", AGENTS, {"query": "open"}, reads=True),
    Rule("TOOL get_blueprint_entry", AGENTS, _HOURS, reads=True),
    Rule(
        "TOOL add_blueprint_entry",
        RUNS,
        {"blueprint": "shop", "category": "Facts", "title": "Post", "content": "Daily."},
    ),
    Rule("TOOL update_blueprint_entry", RUNS, _HOURS | {"old_str": "nine", "new_str": "ten"}),
    own("TOOL list_schema_files", AGENTS, reads=True),
    own("TOOL search_schema_files", AGENTS, {"query": "tone"}, reads=True),
    Rule("TOOL get_schema_file", AGENTS, {"path": SKILL}, reads=True),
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
    own("MCP tools/list", AGENTS, reads=True),
    own("TOOL request_approval", AGENTS, _ASK),
    Rule("TOOL get_approval", AGENTS, {"id": "{waitpoint}"}, reads=True),
    Rule("TOOL get_approval", AGENTS, {"id": "{approved}"}),
    own("TOOL permission_prompt", AGENTS, {"tool_name": "Bash", "input": {"command": "make"}}),
]
