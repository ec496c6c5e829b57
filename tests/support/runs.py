"""Starting a run, and looking at what it did."""

import json

from tests.support.streams import content_of
from workflows.models import Run

OPENAI, ANTHROPIC = "openai/gpt-4o", "anthropic/claude-sonnet-4-6"


def start(api, code="WF", **body):
    response = api.post(f"/workflows/{code}/run/async", body)
    assert response.status_code == 202, response.content
    return Run.objects.get(id=response.json()["runId"])


def steps(run, role):
    return list(run.steps.filter(role=role).order_by("position"))


def events_in(lines):
    """The events of a stream, one at a time."""
    return (json.loads(line[6:]) for line in lines if line.startswith("data: "))


def read_stream(response):
    """All the events of a test client's response, once its run has stopped working."""
    return list(events_in(content_of(response).decode().split("\n")))
