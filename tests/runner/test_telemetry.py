import json

from tests.support.scripted_model import call, say
from traces.queries.telemetry import compact_telemetry


def test_telemetry_has_a_span_for_each_message_and_attempt(agent, run, api, model):
    agent(tools=["list_users"], output_tokens=[50, 500], max_turns=7)
    model.script(say("Le", out_of_tokens=True), call("list_users"), say("One."))
    telemetry = api.get(f"/runs/{run(inputMessage='Who?').id}/telemetry").json()
    assert telemetry["resource"]["gen_ai.request.model"] == "openai/gpt-4o"
    assert telemetry["totals"] == {
        "gen_ai.usage.input_tokens": 300,
        "gen_ai.usage.output_tokens": 60,
        "gen_ai.usage.cost": 0.00135,
        "telos.turns.used": 2,
        "telos.turns.max": 7,
    }
    asked, cut, calling, result, answer = (span["attributes"] for span in telemetry["spans"])
    assert asked == {"gen_ai.message.role": "user", "gen_ai.message.content": "Who?"}
    assert (cut["gen_ai.response.finish_reason"], cut["gen_ai.request.max_tokens"]) == (
        "max_tokens",
        50,
    )
    assert ("error.message" in cut, "error.message" in answer) == (True, False)
    assert calling["gen_ai.tool.call.id"] == result["gen_ai.tool.call.id"]
    assert result["gen_ai.tool.name"] == "list_users"


def test_an_eval_gets_short_ids_and_texts_and_the_api_gets_them_whole(agent, run, api):
    agent(body="x" * 600, model="none")
    done = run()
    compact = json.loads(compact_telemetry(done))
    assert compact["runId"] == done.id.hex[:8]
    content = compact["spans"][0]["attributes"]["gen_ai.message.content"]
    assert content == "x" * 500 + "...[truncated, full content length: 600]"
    assert "x" * 600 in api.get(f"/runs/{done.id}/telemetry").content.decode()


def test_a_recorded_run_shows_its_input_and_response_to_its_own_brain(api, api_of, other_brain):
    recorded = api.post("/runs", {"workflowCode": "OUT", "input": "Q", "response": "A"}).json()
    path = f"/runs/{recorded['id']}/telemetry"
    spans = api.get(path).json()["spans"]
    assert [span["attributes"]["gen_ai.message.content"] for span in spans] == ["Q", "A"]
    assert api_of(other_brain).get(path).status_code == 404
