import functools

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.actor import Actor
from core.paging import rows_for_page
from grading.operations import grade_run
from grading.queries import daily_grades
from tests.support.graded import days_ago, graded_runs
from tests.support.racing import at_once
from workflows.filters import RunFilter
from workflows.models import Headline


def test_a_grade_leaves_the_row_of_its_run_alone(api, brain):
    [run] = graded_runs(brain, "agent", [None], start=days_ago(1))

    with CaptureQueriesContext(connection) as statements:
        grades = [api.put(f"/runs/{run.id}/grading", {"grading": n}).json() for n in (20, 90)]

    assert [(each["grading"], each["band"]) for each in grades] == [(20, "red"), (90, "green")]
    assert [each for each in statements if 'UPDATE "workflows_run"' in each["sql"]] == []


def test_the_pages_of_a_band_hold_each_of_its_runs_once_newest_first(api, brain):
    start = days_ago(1)
    runs = [
        run
        for _ in range(3)
        for run in graded_runs(brain, "agent", [10, 90, None, 20], start=start)
    ]
    red = sorted((run.created_at, str(run.id)) for run in runs if run.band == "red")

    seen, address = [], "/runs?band=red&limit=2"
    while address:
        page = api.get(address)
        seen += [run["id"] for run in page.json()]
        address = page.headers.get("Link", "").partition(">")[0].removeprefix("<")

    assert seen == [run_id for _, run_id in reversed(red)]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL plans by its statistics")
@pytest.mark.parametrize(
    "query",
    [
        {"band": "red"},
        {"band": "red", "status": "Failed"},
        {"band": "red", "workflow": "agent"},
        {"band": "red", "day": "2026-03-10"},
        {"status": "Failed"},
    ],
    ids=str,
)
def test_a_page_of_runs_is_read_in_the_order_of_an_index(brain, query):
    [run] = graded_runs(brain, "agent", [10], start=days_ago(1))
    runs = RunFilter(query, actor=Actor.system(brain)).matching()

    for position in (None, (run.created_at, run.id)):
        plan = rows_for_page(runs, position, limit=50).explain()
        assert "TEMP B-TREE" not in plan
        assert "SCAN" not in plan


@pytest.mark.django_db(transaction=True)
def test_first_grades_that_race_leave_one_headline_counted_once(brain):
    [run] = graded_runs(brain, "agent", [None], start=days_ago(1))
    grade = functools.partial(grade_run, actor=Actor.system(brain), run_name=run.id)

    at_once([functools.partial(grade, grade=value) for value in range(10, 70, 10)])

    trend = daily_grades(run.workflow)
    assert (trend.graded, trend.average) == (1, Headline.objects.get().value)
