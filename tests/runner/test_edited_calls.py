"""An edit of a call to a brain's own tool is converted, then shown, and then sent as it stands."""

import json
import re

import pytest

from approvals.models import ApprovalRequest
from tests.console.cards.conftest import Cards
from tests.support.declarations import connector, tool
from tests.support.runs import steps
from tests.support.scripted_model import call, say

PARAMETERS = [
    {"name": "room"},
    {"name": "guest", "required": True},
    {"name": "nights", "type": "int"},
    {"name": "price", "type": "decimal"},
    {"name": "paid", "type": "boolean"},
    {"name": "day", "type": "date"},
    {"name": "arrival", "type": "datetime"},
    {"name": "extras", "type": "json"},
]
SHOWN = {
    "room": "12",
    "guest": "Ann",
    "nights": 2,
    "price": 80.5,
    "paid": False,
    "day": "2027-01-05",
    "arrival": "2027-01-05T15:00:00Z",
    "extras": {"cot": True},
}
ASKED = SHOWN | {"extras": '{"cot": true}'}
# Each argument, what is typed for it, and what that comes to.
CONVERTED = [
    ("guest", 7, "7"),
    ("nights", "3", 3),
    ("price", "£1,200.50", 1200.5),
    ("paid", "TRUE", True),
    ("day", "03/04/2027", "2027-04-03"),
    ("arrival", "2027-07-01 09:00", "2027-07-01T08:00:00Z"),
]


@pytest.fixture
def book(agent, run, model, service):
    def ask_to_book(**arguments):
        api = {"path": f"{service.url}/rooms/{{room}}"}
        declared = tool("book", *PARAMETERS, api=api, requires_approval=True)
        agent(declared, tools=["book"], variables={"TIMEZONE": "Europe/London"})
        model.script(call("book", **ASKED | arguments), say("Done."))
        return run()

    return ask_to_book


@pytest.fixture
def post(api_as, owner, work):
    def post_about_the_call(verb, **body):
        path = f"/api/v1/waitpoints/{waitpoint().id}/{verb}"
        response = api_as(owner).post(path, json.dumps(body), content_type="application/json")
        work()
        return response

    return post_about_the_call


def waitpoint():
    return ApprovalRequest.objects.get()


def sent(service):
    (request,) = service.requests
    return {"room": request.path.removeprefix("/rooms/")} | request.json


def assert_untouched(service):
    assert (waitpoint().status, waitpoint().revision, service.requests) == ("PENDING", 1, [])


@pytest.mark.parametrize(
    "edit",
    [
        {"room": "14"},
        {"guest": "Bob"},
        {"nights": 3},
        {"price": 25},
        {"paid": True},
        {"day": "2027-04-03"},
        {"arrival": "2027-07-01T08:00:00Z"},
        {"extras": [{"cot": 2}]},
        {"extras": '"5"'},
    ],
)
def test_an_edit_of_each_type_is_sent_as_it_was_approved(book, post, service, edit):
    book()
    assert post("approve", arguments=SHOWN | edit).status_code == 200
    assert sent(service) == waitpoint().arguments == SHOWN | edit


def test_json_that_holds_a_string_is_not_decoded_a_second_time(book, post, service):
    book(extras='"5"')
    post("approve")
    assert sent(service)["extras"] == waitpoint().arguments["extras"] == "5"


@pytest.mark.parametrize(("name", "typed", "converted"), CONVERTED)
def test_an_edit_that_converts_is_approved_only_once_its_result_can_be_read(
    book, post, service, name, typed, converted
):
    book()
    refusal = post("approve", arguments=SHOWN | {name: typed})
    assert refusal.status_code == 400
    assert f"arguments.{name}: This would be sent as" in refusal.json()["error"]
    assert_untouched(service)

    post("edit", arguments=SHOWN | {name: typed})
    assert (waitpoint().arguments, service.requests) == (SHOWN | {name: converted}, [])
    post("approve", revision=2)
    assert sent(service) == SHOWN | {name: converted}


@pytest.mark.parametrize("verb", ["approve", "edit"])
def test_a_bad_value_is_refused_at_its_field_and_uses_up_nothing(book, post, service, verb):
    book()
    for name, value in [
        *(("room", blank) for blank in ("", " ", "..", None, "\ud800")),
        ("guest", None),
        ("nights", 1.5),
        ("price", "10,90"),
        ("paid", "perhaps"),
        ("day", "next Friday"),
        ("arrival", "2027-03-28 01:30"),
        ("discount", 5),
    ]:
        refusal = post(verb, arguments=SHOWN | {name: value})
        assert refusal.status_code == 400
        assert refusal.json()["error"].startswith(f"arguments.{name}: ")
    assert_untouched(service)
    post("approve")
    assert sent(service) == SHOWN


def test_an_optional_argument_that_is_cleared_is_left_out(book, post, service):
    book()
    post("approve", arguments=SHOWN | {"day": "", "extras": None})
    assert sent(service) == waitpoint().arguments
    assert SHOWN.keys() - sent(service).keys() == {"day", "extras"}


@pytest.mark.parametrize("fault", [{"guest": None}, {"room": None}, {"room": ""}, {"day": "soon"}])
def test_a_call_that_could_not_be_sent_is_offered_to_nobody(book, service, fault):
    (result,) = steps(book(**fault), "tool")
    assert (result.is_error, result.content.partition(":")[0]) == (True, *fault)
    assert (ApprovalRequest.objects.count(), service.requests) == (0, [])


def test_nor_is_one_that_lacks_its_credential_or_that_a_system_tool_would_refuse(
    agent, run, model, service
):
    files = (
        connector("shop", url=service.url, auth_type="caller-jwt")
        | tool("buy", api={"connector": "shop"}, requires_approval=True)
        | tool("tell", system={"tool": "send_message"}, requires_approval=True)
    )
    agent(files, tools=["buy", "tell"])
    model.script(call("buy") + call("tell", body="Hello."), say("I can't."))
    buying, telling = steps(run(), "tool")
    assert "Pass caller_jwt" in buying.content
    assert "title is required" in telling.content
    assert not ApprovalRequest.objects.exists()


def test_a_card_approves_a_converted_value_only_with_its_preview(book, owner, work, service):
    book(extras='"none"')
    cards, item = Cards(owner), waitpoint().item_id
    names = cards.fields(item)
    typed = {names["arrival"]: "2027-07-01 09:00", names["extras"]: '{"cot": 1}', "revision": 1}
    assert "read as Europe/London time" in cards.read(item)

    preview = cards.press(item, "preview", **typed).json()["html"]
    assert "2027-07-01T08:00:00Z" in preview
    previewed = {"previewed": re.search(r'name="previewed".*?value="(\w+)"', preview)[1]}
    for unseen in (typed, typed | previewed | {names["arrival"]: "2027-07-01 10:00"}):
        refusal = cards.press(item, "approve", **unseen).json()
        assert (refusal["field"], "would be sent as" in refusal["error"]) == (
            names["arrival"],
            True,
        )
    assert_untouched(service)

    cards.press(item, "approve", **typed | previewed)
    work()
    assert sent(service) == SHOWN | {"arrival": "2027-07-01T08:00:00Z", "extras": {"cot": 1}}
