import json

import pytest

from inbox.models import Entry
from tests.support.declarations import connector, tool
from tests.support.runs import steps
from tests.support.scripted_model import call, say
from workflows.models import Step

SECRET = "s3cr/et +value"
BEARER = {"name": "auth", "header": "Authorization", "secret": "SHOP", "value": "Bearer {secret}"}


@pytest.fixture
def use(agent, run, model, service):
    """Declares the tool `shop`, has the model call it once, and gives the result's step."""

    def use_tool(*parameters, arguments=None, files=None, manifest=None, body=None, **keys):
        keys["api"] = {"path": f"{service.url}/orders"} | keys.get("api", {})
        variables = {"SHOP": SECRET, "SHOP_URL": f"{service.url}/v2/", "TIMEZONE": "Asia/Tokyo"}
        files = tool("shop", *parameters, **keys) | (files or {})
        agent(files, tools=["shop"], variables=variables, manifest=manifest)
        model.script(call("shop", **arguments or {}), say("Done."))
        done = run(**body or {})
        assert done.status == "Completed", done.error
        return steps(done, "tool")[0]

    return use_tool


def test_a_post_carries_supplied_fixed_and_bound_values(use, service, model):
    result = use(
        BEARER,
        {"name": "order", "param": "orderId"},
        {"name": "channel", "value": "agent"},
        {"name": "user", "input": "USERID"},
        arguments={"order": 7, "channel": "forged", "auth": "forged", "extra": 1},
        body={"variables": {"userId": "u1"}},
    )
    (request,) = service.requests
    assert request.json == {"orderId": "7", "channel": "agent", "user": "u1"}
    assert request.headers["Authorization"] == f"Bearer {SECRET}"
    assert request.headers["Idempotency-Key"]
    assert list(model.requests[0].tools["shop"]["parameters"]["properties"]) == ["order"]
    assert (result.content, result.is_error) == ('{"ok": true}', False)


def test_a_get_keeps_values_as_text_in_the_path_and_query(use, service):
    api = {"method": "GET", "path": f"{service.url}/orders/{{id}}?v=1"}
    use("id", "q", api=api, arguments={"id": "../a?b", "q": "x&admin=1"})
    (request,) = service.requests
    assert (request.path, request.query) == ("/orders/..%2Fa%3Fb", {"v": "1", "q": "x&admin=1"})


def test_values_are_converted_to_their_declared_types(use, service):
    cases = [
        ("int", "$1,234.00", 1234),
        ("decimal", "£3.14", 3.14),
        ("boolean", "False", False),
        ("date", "13/02/2026", "2026-02-13"),
        ("date", "12.31.2026", "2026-12-31"),
        ("date", "2026-03-01T10:00:00Z", "2026-03-01"),
        ("json", '{"a": [1]}', {"a": [1]}),
        ("datetime", "2026-03-01 09:00", "2026-03-01T00:00:00Z"),
    ]
    parameters = [{"name": f"p{n}", "type": case[0]} for n, case in enumerate(cases)]
    use(*parameters, arguments={f"p{n}": case[1] for n, case in enumerate(cases)})
    assert list(service.requests[0].json.values()) == [case[2] for case in cases]


def test_a_fixed_date_is_read_day_first_and_in_the_brains_zone(use, service):
    dates = {"from": "01/02/2026", "to": "2026-03-01T20:00:00Z"}
    use(*({"name": name, "type": "date", "value": text} for name, text in dates.items()))
    assert service.requests[0].json == {"from": "2026-02-01", "to": "2026-03-02"}


@pytest.mark.parametrize(
    ("kind", "value", "reason"),
    [
        ("decimal", "10,90", "with '.' before any fraction"),
        ("decimal", "€1.234,50", "with '.' before any fraction"),
        ("int", "$10.90", "would lose its fraction"),
        ("date", "01/02/2026", "could be 2026-02-01 or 2026-01-02"),
        ("json", '{"pay": 1, "pay": 9}', "appears twice"),
        ("json", "[0.12345678901234567890123]", "would be rounded"),
        ("json", "null", "is required"),
        ("string", None, "is required"),
    ],
)
def test_the_model_reads_why_its_value_was_not_sent(use, service, kind, value, reason):
    result = use({"name": "n", "type": kind, "required": True}, arguments={"n": value})
    assert reason in result.content
    assert (result.is_error, service.requests) == (True, [])


@pytest.mark.parametrize(
    ("parameter", "reason"),
    [
        ({"name": "n", "type": "int"}, "Could not convert parameter 'n' to type int"),
        ({"name": "n", "secret": "PATH"}, "The variable PATH is not set"),
        ({"name": "n", "input": "user"}, "needs the run variable 'user'"),
        ({"name": "n", "entity": "id"}, "does not support entities"),
    ],
)
def test_a_value_that_cannot_be_had_is_an_error_and_nothing_is_sent(
    use, service, parameter, reason
):
    result = use(parameter, arguments={"n": "ten"})
    assert reason in result.content
    assert (result.is_error, service.requests) == (True, [])


