import html
import json
import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from accounts.actor import Actor
from grading.operations import correct_grade
from tests.console.histories import add_entry, add_run
from tests.console.people import console_of
from tests.support.tenants import workflow
from workflows.models import Release


@pytest.fixture
def console(owner, brain):
    return console_of(owner)


def chart_on(page):
    return json.loads(re.search(r'id="chart-data"[^>]*>(.*?)</script>', page)[1])


def test_the_average_is_of_the_graded_runs_and_the_tab_says_how_many_they_are(console, brain):
    for grade in (0, 100, None):
        add_run(brain, grade, days_ago=2)
    add_run(brain, days_ago=1)

    page = console.get("/console/workflows/support/grading/?days=7").text

    assert "2 of 4 runs graded" in page
    assert chart_on(page)["points"] == [[4, 50, 2, 3]]
    assert "Days are in UTC" in page


def test_an_average_just_under_a_band_is_never_rounded_into_it(console, brain):
    for grade in [80] * 24 + [79]:
        add_run(brain, grade)

    page = console.get("/console/workflows/support/grading/").text

    assert 'title="Grade 79.9, orange"' in page


def test_a_change_that_hurt_has_a_mark_a_verdict_the_caveat_and_a_way_back(console, brain, deploy):
    deploy(workflow("HELP", "Be kind."))
    for grade in (88, 90, 92, 89, 91):
        add_run(brain, grade, code="HELP")
    deploy(workflow("HELP", "Be curt.", version=2))
    for grade in (40, 42, 44, 41, 43):
        add_run(brain, grade, code="HELP")

    page = console.get("/console/workflows/HELP/grading/").text
    assert chart_on(page)["marks"][-1]["verdict"] == "worse"
    assert "90 → 42" in page
    assert "not a controlled experiment" in page

    release = console.get(re.search(r'href="([^"]+)">.{,80}Roll back…', page)[1]).text
    console.post(re.search(r'action="([^"]+roll-back/)"', release)[1])
    assert "Be kind." in console.get("/console/workflows/HELP/").text
    assert "Rolled back" in console.get("/console/workflows/HELP/grading/").text


def test_the_tab_shows_how_far_the_judge_is_from_people(console, brain, owner):
    run = add_run(brain, 90)
    correct_grade(actor=Actor.of_member(owner), run_name=run.id, grade=60, reason="It guessed.")

    page = console.get("/console/workflows/support/grading/").text

    assert "+30.0 points" in page
    assert "0 of 1" in page


def test_a_year_of_grades_fits_in_the_page_and_its_table_comes_on_demand(console, brain):
    for days_ago in range(0, 365, 3):
        add_run(brain, 70, days_ago=days_ago)
    path = "/console/workflows/support/grading/?days=365"

    assert 'id="days"' not in console.get(path).text
    assert console.get(path, headers={"HX-Request": "true"}).text.count("day=") == 122


@pytest.mark.parametrize("code", ["team/agent", "..", "50% off?", "a/runs", "café #1"])
def test_an_outside_workflow_opens_whatever_its_name(console, brain, code):
    add_run(brain, code=code)

    listed = console.get("/console/workflows/").text
    address = html.unescape(re.search(r'class="row-link" href="([^"]+)"', listed)[1])

    assert f"<h1>{html.escape(code)} " in console.get(address).text


def test_home_counts_only_a_real_fall_as_getting_worse_and_links_to_it(console, brain):
    for _ in range(5):
        for code, earlier, recent in (("falling", 90, 60), ("steady", 80, 78)):
            add_run(brain, earlier, code=code, days_ago=14)
            add_run(brain, recent, code=code)
        add_run(brain, 90, code="one-bad-run", days_ago=14)
    add_run(brain, 5, code="one-bad-run")

    home = console.get("/console/").text
    address = re.search(r'href="([^"]+)"><span>Getting worse</span><b>1</b>', home)[1]
    listed = console.get(html.unescape(address)).text

    assert re.findall(r'class="row-link"[^>]*>([^<]+)', listed) == ["falling"]


def test_home_says_when_no_worker_is_running(console, brain):
    assert "No worker is running" in console.get("/console/").text


def test_the_runs_counted_beside_the_chart_are_the_runs_that_the_count_opens(console, brain):
    inside = add_run(brain, 70, days_ago=6)
    outside = add_run(brain, 70, created_at=timezone.now() - timedelta(days=7))

    page = console.get("/console/workflows/support/grading/?days=7").text
    listed = console.get(html.unescape(re.search(r'href="([^"]+)">1 of 1 runs', page)[1])).text

    assert (inside.reference in listed, outside.reference in listed) == (True, False)


def test_a_change_is_named_by_the_entry_behind_it(console, brain, deploy):
    for body in ("Be kind.", "Be curt."):
        deploy(workflow("HELP", body))
    entry = add_entry(brain)
    Release.objects.filter(number=2).update(entry_reference=entry.reference)

    assert entry.title in console.get("/console/workflows/HELP/grading/").text


def test_a_release_that_cannot_be_rolled_back_says_why_in_place_of_the_button(
    brain, deploy, member
):
    manager = console_of(member("MANAGER"))
    deploy(workflow("HELP", "Be kind."))

    def page_of(number):
        release = Release.objects.get(number=number).id
        return manager.get(reverse("console:release", args=[release])).text

    deploy(workflow("HELP", "Be curt."))
    assert "Roll back this release" in page_of(2)

    deploy(workflow("HELP", "Be curt.", tools=["list_users"]))
    for number, reason in ((2, "has changed again since"), (3, "it needs an admin")):
        assert reason in page_of(number)
        assert "Roll back this release" not in page_of(number)
