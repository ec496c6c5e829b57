import json

import pytest

AWKWARD = {
    "hidden": "a\u200bb\u202ec" + " " * 500 + "TAIL",
    "terminal": "\x1b[2Kgone\x00",
    "lines": "\none\r\ntwo\n",
    "big": 12345678901234567890123,
    "whole": 1.0,
    "digits": "10",
    "<b>": {"deep": [None, True, "\ud800"]},
}
SCHEMA = {
    "type": "object",
    "properties": {
        "amount": {"type": "integer", "maximum": 100},
        "currency": {"enum": ["GBP", "EUR"]},
        "notify": {"type": "boolean"},
        "memo": {"type": "string"},
    },
    "required": ["amount"],
}


@pytest.fixture
def editable(api, item_of):
    """Makes an editable request, and gives its id and its item's."""

    def make(arguments, **fields):
        body = {"key": "k", "title": "Refund", "editable": True, "arguments": arguments} | fields
        made = api.post("/waitpoints", json.dumps(body), content_type="application/json").json()
        return made["id"], item_of(made["id"])

    return make


def test_what_cannot_be_seen_is_spelt_out_and_nothing_is_cut(manager, editable):
    _, item = editable(AWKWARD | {"long": "x" * 200_000 + "END"})
    card = manager.read(item)
    assert r"a<mark>\u200b</mark>b<mark>\u202e</mark>c<mark>500 spaces</mark>TAIL" in card
    assert r"<mark>\x1b</mark>[2Kgone<mark>\x00</mark>" in card
    assert "x" * 200_000 + "END</span>" in card
    assert not {"\u200b", "\u202e", "\x1b", "\x00"} & set(card)
    assert "&lt;b&gt;" in card


def test_markdown_cannot_hide_a_character_as_an_entity(manager, ask, item_of):
    assert r"pay\u202eme" in manager.read(item_of(ask(body="pay&#x202E;me")))


def test_fields_that_were_not_changed_reach_the_agent_value_for_value(manager, editable, heard):
    waitpoint, item = editable(AWKWARD | {"plain": "one\ntwo", "amount": 1})
    fields = manager.page(f"cards/{item}/").context["card"].editor.fields
    as_a_browser_sends = {field.name: field.text.replace("\n", "\r\n") for field in fields}
    edit = {manager.fields(item)["amount"]: "2"}

    manager.press(item, "approve", revision=1, **as_a_browser_sends | edit)

    expected = AWKWARD | {"plain": "one\ntwo", "amount": 2}
    assert json.dumps(heard(waitpoint)["arguments"]) == json.dumps(expected)
    assert "A person changed what the agent asked for" in manager.read(item)


@pytest.mark.parametrize(
    ("key", "typed", "complaint"),
    [
        ("amount", "ten", "whole number"),
        ("amount", "1.5", "integer"),
        ("amount", "101", "maximum"),
        ("currency", '"USD"', "GBP"),
        ("notify", "{", "can't be read"),
    ],
)
def test_a_bad_edit_names_its_field_and_decides_nothing(
    key, typed, complaint, manager, editable, heard
):
    waitpoint, item = editable({"amount": 10}, schema=SCHEMA)
    field = manager.fields(item)[key]

    refusal = manager.press(item, "approve", revision=1, **{field: typed}).json()

    assert (refusal["field"], complaint in refusal["error"]) == (field, True)
    assert heard(waitpoint)["status"] == "PENDING"


def test_an_edit_is_previewed_then_keeps_its_types(manager, editable, heard):
    waitpoint, item = editable({"amount": 10, "currency": "GBP"}, schema=SCHEMA)
    names = manager.fields(item)
    typed = {"amount": "7", "currency": "", "notify": "true", "memo": "42"}
    edit = {names[key]: text for key, text in typed.items()}

    assert "<ins>  &quot;amount&quot;: 7," in manager.press(item, "preview", **edit).json()["html"]
    assert heard(waitpoint)["revision"] == 1
    manager.press(item, "approve", revision=1, **edit)

    assert heard(waitpoint)["arguments"] == {"amount": 7, "notify": True, "memo": "42"}


def test_arguments_that_are_not_an_object_are_edited_as_json(manager, editable, heard):
    waitpoint, item = editable([1, 2])
    field = manager.fields(item)["arguments"]
    assert manager.press(item, "approve", revision=1, **{field: ""}).status_code == 400
    manager.press(item, "approve", revision=1, **{field: "[3]"})
    assert heard(waitpoint)["arguments"] == [3]


def test_a_value_of_the_wrong_type_can_be_put_right(manager, editable, heard):
    waitpoint, item = editable({"amount": "40", "memo": 5}, schema=SCHEMA)
    names = manager.fields(item)
    manager.press(item, "approve", revision=1, **{names["amount"]: "40", names["memo"]: '"five"'})
    assert heard(waitpoint)["arguments"] == {"amount": 40, "memo": "five"}
