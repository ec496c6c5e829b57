import pytest

from tests.support.declarations import with_manifests
from tests.support.runs import OPENAI, start
from tests.support.tenants import workflow


@pytest.fixture
def agent(deploy, model):
    """Deploys the workflow WF on the scripted model, beside any other files."""

    def deploy_agent(files=None, *, body="Help.", variables=None, manifest=None, **frontmatter):
        files = workflow("WF", body, **{"model": OPENAI} | frontmatter) | (files or {})
        deploy(with_manifests(files, **manifest or {}), model.variables | (variables or {}))

    return deploy_agent


@pytest.fixture
def run(api, work):
    """Starts a run, lets the worker do all it can, and gives the run as it then stands."""

    def run_workflow(code="WF", **body):
        started = start(api, code, **body)
        work()
        started.refresh_from_db()
        return started

    return run_workflow
