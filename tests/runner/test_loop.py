from datetime import timedelta

import pytest
from django.db.models import F

from inbox.models import Entry
from tests.support.declarations import skill, tool
from tests.support.runs import OPENAI, start, steps
from tests.support.scripted_model import Call, Reply, call, say, turns
from tests.support.tenants import workflow
from tests.support.work import sweep
from workflows.models import Execution, Run

FINDING = {"title": "Slow", "body": "It was slow.", "routing_type": "SYSTEM_CHANGE"}


def file_entry(**parameters):
    return {"variable": "filed", "tool": "create_inbox_entry", "parameters": FINDING | parameters}


def test_model_none_runs_its_input_tools_and_replies_with_its_body(agent, run, model):
    agent(body="Filed {{input.x}}.", model="none", input_tools=[file_entry(title="{{input.x}}")])
    done = run(variables={"x": "{{now.utcDate}}"})
    assert (done.status, done.response) == ("Completed", "Filed {{now.utcDate}}.")
    assert Entry.objects.get().title == "{{now.utcDate}}"
    assert model.requests == []


def test_model_none_stops_at_the_first_input_tool_that_fails(agent, run):
    agent(model="none", input_tools=[file_entry(title=""), file_entry()])
    assert "The input tool create_inbox_entry failed" in run().error
    assert not Entry.objects.exists()


def test_the_prompt_has_its_parts_in_order_and_survives_a_failed_input_tool(agent, run, model):
    agent(
        workflow("VOICE", "Be brief.", type="SYSTEM") | skill("B1", "Greet.") | skill("B2", "Hid."),
        body="Help {{input.who}}.",
        system_prompt_code="VOICE",
        injected_skills=["B1"],
        available_skills=["B2"],
        input_tools=[{"variable": "team", "tool": "list_users"}, file_entry(title="")],
    )
    model.script(say("Hello."))
    assert run(inputMessage="Hi there", variables={"who": "Ada"}).status == "Completed"
    prompt = model.requests[0].text
    parts = [
        *("Be brief.", "Help Ada.", "Greet.", "About B2.", '<pre_called_tool name="team">'),
        *('<pre_called_tool name="filed" status="error">Tool call failed: ', "Hi there"),
    ]
    assert sorted(parts, key=prompt.index) == parts
    assert "Hid." not in prompt


def test_a_run_that_uses_all_its_turns_fails(agent, run, model):
    agent(tools=["list_users"], max_turns=2)
    model.script(lambda request: call("list_users"))
    assert "max-turns" in run().error
    assert len(model.requests) == 2


def test_a_tool_that_the_workflow_does_not_grant_is_refused(agent, run, model):
    agent(tools=["list_users"])
    model.script(call("create_inbox_entry", **FINDING), say("Sorry."))
    assert run().status == "Completed"
    assert "does not grant the tool 'create_inbox_entry'" in model.requests[1].tool_results[0]
    assert not Entry.objects.exists()


def test_a_reused_call_id_is_still_a_new_call(agent, run, model):
    agent(tools=["create_inbox_entry"])
    same = Call("create_inbox_entry", FINDING, id="call_0")
    model.script(Reply(calls=(same, same)), Reply(calls=(same,)), say("Done."))
    assert len({step.tool_call_id for step in steps(run(), "tool")}) == 3
    assert Entry.objects.count() == 3


def test_arguments_that_cannot_be_kept_exactly_are_refused(agent, run, model):
    agent(tools=["create_inbox_entry"])
    bad = ['{"title": ', "[1]", '{"title": NaN}', FINDING | {"title": "a\0b"}]
    calls = tuple(Call("create_inbox_entry", arguments) for arguments in bad)
    model.script(Reply(calls=calls), say("Odd\0text."))
    done = run()
    assert [step.is_error for step in steps(done, "tool")] == [True] * 4
    assert done.response == "Odd\ufffdtext."
    assert not Entry.objects.exists()


def test_a_declaration_renames_a_system_tool_and_fixes_its_values(agent, run, model):
    declared = tool(
        "report",
        {"name": "headline", "param": "title", "description": "One line.", "required": True},
        {"name": "routing_type", "value": "TOOL_UPDATE"},
        system={"tool": "create_inbox_entry"},
    )
    agent(declared, tools=["report"])
    model.script(
        call("report", headline="No", body="b", status="PROCESSED"),
        call("report", headline="Yes", body="b", routing_type="SKILL_UPDATE"),
        say("Done."),
    )
    run()
    offered = model.requests[0].tools["report"]
    assert offered["description"] == "Does report."
    assert list(offered["parameters"]["properties"]) == ["headline", "body"]
    assert "no parameter named status" in model.requests[1].tool_results[0]
    assert list(Entry.objects.values_list("title", "routing_type")) == [("Yes", "TOOL_UPDATE")]


