"""Both protocols, whole (background runs) and streamed (chats)."""

from decimal import Decimal

import pytest

from runner import turns
from runner.providers.endpoints import endpoint_for
from tests.support.declarations import tool
from tests.support.runs import ANTHROPIC, OPENAI, steps
from tests.support.scripted_model import API_KEY, call, fail, say
from tests.support.tenants import workflow
from workflows.models import Run


@pytest.fixture(params=[OPENAI, ANTHROPIC])
def provider(request):
    return request.param


@pytest.fixture(params=["async", "sync"])
def ask(request, provider, agent, api, work, model, monkeypatch):
    monkeypatch.setattr(turns, "RETRY_SECONDS", (0, 0, 0))

    def ask_model(**frontmatter):
        agent(model=provider, tools=["list_users"], **frontmatter)
        api.post(f"/workflows/WF/run/{request.param}", {"inputMessage": "Who is here?"})
        work()
        streamed = {bool(each.body.get("stream")) for each in model.requests}
        assert streamed == {request.param == "sync"}
        return Run.objects.get()

    return ask_model


def test_a_tool_loop_stores_each_step_with_its_tokens_and_cost(ask, model, provider):
    model.script(
        say("Looking.", thinking="A list will do.") + call("list_users"), say("One owner.")
    )
    run = ask()
    assert (run.response, run.error, run.model) == ("One owner.", "", provider)
    roles = list(run.steps.order_by("position").values_list("role", flat=True))
    assert roles == ["system", "user", "assistant", "tool", "assistant"]
    assert steps(run, "assistant")[0].thinking == "A list will do."
    assert "owner@acme.example" in model.requests[1].tool_results[0]
    assert (run.input_tokens, run.output_tokens) == (200, 40)
    assert run.cost == {OPENAI: Decimal("0.0009"), ANTHROPIC: Decimal("0.0012")}[provider]


def test_rate_limits_outages_and_broken_replies_are_retried(ask, model):
    model.script(fail(429), fail(503), say("Half an ans", dropped=True), say("A whole answer."))
    run = ask()
    assert run.response == "A whole answer."
    assert len(steps(run, "note")) == 3
    assert model.requests[3].messages == model.requests[0].messages


def test_a_reply_cut_off_at_its_limit_is_asked_again_with_the_next_limit(ask, model):
    model.script(call("list_users").but(out_of_tokens=True), say("Whole."))
    run = ask(output_tokens="100, 200")
    assert run.response == "Whole."
    assert [request.body["max_tokens"] for request in model.requests] == [100, 200]
    assert [s.finish_reason for s in steps(run, "assistant")] == ["max_tokens", "end_turn"]
    assert steps(run, "tool") == []
    assert (model.requests[1].turn, run.output_tokens) == (0, 40)


def test_a_reply_cut_off_at_the_last_limit_fails_the_run(agent, run, model, provider):
    agent(model=provider, output_tokens=100)
    model.script(say("And so", out_of_tokens=True))
    assert "Raise output-tokens in workflows/wf.md" in run().error


def test_a_provider_that_stays_down_fails_the_run(agent, run, model, provider):
    agent(model=provider)
    model.script(lambda request: fail(500, "On fire"))
    assert "answered 500: On fire" in run().error
    assert len(model.requests) == 6


def test_a_refused_key_is_not_retried_or_repeated(agent, run, model, provider):
    agent(model=provider)
    model.script(fail(401, f"Incorrect key: {API_KEY}"))
    error = run().error
    assert "_API_KEY in the brain's .env" in error
    assert API_KEY not in error
    assert len(model.requests) == 1


def test_a_server_that_is_no_model_fails_the_run_with_advice(
    agent, run, service, provider, monkeypatch
):
    monkeypatch.setattr(turns, "RETRY_SECONDS", ())
    service.respond = lambda request: (200, "<html>Welcome</html>")
    urls = {"OPENAI_BASE_URL": service.url, "ANTHROPIC_BASE_URL": service.url}
    agent(model=provider, variables=urls)
    assert f"{provider} failed" in run().error


