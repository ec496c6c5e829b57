"""Every protocol, whole (background runs) and streamed (chats)."""

from decimal import Decimal

import pytest

from runner import retries
from runner.providers.endpoints import PROVIDER_URLS, endpoint_for
from tests.support.declarations import tool
from tests.support.runs import ANTHROPIC, OPENAI, steps
from tests.support.scripted_model import API_KEY, call, fail, say
from tests.support.tenants import workflow
from workflows.models import Run


@pytest.fixture
def openai_itself(model, monkeypatch):
    monkeypatch.setitem(PROVIDER_URLS, "openai", f"{model.url}/v1")


@pytest.fixture(params=["chat completions", "responses", "messages"])
def protocol(request, model):
    if request.param == "responses":
        request.getfixturevalue("openai_itself")
    yield request.param
    assert {each.protocol for each in model.requests} <= {request.param}
    assert model.rejections == []


@pytest.fixture
def provider(protocol):
    return ANTHROPIC if protocol == "messages" else OPENAI


@pytest.fixture(params=["async", "sync"])
def ask(request, provider, agent, api, work, model, monkeypatch):
    monkeypatch.setattr(retries, "RETRY_SECONDS", (0, 0, 0))

    def ask_model(**frontmatter):
        agent(**{"model": provider, "tools": ["list_users"]} | frontmatter)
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


def test_a_conflict_and_a_timeout_are_retried(ask, model):
    model.script(fail(409), fail(408), say("Whole."))
    assert ask().response == "Whole."


@pytest.mark.parametrize("status", [400, 404, 413, 422])
def test_a_rejected_request_is_not_retried(agent, run, model, provider, status):
    agent(model=provider)
    model.script(fail(status, "Not like that"))
    assert run().error.startswith(f"{provider} answered {status}: Not like that.")
    assert len(model.requests) == 1


def test_a_reply_that_ends_in_an_error_is_asked_again_and_its_calls_are_not_made(
    ask, model, protocol
):
    word = {"responses": "failed", "messages": "schema_enforcement_failed"}.get(protocol, "error")
    model.script(say("Half an ans", stop=word) + call("list_users"), say("A whole answer."))
    run = ask()
    assert (run.response, steps(run, "tool")) == ("A whole answer.", [])


def test_a_refusal_fails_the_run_with_its_explanation_and_its_calls_are_not_made(ask, model):
    model.script(call("list_users").but(refusal="That could do harm."), say("Done."))
    run = ask()
    assert "refused to answer: That could do harm. Review" in run.error
    assert (steps(run, "tool"), steps(run, "assistant")[0].tool_calls) == ([], [])
    assert (len(model.requests), run.output_tokens) == (1, 20)


def test_a_filtered_reply_fails_the_run_and_its_calls_are_not_made(ask, model, protocol):
    word = "refusal" if protocol == "messages" else "content_filter"
    model.script(call("list_users").but(stop=word), say("Done."))
    run = ask()
    assert ("refused to answer." in run.error, steps(run, "tool")) == (True, [])


@pytest.mark.parametrize("protocol", ["messages"], indirect=True)
def test_a_full_context_window_is_not_blamed_on_the_output_limit(ask, model):
    model.script(call("list_users").but(stop="model_context_window_exceeded"))
    run = ask(output_tokens="100, 200")
    assert run.error.startswith("The conversation filled the model's context window. Shorten")
    assert (len(model.requests), steps(run, "tool")) == (1, [])


@pytest.mark.parametrize("protocol", ["responses"], indirect=True)
@pytest.mark.parametrize("name", ["gpt-6-luna", "gpt-5.6-sol"])
def test_openai_reasons_with_tools_gets_its_reasoning_back_and_keeps_nothing(ask, model, name):
    model.script(call("list_users").but(thinking="Hm."), say("One owner."))
    assert ask(model=f"openai/{name}", thinking="effort").response == "One owner."
    body = model.requests[1].body
    assert (body["reasoning"]["effort"], body["store"]) == ("low", False)
    assert [item.get("encrypted_content") for item in body["input"][-3:]] == ["sealed", None, None]


def test_a_proxy_of_openai_runs_tools_with_thinking_off(agent, run, model):
    agent(model="openai/gpt-6-luna", tools=["list_users"])
    model.script(call("list_users"), say("One owner."))
    assert run().response == "One owner."
    assert model.requests[0].body["max_completion_tokens"] == 4096


