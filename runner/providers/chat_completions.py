"""The Chat Completions protocol: OpenAI, xAI, and any server that copies them."""

import httpx2
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings

from runner.providers.asking import ask_model
from runner.providers.terms import Question, Reply

# Given no key at all, the library would look for one in the server's environment.
NO_KEY = "none"


async def ask(question: Question) -> Reply:
    return await ask_model(question, _connect)


def _connect(question: Question, client: httpx2.AsyncClient) -> OpenAIChatModel:
    endpoint = question.endpoint
    url, key = endpoint.url, endpoint.key or NO_KEY
    settings = ModelSettings(max_tokens=question.output_tokens)
    if endpoint.provider == "xai":
        if question.workflow.caching != "none":
            # Sends a run's requests to one server, which is where xAI keeps its cache.
            settings["extra_headers"] = {"x-grok-conv-id": question.conversation_id}
        xai = OpenAICompatibleProvider("xai", base_url=url, api_key=key, http_client=client)
        return OpenAIChatModel(endpoint.model, provider=xai, settings=settings)

    # Ollama reads only `max_tokens`. OpenAI's newer models, behind a proxy too, refuse that name.
    is_openai = endpoint.is_providers_own or endpoint.model.startswith(("gpt-5", "o1", "o3", "o4"))
    return OpenAIChatModel(
        endpoint.model,
        provider=OpenAIProvider(base_url=url, api_key=key, http_client=client),
        profile=OpenAIModelProfile(openai_chat_supports_max_completion_tokens=is_openai),
        settings=settings,
    )
