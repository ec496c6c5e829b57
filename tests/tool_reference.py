"""Writes docs/reference/tools.md from the tool registry. Run it with `make tool-reference`."""

import os
from pathlib import Path

import django
from django.utils.module_loading import import_string

PAGE = Path(__file__).resolve().parents[1] / "docs" / "reference" / "tools.md"
OPENING = """# System tools

A workflow names these under `tools`, `available-tools` or `input-tools`, without declaring them. A
key can also call those that say so, at `POST /tools/{name}` or over MCP.

Entries, tasks and runs are named by their 8-character reference, never by UUID. A refused call says
what to do instead, and writes nothing. A long list is capped and says so.

This page is generated from the registry.
"""


def tool_reference():
    tools = import_string("runner.tools.registry.TOOLS").values()
    return OPENING + "".join(_section(tool) for tool in tools)


def _section(tool):
    where = "Keys can call it too." if tool.direct else "It works only inside a run."
    rows = [
        f"| `{name}` | {'Yes' if field.is_required() else 'No'} | {field.description or ''} |\n"
        for name, field in tool.arguments.model_fields.items()
    ]
    table = "\n| Parameter | Required | Meaning |\n| --- | --- | --- |\n" if rows else ""
    return f"\n## {tool.name}\n\n{tool.description} {where}\n{table}{''.join(rows)}"


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    PAGE.write_text(tool_reference())