@pytest.mark.parametrize(("name", "thinking"), [("gpt-6-luna", "effort"), ("gpt-6.2-sol", "none")])
def test_a_proxy_of_openai_that_would_think_with_tools_fails_at_once_with_advice(
    agent, run, model, name, thinking
):
    agent(model=f"openai/{name}", tools=["list_users"], thinking=thinking)
    failed = run()
    assert "over Chat Completions. Remove OPENAI_BASE_URL in the brain's .env" in failed.error
    assert (steps(failed, "note"), model.requests, model.rejections) == ([], [], [])


CLAUDES = ["haiku-4-5", "sonnet-4-6", "opus-4-8", "haiku-5-5", "sonnet-5-5", "sonnet-5-6"]
WAYS_TO_THINK = [
    {"thinking": "none"},
    {"thinking": "adaptive"},
    {"thinking": "effort", "thinking_effort": "xhigh"},
    {"thinking": "extended"},
    {"thinking": "extended", "thinking_budget": 200_000, "thinking_effort": "max"},
]


@pytest.mark.parametrize(
    ("protocol", "name"),
    [
        *(("messages", f"claude-{name}") for name in CLAUDES),
        *(("responses", f"openai/gpt-{name}") for name in ("4o", "5.5", "6-luna", "6.2-sol")),
        *(("chat completions", f"openai/{name}") for name in ("local", "gpt-6-luna")),
    ],
    indirect=["protocol"],
)
def test_every_way_to_think_becomes_one_that_the_model_accepts(deploy, run, model, protocol, name):
    files = {}
    for number, settings in enumerate(WAYS_TO_THINK):
        files |= workflow(f"WF{number}", model=name, **settings)
    deploy(files, model.variables)
    model.script(lambda request: "Done.")
    assert [run(f"WF{number}").error for number in range(len(files))] == [""] * len(files)


@pytest.mark.parametrize(
    ("name", "thinking", "sent", "limit"),
    [
        ("claude-haiku-4-5", "adaptive", {"type": "enabled", "budget_tokens": 2000}, 6096),
        ("claude-sonnet-4-6", "extended", {"type": "enabled", "budget_tokens": 2000}, 6096),
        ("claude-sonnet-5-6", "extended", {"type": "adaptive", "display": "summarized"}, 6096),
        ("claude-haiku-5-5", "none", {"type": "disabled"}, 4096),
    ],
)
def test_a_budget_for_thinking_comes_on_top_of_the_reply(
    agent, run, model, name, thinking, sent, limit
):
    agent(model=name, thinking=thinking, thinking_budget=2000)
    model.script(say("Done."))
    run()
    assert (model.requests[0].body["thinking"], model.requests[0].body["max_tokens"]) == (
        sent,
        limit,
    )


def test_a_reply_cut_off_at_its_limit_is_asked_again_with_the_next_limit(ask, model, protocol):
    model.script(call("list_users").but(out_of_tokens=True), say("Whole."))
    run = ask(output_tokens="100, 200")
    assert run.response == "Whole."
    limit = "max_output_tokens" if protocol == "responses" else "max_tokens"
    assert [request.body[limit] for request in model.requests] == [100, 200]
    assert [s.finish_reason for s in steps(run, "assistant")] == ["max_tokens", "end_turn"]
    assert steps(run, "tool") == []
    assert (model.requests[1].turn, run.output_tokens) == (0, 40)


def test_a_reply_cut_off_at_the_last_limit_fails_the_run(agent, run, model, provider):
    agent(model=provider, output_tokens=100)
    model.script(say("And so", out_of_tokens=True))
    assert "Raise output-tokens in workflows/wf.md" in run().error


def test_a_refused_key_is_not_retried_or_repeated(agent, run, model, provider):
    agent(model=provider)
    model.script(fail(401, f"Incorrect key: {API_KEY}"))
    error = run().error
    assert "_API_KEY in the brain's .env" in error
    assert API_KEY not in error
    assert len(model.requests) == 1


@pytest.mark.parametrize("protocol", ["chat completions", "messages"], indirect=True)
def test_a_server_that_is_no_model_fails_the_run_with_advice(
    agent, run, service, provider, monkeypatch
):
    monkeypatch.setattr(retries, "RETRY_SECONDS", ())
    monkeypatch.setattr(retries, "OUTAGE_SECONDS", ())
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
