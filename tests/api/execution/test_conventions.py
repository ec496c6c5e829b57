import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.actor import Actor
from accounts.models import BrainKey
from accounts.operations.tokens import revoke_key
from inbox.models import Entry

ENTRY = {"title": "Slow reply", "body": "It took a day."}


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer unknown", "Basic abc", "Bearer \xe9"])
def test_a_call_without_a_working_key_is_401(db, client, header):
    response = client.get("/brain", HTTP_AUTHORIZATION=header)
    assert (response.status_code, list(response.json())) == (401, ["error"])


def test_a_revoked_key_stops_at_once(api, brain):
    assert api.get("/brain").json()["instanceName"] == "support"
    revoke_key(actor=Actor.system(brain), key=BrainKey.objects.get())
    assert api.get("/brain").status_code == 401


def test_a_personal_token_is_told_that_it_needs_a_key(api_as, owner):
    assert "brain key" in api_as(owner).get("/brain").json()["error"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"body": "x"}, "title"),
        (ENTRY | {"title": "  "}, "title"),
        (ENTRY | {"title": 7}, "title"),
        (ENTRY | {"title": "a\x00b"}, "title"),
        (ENTRY | {"title": "t" * 1001}, "title"),
        (ENTRY | {"routingType": "r" * 201}, "routingType"),
        (ENTRY | {"routing_type": "EVAL"}, "routing_type"),
        (ENTRY | {"status": "COMPLETED"}, "status"),
        ([ENTRY], "object"),
    ],
)
def test_a_bad_body_is_400_naming_the_field_and_stores_nothing(api, body, named):
    response = api.post("/inbox", body)
    assert response.status_code == 400
    assert named in response.json()["error"]
    assert not Entry.objects.exists()


@pytest.mark.parametrize("text", ["{", '{"title": "\\ud800", "body": "b"}', "[" * 5000, "\xff"])
def test_a_body_that_is_not_json_is_400(api, text):
    response = api.post("/inbox", text.encode("latin-1"), content_type="application/json")
    assert (response.status_code, "JSON" in response.json()["error"]) == (400, True)


@pytest.mark.parametrize(
    "query",
    [
        "/inbox?status=DISMISSED",
        "/inbox?created_since=yesterday",
        "/inbox?routing_type=%00",
        "/inbox?limit=501",
        "/inbox?limit=0",
        "/inbox?cursor=9999999999999999999999_1",
        "/inbox/tasks?status=x",
        "/runs?band=blue",
        "/runs?workflow=%00",
        "/runs?day=9999-12-31",
        "/runs?created_since=0001-01-01T00:00:00%2B14:00",
        "/workflows/WF/grading?days=-1",
    ],
)
def test_a_bad_query_is_400_naming_the_parameter(api, query):
    response = api.get(query)
    assert response.status_code == 400
    assert response.json()["error"].startswith(re.search(r"\?(\w+)", query)[1])


@pytest.mark.parametrize("name", ["nope", "%00", "abcd1234", "0" * 32])
@pytest.mark.parametrize("path", ["/inbox/{}", "/runs/{}", "/workflows/{}/grading"])
def test_an_unknown_name_is_404(api, path, name):
    assert api.get(path.format(name)).status_code == 404


def test_pages_follow_the_link_header_without_gaps_when_times_are_equal(api):
    run = {"workflowCode": "WF", "createdAt": "2026-03-10T12:00:00Z"}
    made = [api.post("/runs", run).json()["id"] for _ in range(7)]

    seen, address = [], "/runs?limit=3&status=completed"
    while address:
        response = api.get(address)
        seen += [row["id"] for row in response.json()]
        address = response.get("Link") and re.fullmatch('<(.+)>; rel="next"', response["Link"])[1]

    assert seen == made[::-1]


def test_a_repeated_idempotency_key_gets_the_first_answer_and_is_unique_per_brain(
    api, api_of, other_brain
):
    key = {"HTTP_IDEMPOTENCY_KEY": "k1"}
    first, again = api.post("/inbox", ENTRY, **key), api.post("/inbox", ENTRY, **key)

    assert (again.status_code, again.json()) == (201, first.json())
    assert api.post("/inbox", ENTRY | {"title": "Other"}, **key).status_code == 409
    assert api_of(other_brain).post("/inbox", ENTRY, **key).json()["id"] != first.json()["id"]
    assert Entry.objects.count() == 2


def test_a_refused_call_does_not_use_up_its_idempotency_key(api):
    key = {"HTTP_IDEMPOTENCY_KEY": "k1"}
    assert api.post("/inbox", ENTRY | {"title": ""}, **key).status_code == 400
    assert api.post("/inbox", ENTRY, **key).status_code == 201


def test_lists_make_as_many_queries_for_fifty_rows_as_for_one(inbox, api, member):
    def add_one():
        entry = inbox.file()
        inbox.add_task(entry, workflowCode="WF-FIX", assignedTo=member().email)
        api.post("/runs", {"workflowCode": entry["reference"]})
        inbox.add_task(first, workflowCode="WF-AUTO")

    def counts():
        found = []
        for path in ("/inbox", "/inbox/tasks", "/runs", "/workflows", "/users", detail):
            with CaptureQueriesContext(connection) as queries:
                assert api.get(path).status_code == 200
            found.append(len(queries))
        return found

    first = inbox.file()
    detail = f"/inbox/{first['id']}"
    add_one()
    with_one = counts()
    for _ in range(49):
        add_one()
    assert counts() == with_one


def test_users_lists_the_active_members(api, member):
    member("MEMBER", "sam@acme.example", name="Sam")
    assert {(user["name"], user["role"]) for user in api.get("/users").json()} == {
        ("Sam", "MEMBER"),
        ("owner@acme.example", "OWNER"),
    }


def test_the_api_is_documented_on_a_page_that_loads_nothing_from_elsewhere(db, client):
    assert "/inbox/{entry}/tasks/{task}" in client.get("/openapi.json").json()["paths"]
    page = client.get("/docs")
    assert page.status_code == 200
    assert not re.search(r"""(src|href)=["'](https?:)?//""", page.text)


def test_a_row_of_a_list_says_what_the_record_itself_does(inbox, api, member):
    entry = inbox.file()
    task = inbox.add_task(entry, workflowCode="WF-FIX", assignedTo=member().email)
    run = api.post("/runs", {"workflowCode": "bot", "response": "Soon."}).json()
    api.put(f"/runs/{run['id']}/grading", {"grading": 40})

    for listed, own in (
        ("/runs?workflow=bot", f"/runs/{run['id']}"),
        ("/inbox", f"/inbox/{entry['id']}"),
        ("/inbox/tasks?workflow=WF-FIX", f"/inbox/{entry['id']}/tasks/{task['id']}"),
    ):
        [row] = api.get(listed).json()
        assert row.items() <= api.get(own).json().items()


def test_a_list_of_entries_does_not_read_their_bodies(inbox, api):
    inbox.file()
    with CaptureQueriesContext(connection) as queries:
        assert len(api.get("/inbox").json()) == 1
    assert '"title"' in queries[-1]["sql"]
    assert '"body"' not in queries[-1]["sql"]
