"""What brains written for later versions of the format use."""

from inbox.models import Entry
from tests.support.declarations import tool
from tests.support.runs import steps
from tests.support.scripted_model import call, say


def test_a_declared_parameter_that_a_system_tool_lacks_is_not_offered(agent, run, model):
    names = ["title", "body", "routing_type"]
    declared = tool("file", *names, "entity_name", system={"tool": "create_inbox_entry"})
    agent(declared, tools=["file"])
    model.script(call("file", title="t", body="b", routing_type="R"), say("Filed."))

    (note,) = run().notes

    assert list(model.requests[0].tools["file"]["parameters"]["properties"]) == names
    assert ("entity_name" in note, Entry.objects.count()) == (True, 1)


def test_json_is_nested_a_path_is_filled_and_a_blank_number_is_left_out(agent, run, model, service):
    parameters = [
        {"name": "lines", "type": "json"},
        {"name": "number", "path": "id"},
        {"name": "page", "type": "int"},
    ]
    agent(tool("bill", *parameters, api={"path": service.url + "/bills/{id}"}), tools=["bill"])
    model.script(call("bill", lines='[{"sum": 2}]', number="7", page=""), say("Billed."))
    run()

    (sent,) = service.requests
    assert (sent.path, sent.json) == ("/bills/7", {"lines": [{"sum": 2}]})


def test_a_tool_that_is_kept_for_some_roles_is_not_opened_to_all(agent, run, model, service):
    agent(tool("pay", api={"path": service.url}, roles="Finance"), tools=["pay"])
    model.script(call("pay"), say("I could not."))

    assert "only some roles" in steps(run(), "tool")[0].content
    assert service.requests == []
