"""Names of tools and parameters that model providers refuse."""

import pytest

from brains.problems import InvalidBrain
from engine.releases.publishing import checked
from tests.support.brain_files import SMALL, TOOL, edited
from tests.support.declarations import tool
from tests.support.runs import ANTHROPIC
from tests.support.scripted_model import call, say
from workflows.models import Release


@pytest.mark.parametrize("name", ["$filter", "page[size]", "größe", "a" * 65])
def test_a_deploy_refuses_such_a_parameter_but_a_stored_release_may_be_read_and_edited(
    deploy, name
):
    files = edited(TOOL, "name: amount", f"name: {name}")

    with pytest.raises(InvalidBrain) as refusal:
        deploy(files)

    (problem,) = refusal.value.problems
    assert (problem.path, problem.line, Release.objects.count()) == (TOOL, 8, 0)
    assert f"add 'param: {name}'" in problem.remedy
    assert checked(files).definition.tools["refund"].parameters[0].name == name


def test_a_deploy_refuses_a_tool_name_longer_than_64_characters(deploy):
    def named(name):
        return {path: text.replace("name: refund", f"name: {name}") for path, text in SMALL.items()}

    with pytest.raises(InvalidBrain, match=f"{TOOL}:1: .* 65 characters. Shorten it to 64."):
        deploy(named("a" * 65))
    assert deploy(named("a" * 64)).release == 1


def test_the_remedy_sends_the_name_to_the_api_and_not_to_the_model(agent, run, model, service):
    parameters = [{"name": "size", "param": "page[size]"}, {"name": "$top", "value": "5"}]
    orders = tool("orders", *parameters, api={"method": "GET", "path": service.url})
    agent(orders, model=ANTHROPIC, tools=["orders"])
    model.script(call("orders", size="2"), say("Done."))

    assert run().response == "Done."
    assert service.requests[0].query == {"page[size]": "2", "$top": "5"}


def test_a_tool_that_only_feeds_the_prompt_may_have_any_parameter(agent, run, service):
    feeding = {"variable": "orders", "tool": "orders", "parameters": {"$filter": "late"}}
    agent(tool("orders", "$filter", api={"path": service.url}), model="none", input_tools=[feeding])

    assert (run().error, service.requests[0].json) == ("", {"$filter": "late"})
