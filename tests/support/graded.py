"""Long histories of graded runs, stored in bulk because one request each would take too long."""

import random
from datetime import timedelta

from django.utils import timezone

from accounts.actor import Actor
from engine.runs.recording import workflow_reported_to
from grading.models import Grade
from grading.scale import band_of
from grading.tallies import recount
from workflows.models import Headline, Run


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def around(mean, count, *, deviation=10, seed=1):
    chance = random.Random(seed)
    return [max(0, min(100, round(chance.gauss(mean, deviation)))) for _ in range(count)]


def graded_runs(brain, code, grades, *, start):
    """One run a second from `start`. A grade of None leaves its run ungraded."""
    workflow = workflow_reported_to(Actor.system(brain), code)
    times = [start + timedelta(seconds=second) for second in range(len(grades))]
    shared = {"brain": brain, "workflow": workflow, "origin": "recorded", "status": "Completed"}
    runs = Run.objects.bulk_create(Run(created_at=at, completed_at=at, **shared) for at in times)
    headlines = Headline.objects.bulk_create(
        Headline(run=run, value=grade, band=band_of(grade), **Headline.repeated_from(run))
        for run, grade in zip(runs, grades, strict=True)
        if grade is not None
    )
    Grade.objects.bulk_create(
        Grade(brain=brain, run=each.run, source="judge", value=each.value, given_by="judge")
        for each in headlines
    )
    recount(workflow.id)
    return runs