def test_loading_a_skill_promotes_the_available_tools_that_it_lists(agent, run, model):
    agent(
        skill("B1", "Look people up.", tools=["list_users", "create_inbox_entry"]),
        tools=["get_skill"],
        available_tools=["list_users", "list_inbox_entries"],
    )
    model.script(turns(call("get_skill", code="B1"), say("Done.")))
    run()
    run()
    offered = [list(request.tools) for request in model.requests]
    assert offered == [["get_skill"], ["get_skill", "list_users"]] * 2


def test_a_tool_that_needs_an_unsupported_feature_says_so(agent, run, model):
    agent(tool("search", mcp={"tool": "search", "server": "docs"}), tools=["search"])
    model.script(call("search"), say("Sorry."))
    (result,) = steps(run(), "tool")
    assert result.is_error
    assert "does not support outbound MCP" in result.content


def ask(code):
    return tool("ask", "question", {"name": "key", "secret": "KEY"}, workflow={"code": code})


def test_a_workflow_tool_returns_the_reply_of_a_child_run(agent, run, model):
    child = workflow("CHILD", "{{input.who}} asked {{input.question}}{{input.key}}", type="TOOL")
    agent(child | ask("CHILD"), tools=["ask"], variables={"KEY": "hush"})
    model.script(call("ask", question="why?"), say("Done."))
    parent = run(variables={"who": "Ada"})
    assert parent.status == "Completed"
    assert model.requests[1].tool_results == ["Ada asked why?"]
    assert parent.children.get().input == "## question\nwhy?"


def test_a_child_that_fails_is_a_tool_error(agent, run, model):
    child = workflow("CHILD", type="TOOL", input_tools=[file_entry(title="")])
    agent(child | ask("CHILD"), tools=["ask"])
    model.script(call("ask"), say("Sorry."))
    assert run().status == "Completed"
    assert "The workflow CHILD failed" in model.requests[1].tool_results[0]


def test_a_workflow_that_calls_itself_is_stopped_at_its_depth(agent, run, model):
    agent(ask("WF"), tools=["ask"], max_recursion_depth=3)
    model.script(lambda request: request.tool_results[0] if request.turn else call("ask"))
    assert "max-recursion-depth" in run().response
    assert Run.objects.count() == 3


def an_hour_passes():
    hour = timedelta(hours=1)
    Execution.objects.update(admitted_at=F("admitted_at") - hour, ready_at=F("ready_at") - hour)


def statuses():
    return list(Run.objects.order_by("created_at").values_list("status", flat=True))


def test_runs_past_the_hourly_limit_wait_their_turn_in_order(agent, api, work, model):
    agent(max_runs_per_hour=2)
    model.script(lambda request: "Done.")
    last = [start(api) for _ in range(5)][-1]
    work()
    last.refresh_from_db()
    assert statuses() == ["Completed"] * 2 + ["Queued"] * 3
    assert "max-runs-per-hour" in last.notes[0]

    an_hour_passes()
    work()
    assert statuses() == ["Completed"] * 4 + ["Queued"]

    agent(max_runs_per_hour=3)
    sweep("bring turns forward")
    work()
    last.refresh_from_db()
    assert (last.status, last.notes) == ("Completed", [])


def test_the_hourly_limit_counts_only_runs_that_call_a_model(agent, api, run, model):
    agent(model="none", max_runs_per_hour=1)
    assert [run().status, run().status] == ["Completed", "Completed"]
    api.post("/runs", {"workflowCode": "WF", "status": "Completed"})
    agent(model=OPENAI, max_runs_per_hour=1)
    model.script(say("Done."))
    assert run().status == "Completed"


@pytest.mark.parametrize(
    "loading", [call("get_skill", code="B1"), call("find_available_tools", query="pay")]
)
def test_an_available_tool_is_refused_until_the_run_has_loaded_it(
    agent, run, model, service, loading
):
    agent(
        skill("B1", "Pay with care.", tools=["pay"]) | tool("pay", api={"path": service.url}),
        tools=["get_skill", "find_available_tools"],
        available_tools=["pay"],
    )
    model.script(call("pay"), loading, call("pay"), say("Paid."))

    early, _, late = steps(run(), "tool")

    assert (early.is_error, late.is_error, len(service.requests)) == (True, False, 1)
    assert "not loaded yet" in early.content


def test_an_available_system_tool_needs_no_loading(agent, run, model):
    agent(available_tools=["list_users"])
    model.script(call("list_users"), say("Done."))

    (listed,) = steps(run(), "tool")

    assert (listed.is_error, "owner@acme.example" in listed.content) == (False, True)
