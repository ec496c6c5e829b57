"""A call takes the query parameters that its document lists, and no others."""

import re

from tests.support.feeds import refusal


def test_a_misspelt_filter_is_refused_and_the_right_one_filters(api, api_as, owner):
    for version in "12":
        api.post("/runs", {"workflowCode": "shop", "version": version})

    error = refusal(api.get("/runs?verison=2"), 400)

    assert "verison" in error
    assert "workflow, version, " in error
    assert [run["version"] for run in api.get("/runs?version=2").json()] == ["2"]
    assert len(api_as(owner).get("/api/v1/runs?version=2").json()["rows"]) == 1


def test_every_call_knows_just_the_parameters_in_its_document(approving_api, api_as, owner):
    person = api_as(owner)
    for path, operations in person.get("/openapi.json").json()["paths"].items():
        client = person if path.startswith("/api/") else approving_api
        for method, operation in operations.items() if not path.startswith("/v1/") else ():
            listed = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]

            answer = client.generic(method, re.sub("{.+?}", "x", path) + "?mistake=1")

            known = refusal(answer, 400).partition("The parameters are ")[2]
            assert sorted(re.findall(r"\w+", known)) == sorted(listed), (method, path)


def test_exporters_mcp_clients_and_probes_may_add_their_own(api):
    assert api.post("/v1/traces?tenant=a", {}).status_code == 200
    assert api.post("/mcp?tenant=a", {}).status_code == 200
    assert api.get("/healthz?t=1").status_code == api.get("/readyz?t=1").status_code == 200
