"""OpenAI's protocols: Responses for OpenAI itself, and Chat Completions for xAI and any other."""

from typing import cast

import httpx2
from pydantic_ai.models import Model
from pydantic_ai.models.openai import (
    OpenAIChatModel,
    OpenAIResponsesModel,
    OpenAIResponsesModelSettings,
)
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from runner.providers.asking import ask_model, common_settings
from runner.providers.terms import ProviderTrouble, Question, Reply

# Given no key at all, the library would look for one in the server's environment.
NO_KEY = "none"


async def ask(question: Question) -> Reply:
    return await ask_model(question, _connect)


def _connect(question: Question, client: httpx2.AsyncClient) -> Model:
    endpoint = question.endpoint
    url, key = endpoint.url, endpoint.key or NO_KEY
    if endpoint.provider == "xai":
        xai = OpenAICompatibleProvider("xai", base_url=url, api_key=key, http_client=client)
        return _grok(question, xai)
    provider = OpenAIProvider(base_url=url, api_key=key, http_client=client)
    return (_responses if endpoint.is_providers_own else _chat_completions)(question, provider)


def _responses(question: Question, provider: OpenAIProvider) -> Model:
    name = question.endpoint.model
    profile = provider.model_profile(name) or {}
    settings = cast(OpenAIResponsesModelSettings, common_settings(question, profile))
    # A run's steps are its only record. Left to itself, OpenAI would keep a copy of each turn.
    settings["openai_store"] = False
    return OpenAIResponsesModel(name, provider=provider, settings=settings)


def _chat_completions(question: Question, provider: OpenAIProvider) -> Model:
    endpoint = question.endpoint
    profile = provider.model_profile(endpoint.model) or {}
    settings = common_settings(question, profile)
    reasons = settings["thinking"] or profile.get("thinking_always_enabled")
    is_exclusive = profile.get("openai_chat_function_tools_require_reasoning_off")
    if question.tools and reasons and is_exclusive:
        raise ProviderTrouble(
            f"{endpoint.name} cannot both think and use tools over Chat Completions.",
            f"Remove {endpoint.setting('BASE_URL')} to call OpenAI itself, "
            "or use 'thinking: none' with a model that can stop thinking.",
            may_pass=False,
        )
    # Ollama reads only `max_tokens`. OpenAI's reasoning models, behind a proxy too, refuse it.
    limit_name = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=bool(profile.get("openai_supports_reasoning"))
    )
    return OpenAIChatModel(endpoint.model, provider=provider, profile=limit_name, settings=settings)


def _grok(question: Question, provider: OpenAICompatibleProvider) -> Model:
    name = question.endpoint.model
    settings = common_settings(question, provider.model_profile(name) or {})
    if question.workflow.caching != "none":
        # Sends a run's requests to one server, which is where xAI keeps its cache.
        settings["extra_headers"] = {"x-grok-conv-id": question.conversation_id}
    return OpenAIChatModel(name, provider=provider, settings=settings)
