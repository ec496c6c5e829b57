import pytest
from django.conf import settings

from accounts.actor import Actor
from accounts.models import Brain
from demo.sample import add_sample_brain
from engine.tasks import approve_task
from grading.effects import change_effects
from inbox.models import Task
from workflows.models import Run, Workflow

FOLDER = settings.ASSETS / "examples" / "support-brain"


@pytest.fixture
def sample(organisation, owner):
    add_sample_brain(organisation, FOLDER)
    return Brain.objects.get(is_sample=True)


def test_the_sample_is_added_once_and_shows_a_change_that_helped_and_one_that_hurt(sample, api_of):
    runs = Run.objects.count()
    add_sample_brain(sample.organisation, FOLDER)

    assert Run.objects.count() == runs
    assert not Run.objects.filter(notes=[]).exists()
    assert len(api_of(sample).get("/workflows/WF-SUPPORT/grading").json()["points"]) > 50
    effects = change_effects(Workflow.objects.get(code="WF-SUPPORT"))
    assert [effect.verdict for effect in effects] == ["better", "worse"]


def test_every_waiting_sample_task_really_runs_without_an_api_key(sample, owner, work):
    waiting = list(Task.objects.filter(status="AWAITING_APPROVAL"))
    for task in waiting:
        approve_task(actor=Actor.of_member(owner), task=task)
    work()

    settled = Task.objects.filter(id__in=[task.id for task in waiting])
    assert [(task.status, task.reason) for task in settled] == [("COMPLETED", "")] * 3