@pytest.mark.parametrize(
    ("written", "advice"),
    [("", "ANTHROPIC_API_KEY"), ("XAI\\grok-4.5", "XAI_API_KEY"), ("acme/big", "OPENAI_BASE_URL")],
)
def test_a_model_that_cannot_be_reached_fails_the_run_and_says_what_to_set(
    deploy, run, written, advice
):
    deploy(workflow("WF", model=written))
    failed = run()
    assert failed.status == "Failed"
    assert advice in failed.error


def test_the_servers_key_never_goes_to_a_brains_url(deploy, run, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-servers-own-key")
    deploy(workflow("WF", model=OPENAI), {"OPENAI_BASE_URL": f"{model.url}/v1"})
    model.script(say("Hello."))
    assert run().response == "Hello."
    assert "the-servers-own-key" not in str(model.requests[0].headers)


def test_a_brains_url_gets_its_key_and_none_of_the_servers_headers(
    agent, run, model, provider, monkeypatch
):
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "Authorization: servers-own")
    monkeypatch.setenv("OPENAI_ORG_ID", "servers-own")
    agent(model=provider)
    model.script(say("Hello."))
    run()
    assert API_KEY in str(model.requests[0].headers)
    assert "servers-own" not in str(model.requests[0].headers)


def test_a_brains_key_never_goes_to_the_servers_url(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    assert endpoint_for(OPENAI, {"OPENAI_API_KEY": "k"}).is_providers_own


def test_a_brains_url_is_guarded_and_the_servers_is_trusted(
    agent, deploy, brain, run, model, settings, monkeypatch
):
    settings.PRIVATE_HOSTS = []
    model.script(say("Hello."))
    agent()
    assert "SIGNALBOX_PRIVATE_HOSTS" in run().error
    assert model.requests == []

    brain.set_variables({})
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/v1")
    assert run().response == "Hello."


def test_the_default_model_overrides_every_model_but_none(agent, run, model, monkeypatch):
    monkeypatch.setenv("DEFAULT_LLM_MODEL", "openai/local")
    agent(workflow("PLAIN", "No model."), model=ANTHROPIC)
    model.script(say("Hello."))
    overridden = run()
    assert (overridden.model, overridden.cost) == ("openai/local", None)
    assert run("PLAIN").response == "No model."
    assert [request.body["model"] for request in model.requests] == ["local"]


def test_xai_is_called_through_chat_completions(agent, run, model):
    agent(model="xai/grok-4.5", variables={"XAI_API_KEY": "grok", "XAI_BASE_URL": model.url})
    model.script(say("Hello."))
    done = run()
    assert done.response == "Hello."
    assert model.requests[0].headers["x-grok-conv-id"] == str(done.id)


SETTINGS = {"thinking": "effort", "thinking_budget": 2000, "caching": "automatic"}
WEB = tool("web", native={"type": "web_search"})


def test_anthropic_gets_native_tools_settings_and_its_signed_thinking_back(agent, run, model):
    agent(WEB, model=ANTHROPIC, tools=["web", "list_users"], **SETTINGS)
    model.script(call("list_users").but(thinking="Hm."), say("Done."))
    assert run().notes == []
    body = model.requests[1].body
    assert (body["thinking"]["type"], body["output_config"]["effort"]) == ("adaptive", "low")
    assert (body["max_tokens"], body["cache_control"]["type"]) == (6096, "ephemeral")
    assert "web_search" in model.requests[1].tools
    assert body["messages"][1]["content"][0]["signature"] == "signed"


def test_what_openai_lacks_is_left_out_with_a_note(agent, run, model):
    agent(WEB, tools=["web"], **SETTINGS)
    model.script(say("Done."))
    notes = " ".join(run().notes)
    assert all(word in notes for word in ("native tool web", "thinking", "caching"))
    assert model.requests[0].tools == {}
