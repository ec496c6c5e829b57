import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.actor import Actor
from accounts.operations.organisations import ensure_brain


def add_run(api):
    return api.post("/runs", {"workflowCode": "bot"}).json()["reference"]


def add_task(api):
    entry = api.post("/inbox", {"title": "Rude reply", "body": "It said go away."}).json()
    return api.post(f"/inbox/{entry['id']}/tasks", {}).json()["reference"]


each_list = pytest.mark.parametrize(("name", "add"), [("runs", add_run), ("tasks", add_task)])


@each_list
def test_pages_run_across_the_organisations_brains_and_no_others(
    api, api_of, api_as, owner, organisation, other_brain, name, add
):
    sales = api_of(ensure_brain(actor=Actor.system(organisation), slug="sales"))
    added = [add(each) for each in (api, sales, sales, sales, api)]
    foreign = add(api_of(other_brain))
    person, listed, cursor = api_as(owner), [], ""

    while cursor is not None:
        page = person.get(f"/api/v1/{name}", {"limit": 2, "cursor": cursor}).json()
        listed, cursor = listed + [row["reference"] for row in page["rows"]], page["next_cursor"]

    assert listed == added[::-1]
    assert len(person.get(f"/api/v1/{name}?brain=sales").json()["rows"]) == 3
    assert person.get(f"/api/v1/{name}/{foreign}").status_code == 404


@each_list
def test_a_list_takes_as_many_queries_for_fifty_rows_as_for_one(api, api_as, owner, name, add):
    person, counts = api_as(owner), []
    for more in (1, 49):
        for _ in range(more):
            add(api)
        with CaptureQueriesContext(connection) as queries:
            assert person.get(f"/api/v1/{name}").status_code == 200
        counts.append(len(queries))

    assert counts[0] == counts[1]


@pytest.mark.parametrize("query", ["status=asleep", "limit=0", "cursor=x", "workflow=%00"])
def test_a_bad_filter_is_named(api_as, owner, brain, query):
    response = api_as(owner).get(f"/api/v1/runs?{query}")

    assert response.status_code == 400
    assert response.json()["error"].startswith(query.split("=")[0])


@pytest.mark.parametrize(
    "body",
    [
        {"files": {"brain-compose.yml": 1}},
        {"files": {"brain-compose.yml": "name: A\0"}},
        {"files": {"brain-compose.yml": "name: A\nworkflows: [../a.md]", "../a.md": ""}},
        {"files": {}},
    ],
)
def test_a_deploy_that_is_not_a_brain_is_refused(api_as, owner, body):
    assert api_as(owner).post("/api/v1/brains/new/deploy", body).status_code == 400