def test_templates_shape_what_the_model_reads(use, service):
    templates = {
        "response_markdown": "Is {{result.state}}.",
        "error_markdown": "No: {{result.error}}",
    }
    service.respond = lambda request: (200, {"state": "paid"})
    assert use(**templates).content == "Is paid."
    service.respond = lambda request: (404, "gone")
    assert use(**templates).content == "No: gone"
    assert use().content == "The service answered with status 404. gone"


def test_a_huge_result_is_cut_and_says_so(use, service):
    service.respond = lambda request: (200, "x" * 300_000)
    assert use().content.endswith("x\n[Cut off: the whole has 300,000 characters.]")


def test_a_secret_that_the_service_echoes_goes_no_further(use, service, model):
    service.respond = lambda request: (400, {"got": request.query, "url": "s3cr%2Fet+%2Bvalue"})
    result = use({"name": "key", "secret": "SHOP"}, api={"method": "GET"})
    assert service.requests[0].query == {"key": SECRET}
    assert result.content.count("[secret]") == 2
    assert "s3cr" not in f"{list(Step.objects.values())} {json.dumps(model.requests[1].body)}"


def test_a_connector_gives_the_address_and_the_key(use, service):
    key = [{"name": "api-key", "secret": "SHOP"}]
    shop = connector(
        "shop", url_env="SHOP_URL", auth_type="api-key", api_key_header="X-Key", parameters=key
    )
    use(files=shop, api={"connector": "shop", "path": "/orders"})
    assert (service.requests[0].path, service.requests[0].headers["X-Key"]) == (
        "/v2/orders",
        SECRET,
    )


def test_the_callers_token_is_forwarded_and_never_shown(use, service):
    shop = connector("shop", url=service.url, auth_type="caller-jwt")
    declared = {"files": shop, "api": {"connector": "shop", "path": "/me"}}
    service.respond = lambda request: (200, request.headers["Authorization"])
    assert use(**declared, body={"caller_jwt": "aaa.bbb.ccc"}).content == "Bearer [secret]"
    assert service.requests[0].headers["Authorization"] == "Bearer aaa.bbb.ccc"
    assert "Pass caller_jwt" in use(**declared).content


def test_a_host_outside_the_allow_list_is_refused_and_reported(use, service):
    result = use(
        {"name": "key", "secret": "SHOP"},
        api={"method": "GET"},
        manifest={"allowed_callback_domains": "shop.example"},
    )
    assert "allowed-callback-domains" in result.content
    assert service.requests == []
    entry = Entry.objects.get()
    assert (entry.routing_type, entry.status) == ("SYSTEM_CHANGE", "PROCESSED")
    assert f"{service.url}/orders'" in entry.body


def test_a_post_that_gets_no_answer_is_not_repeated_and_the_model_is_warned(use, service):
    service.respond = lambda request: None
    assert "may have taken effect" in use().content
    assert len(service.requests) == 1


def test_a_connectors_defaults_are_sent_unless_the_tool_has_its_own_value(use, service):
    defaults = [
        {"name": "shop", "header": "X-Shop", "secret": "SHOP", "value": "id={secret}"},
        {"name": "format", "header": "accept", "secret": "NOT_SET"},
        {"name": "locale", "value": "en-GB"},
        {"name": "size", "type": "int", "value": 20},
        {"name": "brief", "value": True},
    ]
    service.respond = lambda request: (200, request.headers["X-Shop"])

    result = use(
        {"name": "kind", "header": "Accept", "value": "text/csv"},
        {"name": "language", "param": "locale"},
        {"name": "size", "type": "int"},
        arguments={"language": "cy"},
        api={"connector": "till", "path": "/orders"},
        files=connector("till", url=service.url, auth_type="none", request_defaults=defaults),
    )

    (request,) = service.requests
    assert request.json == {"locale": "cy", "size": 20, "brief": "true"}
    assert (request.headers["X-Shop"], request.headers["Accept"]) == (f"id={SECRET}", "text/csv")
    assert result.content == "id=[secret]"


def test_a_default_whose_secret_is_not_set_stops_the_call(use, service):
    defaults = [{"name": "shop", "header": "X-Shop", "secret": "NOT_SET"}]
    till = connector("till", url=service.url, auth_type="none", request_defaults=defaults)

    result = use(api={"connector": "till", "path": "/orders"}, files=till)

    assert "The variable NOT_SET is not set" in result.content
    assert service.requests == []
