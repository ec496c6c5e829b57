"""MCP, `POST /tools` and runs all call these same tools."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.tenants import workflow


def test_a_tool_takes_as_many_queries_for_fifty_rows_as_for_one(api, deploy, member):
    deploy(workflow("FIX"))
    entry = api.post("/inbox", {"title": "Late", "body": "Again."}).json()["reference"]
    of_entry = {"inbox_entry_reference": entry}
    tools = {"list_inbox_entries": {}, "list_users": {}}
    tools |= {"list_inbox_tasks": of_entry, "get_inbox_entry": of_entry}

    def costs(rows):
        for _ in range(rows):
            task = {"workflowCode": "FIX", "assignedTo": member().email}
            assert api.post(f"/inbox/{entry}/tasks", task).status_code == 201
            assert api.post("/inbox", {"title": "Late", "body": "Again."}).status_code == 201
        counts = {}
        for name, arguments in tools.items():
            with CaptureQueriesContext(connection) as queries:
                assert api.post(f"/tools/{name}", arguments).status_code == 200
            counts[name] = len(queries)
        return counts

    assert costs(1) == costs(49)
