from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.console.histories import add_entry, add_run, add_steps, tool_rounds
from tests.console.people import console_of
from tests.support.tenants import workflow
from workflows.models import BrainFile


def test_a_page_takes_as_many_queries_for_fifty_rows_as_for_one_and_stays_small(
    owner, brain, deploy
):
    console, entry = console_of(owner), add_entry(brain).reference

    def costs(rows):
        for number in range(rows):
            # A search that finds more than the six that it shows stops early, and saves a query.
            message = ("refund " if number < 5 else "parcel ") * 100
            add_run(brain, 50, code=f"agent-{number}", message=message, entry=entry)
            add_run(brain, 50, code="HELP", days_ago=number, entry=entry)
        for version in range(min(rows, 3)):
            deploy(workflow("HELP", f"Rule {rows} {version}."))
        run = add_steps(add_run(brain, 50, entry=entry), list(tool_rounds(rows)))
        file = BrainFile.objects.get(path="workflows/help.md")
        paths = ["", "runs/", f"runs/{run.reference}/", "search/?q=refund", "workflows/"]
        paths += [f"workflows/HELP/{tab}" for tab in ("", "runs/", "grading/")]
        paths += ["files/", f"files/{file.id}/", "releases/", f"releases/{brain.release_id}/"]
        counts = []
        for path in paths:
            console.get(f"/console/{path}")  # loads the release
            with CaptureQueriesContext(connection) as queries:
                page = console.get(f"/console/{path}")
            assert (page.status_code, len(page.content) < 100_000) == (200, True), path
            counts.append(len(queries))
        return counts

    deploy(workflow("HELP"))
    assert costs(1) == costs(50)
