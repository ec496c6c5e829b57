import random

import pytest

from accounts.actor import Actor
from grading.effects import change_effects, effects_of_entry
from grading.statistics import Sample, interval_of_difference
from inbox.models import Entry
from tests.support.graded import around, days_ago, graded_runs
from tests.support.tenants import workflow
from workflows.models import Headline, Release, Workflow


@pytest.fixture
def version(api, brain):
    """Reports the first run of a new version so many days ago, and then its graded runs."""

    def report(name, days, grades=()):
        at = days_ago(days)
        api.post("/runs", {"workflowCode": "agent", "version": name, "createdAt": at.isoformat()})
        graded_runs(brain, "agent", grades, start=at)

    return report


def changes(api, query=""):
    return {c["version"]: c for c in api.get(f"/workflows/agent/grading{query}").json()["changes"]}


def sample(grades):
    return Sample(len(grades), sum(grades), sum(grade**2 for grade in grades))


def test_each_change_is_judged_by_the_periods_on_either_side_of_it(api, version):
    version("1", 9, [50, 60] * 10)
    version("2", 7, [80, 90] * 15)
    version("3", 5, [0, 40] * 5)
    version("4", 3, [0, 45] * 5)

    found = changes(api)

    assert [
        (c["before"], c["after"], c["countBefore"], c["countAfter"], c["verdict"])
        for c in found.values()
    ] == [
        (None, 55, 0, 20, "unclear"),
        (55, 85, 20, 30, "better"),
        (85, 20, 30, 10, "worse"),
        (20, 22.5, 10, 10, "unclear"),
    ]
    assert found["4"]["low"] < 0 < found["4"]["high"]


def test_a_few_grades_give_no_verdict_however_different(api, version):
    version("1", 9, [10] * 30)
    version("2", 7, [100] * 4)

    assert (changes(api)["2"]["verdict"], changes(api)["2"]["low"]) == ("unclear", None)


def test_edits_in_a_row_are_compared_with_what_ran_before_them_all(api, version):
    version("0", 11, [10] * 5)
    version("1", 9, [50] * 5)
    version("2", 7)
    version("3", 5, [90] * 5)

    found = changes(api)

    assert (found["2"]["countAfter"], found["2"]["verdict"]) == (0, "unclear")
    assert (found["3"]["before"], found["3"]["verdict"]) == (50, "better")


def test_the_range_picks_changes_but_does_not_alter_their_verdicts(api, version):
    version("0", 50, [10] * 5)
    version("1", 40, [50] * 5)
    version("2", 3, [90] * 5)

    assert changes(api, "?days=7") == {"2": changes(api)["2"]}


def test_a_long_period_is_represented_by_the_grades_nearest_the_change(api, version):
    version("1", 9, [0] * 3 + [60] * 1_000)
    version("2", 7, [70] * 5)

    assert (changes(api)["2"]["before"], changes(api)["2"]["countBefore"]) == (60, 1_000)


def test_any_number_of_changes_takes_two_queries(version, django_assert_num_queries):
    for number in range(12):
        version(str(number), 20 - number, [70])
    agent = Workflow.objects.get()

    with django_assert_num_queries(2):
        assert len(change_effects(agent)) == 12


def test_an_entry_shows_the_effect_of_the_change_that_it_led_to(api, brain, deploy):
    deploy(workflow("WF", "Be brief."))
    graded_runs(brain, "WF", [40] * 5, start=days_ago(1))
    filed = api.post("/inbox", {"title": "Too curt", "body": "…", "routingType": "SKILL_UPDATE"})
    entry = Entry.objects.visible_to(Actor.system(brain)).find(filed.json()["id"])
    assert effects_of_entry(entry) == []
    deploy(workflow("WF", "Be warm.", version=2))
    Release.objects.filter(number=2).update(entry_reference=entry.reference)
    graded_runs(brain, "WF", [90] * 5, start=days_ago(0))

    (effect,) = effects_of_entry(entry)

    assert (effect.change.workflow.code, effect.difference, effect.verdict) == ("WF", 50, "better")


def test_the_interval_matches_the_table_of_students_t():
    # Equal spreads and sizes: 8 degrees of freedom, t = 2.306, and a standard error of 10.
    interval = interval_of_difference(sample([10, 20, 30, 40, 50]), sample([40, 50, 60, 70, 80]))

    assert interval == pytest.approx((30 - 23.06, 30 + 23.06), abs=0.01)


def test_a_change_that_did_nothing_gets_a_verdict_about_one_time_in_twenty():
    seeds = random.Random(3)
    intervals = [
        interval_of_difference(*(sample(around(60, n, seed=seeds.random())) for n in (40, 8)))
        for _ in range(2_000)
    ]

    assert 70 < sum(low > 0 or high < 0 for low, high in intervals) < 130


def test_runs_of_the_version_that_an_agent_went_back_to_do_not_count_for_the_bad_one(api, version):
    version("1", 9, [80, 90] * 10)
    version("2", 7, [40, 50] * 5)
    gone_back = graded_runs(Workflow.objects.get().brain, "agent", [80, 90] * 99, start=days_ago(5))
    Headline.objects.filter(run__in=gone_back).update(version="1")

    change = changes(api)["2"]

    assert (change["after"], change["countAfter"], change["verdict"]) == (45, 10, "worse")


def test_a_version_may_be_a_whole_number(api, version):
    version(2, 1)
    assert list(changes(api)) == ["2"]
