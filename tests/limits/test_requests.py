"""What a request may hold, and how often one may come."""

import http.client
import json
from contextlib import closing
from types import SimpleNamespace

import httpx2
import pytest
from google.rpc.status_pb2 import Status
from hypothesis import given, settings
from hypothesis import strategies as st
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from api.otlp.wire import has_more_fields
from core import limits
from core.json_limits import has_more_values
from tests.support.otlp import JSON, PROTOBUF, Trace, post, send_spans

LARGE = 'a, [b] {c} "d" \\' * 50_000
JSON_PATHS = ["/inbox", "/waitpoints", "/tools/list_users", "/mcp"]


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=-100)
    monkeypatch.setattr("api.rate.time", SimpleNamespace(monotonic=lambda: now.seconds))
    return now


def upload(server, path, size, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    with closing(connection):
        connection.request("POST", path, bytes(size), headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()


def test_each_key_and_token_has_its_own_rate_which_starts_again_each_second(
    api, approving_api, api_as, owner, settings, clock
):
    settings.RATE_LIMIT = 2
    person = api_as(owner)

    for client, path in ((api, "/brain"), (approving_api, "/brain"), (person, "/api/v1/me")):
        answers = [client.get(path) for _ in range(3)]
        assert [each.status_code for each in answers] == [200, 200, 429]
    assert answers[-1]["Retry-After"] == "1"
    assert "2 requests a second" in answers[-1].json()["error"]

    clock.seconds += 1
    assert api.get("/brain").status_code == 200


def test_an_exporter_past_the_rate_is_asked_to_retry_in_its_own_encoding(api, settings, clock):
    settings.RATE_LIMIT = 0

    response = post(api, "/v1/traces", b"\n\x00", PROTOBUF)

    assert (response.status_code, response["Retry-After"]) == (429, "1")
    assert response["Content-Type"] == PROTOBUF
    assert "requests a second" in Status.FromString(response.content).message


@pytest.mark.parametrize("path", JSON_PATHS)
def test_json_with_too_many_values_or_levels_is_refused(api, path):
    crowded = json.dumps({"body": [0] * (limits.BODY_VALUES + 1)})
    deep = '{"body":' + "[" * 1000 + "]" * 1000 + "}"
    keyed = {"content_type": JSON, "headers": {"Idempotency-Key": "k"}}

    too_many, too_deep = (api.generic("POST", path, body, **keyed) for body in (crowded, deep))

    assert (too_many.status_code, too_deep.status_code) == (413, 400)
    assert "100,000 values" in too_many.json()["error"]
    assert "nested too deeply" in too_deep.json()["error"]


def test_punctuation_inside_text_counts_as_no_value(api):
    assert api.post("/inbox", {"title": "Log", "body": LARGE}).json()["body"] == LARGE


@pytest.mark.parametrize("path", ["/waitpoints", "/v1/traces"])
def test_json_is_read_only_as_utf_8_which_is_how_it_was_measured(api, path):
    body = '{"key": "k", "title": "May I?"}'.encode("utf-16")

    assert api.generic("POST", path, body, JSON).status_code == 400


_TEXT = st.text('",[{\\a', max_size=6)
_VALUES = st.recursive(
    _TEXT | st.none(),
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(_TEXT, inner, min_size=1),
    max_leaves=12,
)


def values_inside(value):
    members = value.values() if isinstance(value, dict) else value
    return sum(1 + values_inside(each) for each in members) if isinstance(value, dict | list) else 0


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(_VALUES)
def test_values_are_counted_exactly(value):
    text, count = json.dumps(value).encode(), values_inside(value)

    assert has_more_values(text, than=count - 1)
    assert not has_more_values(text, than=count)


def limit_exports(monkeypatch, values):
    monkeypatch.setattr("api.otlp.encodings.ORDINARY_EXPORT_VALUES", values // 2)
    monkeypatch.setattr("api.otlp.encodings.EXPORT_VALUES", values)


@pytest.mark.parametrize("encoding", [JSON, PROTOBUF])
def test_an_export_is_measured_before_it_is_parsed(api, monkeypatch, encoding):
    limit_exports(monkeypatch, 200)
    trace = Trace()
    wordy = trace.chat(2, '"a", ' * 2_000, "Yes")

    assert send_spans(api, trace.agent(), wordy, encoding=encoding).status_code == 200
    with pytest.raises(AssertionError, match="at most 200 values"):
        send_spans(api, trace.agent(events=[{}] * 200), encoding=encoding)


@pytest.mark.parametrize("body", [b"\n\x7f" + b"\n\x00" * 9, b"\n\x00" * 9 + b"\xff" * 11, b"\x0b"])
def test_broken_protobuf_is_refused_while_it_is_measured(api, monkeypatch, body):
    limit_exports(monkeypatch, 20)

    assert post(api, "/v1/traces", b"\x7a\x40" + b"\n" * 64 + body, PROTOBUF).status_code == 400


def test_fields_are_counted_at_every_depth():
    export = ExportTraceServiceRequest()
    span = export.resource_spans.add().scope_spans.add().spans.add(name="\n" * 300, kind=2)
    span.attributes.add().value.array_value.values.add().double_value = 1.5
    body = export.SerializeToString()

    assert has_more_fields(body, export.DESCRIPTOR, than=9)
    assert not has_more_fields(body, export.DESCRIPTOR, than=10)


def test_a_body_past_the_limit_is_refused_in_the_callers_encoding(server):
    size, key = limits.BODY_BYTES + 1, f"Bearer {server.tenant().key}"

    status, _, body = upload(server, "/inbox", size, Authorization=key)
    assert (status, json.loads(body)) == (413, {"error": "A request may hold at most 32 MiB."})

    status, headers, body = upload(
        server, "/v1/traces", size, Authorization=key, Content_Type=PROTOBUF
    )
    assert (status, headers["Content-Type"]) == (413, PROTOBUF)
    assert "32 MiB" in Status.FromString(body).message


@pytest.mark.parametrize("path", ["/inbox", "/v1/traces", "/console/account/login/", "/nowhere"])
def test_a_strangers_large_body_is_never_kept(server, path):
    for shown in ({}, {"Authorization": "Bearer sbk_no"}, {"Cookie": f"sessionid={'a' * 32}"}):
        status, headers, _ = upload(server, path, limits.STRANGER_BODY_BYTES + 1, **shown)

        assert (status, headers["WWW-Authenticate"]) == (401, "Bearer")


def test_a_key_a_token_and_a_session_may_each_send_a_large_body(server):
    tenant, entry = server.tenant(), {"title": "Log", "body": "word " * 300_000}

    with tenant.http() as agent, tenant.http(tenant.tokens["owner"]) as person:
        chunked = agent.post(
            "/inbox", content=iter([json.dumps(entry).encode()]), headers={"Content-Type": JSON}
        )
        assert chunked.json()["body"] == entry["body"]
        assert person.post("/api/v1/brains/support/deploy", json=entry).status_code == 400

    with httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as browser:

        def submit(path, **typed):
            browser.get(path)
            token = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            return browser.post(path, data=typed | token).status_code

        login = {"login": tenant.emails["owner"], "password": tenant.password}
        assert submit("/console/account/login/", **login) == 302
        assert submit("/console/entries/new/", **entry) == 302
