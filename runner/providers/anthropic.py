"""Anthropic's Messages protocol."""

import httpx2
from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
from pydantic_ai.providers.anthropic import AnthropicProvider

from runner.providers.asking import ask_model
from runner.providers.terms import Question, Reply

EXTENDED_THINKING_TOKENS = 10_000


async def ask(question: Question) -> Reply:
    return await ask_model(question, _connect)


def _connect(question: Question, client: httpx2.AsyncClient) -> AnthropicModel:
    endpoint = question.endpoint
    provider = AnthropicProvider(api_key=endpoint.key, base_url=endpoint.url, http_client=client)
    return AnthropicModel(endpoint.model, provider=provider, settings=_settings(question))


def _settings(question: Question) -> AnthropicModelSettings:
    workflow = question.workflow
    settings = AnthropicModelSettings(max_tokens=question.output_tokens)
    if workflow.caching == "automatic":
        settings["anthropic_cache"] = True
    elif workflow.caching is None:
        settings["anthropic_cache_tool_definitions"] = True
        settings["anthropic_cache_instructions"] = True
        settings["anthropic_cache_messages"] = True

    # The provider's limit covers thinking and reply together, so a budget is added on top.
    if workflow.thinking == "extended":
        budget = workflow.thinking_budget or EXTENDED_THINKING_TOKENS
        settings["anthropic_thinking"] = {"type": "enabled", "budget_tokens": budget}
        settings["max_tokens"] += budget
    elif workflow.thinking != "none":
        settings["anthropic_thinking"] = {"type": "adaptive"}
        settings["max_tokens"] += workflow.thinking_budget or 0
        if workflow.thinking_effort or workflow.thinking == "effort":
            settings["anthropic_effort"] = workflow.thinking_effort or "low"
    return settings
