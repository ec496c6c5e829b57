"""The stored daily totals always agree with the plain query."""

import contextlib
import functools
import random
from collections import defaultdict
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.actor import Actor
from accounts.models import Brain
from core.errors import Conflict
from engine.runs.recording import record_run
from grading.models import DailyTally
from grading.operations import clear_correction, correct_grade, grade_run
from grading.queries import daily_grades
from grading.tallies import as_counted, recount_after_zone_changes, retally
from tests.support.racing import at_once
from workflows.models import Run, Workflow

ZONES = ["UTC", "Pacific/Kiritimati", "Pacific/Pago_Pago", "Asia/Kathmandu", "Europe/London"]
DAYS = 5


def assert_chart_matches_the_runs():
    workflow = Workflow.objects.get()
    trend = daily_grades(workflow, days=DAYS)
    by_day = defaultdict(list)
    for run in workflow.runs.all():
        if trend.first_day <= (day := run.created_at.astimezone(workflow.brain.zone).date()):
            by_day[day].append(run.grading)
    expected = [
        (day, round(sum(grades) / len(grades), 2), len(grades), len(runs))
        for day, runs in sorted(by_day.items())
        if (grades := [grade for grade in runs if grade is not None])
    ]
    assert [tuple(vars(point).values()) for point in trend.points] == expected
    assert trend.runs == sum(map(len, by_day.values()))


def do_something(chance, member, *, may_delete):
    actor = Actor.of_member(member, Brain.objects.get())
    run = chance.choice([None, *Run.objects.order_by("id")[:6]])
    roll = chance.random()
    if run is None or roll < 0.25:
        at = timezone.now() - timedelta(hours=chance.uniform(0, 24 * (DAYS + 1)))
        record_run(actor=actor, workflow_code="agent", created_at=at)
    elif roll < 0.6:
        grade_run(actor=actor, run_name=run.id, grade=chance.randint(0, 100))
    elif roll < 0.75:
        correct_grade(actor=actor, run_name=run.id, grade=chance.randint(0, 100), reason="r")
        if chance.random() < 0.5:
            with contextlib.suppress(Conflict):  # another thread cleared it
                clear_correction(actor=actor, run_name=run.id)
    elif roll < 0.85:
        Brain.objects.update(timezone=chance.choice(ZONES))
    elif roll < 0.95 or not may_delete:
        recount_after_zone_changes()
    else:
        retally(actor.brain, removed=[as_counted(run)])
        run.grades.all().delete()
        run.delete()


@pytest.mark.parametrize("seed", range(3))
def test_the_chart_matches_the_runs_after_every_change(brain, owner, seed):
    chance = random.Random(seed)
    for _ in range(60):
        do_something(chance, owner, may_delete=True)
        assert_chart_matches_the_runs()
    recount_after_zone_changes()
    assert {tally.zone for tally in DailyTally.objects.all()} == {Brain.objects.get().timezone}


@pytest.mark.django_db(transaction=True)
def test_the_chart_matches_the_runs_after_concurrent_changes(brain, owner):
    def keep_busy(seed):
        chance = random.Random(seed)
        for _ in range(20):
            do_something(chance, owner, may_delete=False)

    at_once([functools.partial(keep_busy, seed) for seed in range(4)])
    assert_chart_matches_the_runs()
    recount_after_zone_changes()
    assert_chart_matches_the_runs()
