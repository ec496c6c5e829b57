"""The system tools by name alone.

Checking a brain needs these, and the tools that edit a brain need that check, so it cannot ask
the registry. A test keeps the two in step.
"""

SYSTEM_TOOL_NAMES = frozenset(
    {
        "add_blueprint_entry",
        "add_inbox_task",
        "ask_human",
        "assign_task_to_user",
        "create_inbox_entry",
        "create_schema_file",
        "create_skill",
        "escalate",
        "find_available_skills",
        "find_available_tools",
        "get_blueprint_entry",
        "get_inbox_entry",
        "get_schema_file",
        "get_skill",
        "list_blueprint_entries",
        "list_inbox_entries",
        "list_inbox_tasks",
        "list_schema_files",
        "list_skills",
        "list_users",
        "search_blueprint_entries",
        "search_schema_files",
        "send_message",
        "set_run_grading",
        "update_blueprint_entry",
        "update_inbox_entry",
        "update_inbox_task",
        "update_schema_file",
    }
)
