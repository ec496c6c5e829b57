"""Fixtures for agents that ask and tell, and the people who hear them."""

import itertools

import pytest

from tests.support.feeds import Feed
from tests.support.tenants import workflow


@pytest.fixture
def feed_of(api_as):
    return lambda member: Feed(api_as(member), member)


@pytest.fixture
def manager(feed_of, member, brain):
    return feed_of(member("MANAGER"))


@pytest.fixture
def colleague(feed_of, member, brain):
    return feed_of(member("MANAGER"))


@pytest.fixture
def ask(api):
    """The agent asks for something new, and gets the waitpoint's id."""
    numbers = itertools.count()

    def ask_for(collection="waitpoints", **fields):
        body = {"key": f"key-{next(numbers)}", "title": "Refund order 7"} | fields
        response = api.post(f"/{collection}", body)
        assert response.status_code == 201, response.content
        return response.json()["id"]

    return ask_for


@pytest.fixture
def tell(api):
    """The agent sends a message, and gets its item's id."""

    def send(title="Stock is low", **fields):
        response = api.post("/messages", {"title": title} | fields)
        assert response.status_code == 201, response.content
        return response.json()["id"]

    return send


@pytest.fixture
def heard(api):
    """What the agent reads of a waitpoint."""
    return lambda waitpoint: api.get(f"/waitpoints/{waitpoint}").json()


@pytest.fixture
def waiting_task(api, deploy, work):
    """Makes a task that awaits approval, of a workflow with this frontmatter."""

    def make(body="Fixed.", files=None, variables=None, **frontmatter):
        deploy(workflow("FIX", body, **frontmatter) | (files or {}), variables)
        entry = api.post("/inbox", {"title": "Tone is off", "body": "Too curt."}).json()
        task = {"workflowCode": "FIX", "action": "Soften it"}
        reference = api.post(f"/inbox/{entry['id']}/tasks", task).json()["reference"]
        work()
        return reference

    return make
