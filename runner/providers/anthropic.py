"""Anthropic's Messages protocol."""

import warnings
from typing import cast

import httpx2
from pydantic_ai.models.anthropic import (
    AnthropicModel,
    AnthropicModelSettings,
    AnthropicStaleThinkingBlockWarning,
)
from pydantic_ai.profiles.anthropic import ANTHROPIC_THINKING_BUDGET_MAP, AnthropicModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider

from runner.providers.asking import ask_model, common_settings
from runner.providers.terms import Question, Reply

SMALLEST_BUDGET = 1024

# Loading a tool or renewing a chat's prompt makes earlier thinking stale. The library recovers.
warnings.simplefilter("ignore", AnthropicStaleThinkingBlockWarning)


async def ask(question: Question) -> Reply:
    return await ask_model(question, _connect)


def _connect(question: Question, client: httpx2.AsyncClient) -> AnthropicModel:
    endpoint = question.endpoint
    provider = AnthropicProvider(api_key=endpoint.key, base_url=endpoint.url, http_client=client)
    profile = cast(AnthropicModelProfile, provider.model_profile(endpoint.model))
    return AnthropicModel(endpoint.model, provider=provider, settings=_settings(question, profile))


def _settings(question: Question, profile: AnthropicModelProfile) -> AnthropicModelSettings:
    workflow = question.workflow
    settings = cast(AnthropicModelSettings, common_settings(question, profile))
    if workflow.caching == "automatic":
        settings["anthropic_cache"] = True
    elif workflow.caching is None:
        settings["anthropic_cache_tool_definitions"] = True
        settings["anthropic_cache_instructions"] = True
        settings["anthropic_cache_messages"] = True

    level = settings["thinking"]
    if level and _takes_budget(question, profile):
        budget = workflow.thinking_budget or ANTHROPIC_THINKING_BUDGET_MAP[level]
        if most := profile.get("anthropic_max_output_tokens"):
            budget = max(min(budget, most - question.output_tokens), SMALLEST_BUDGET)
        settings["anthropic_thinking"] = {"type": "enabled", "budget_tokens": budget}
        settings["max_tokens"] = question.output_tokens + budget
    elif not level and profile.get("anthropic_disables_thinking_with_between_tools"):
        # Such a model thinks between calls all the same, and in that mode cannot drop stale blocks.
        settings["thinking"] = "low"
    return settings


def _takes_budget(question: Question, profile: AnthropicModelProfile) -> bool:
    if question.workflow.thinking == "extended":
        return not profile.get("anthropic_disallows_budget_thinking")
    return not profile.get("anthropic_supports_adaptive_thinking")
