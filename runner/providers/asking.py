"""One request to a model, through Pydantic AI, and what its failures mean."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from http import HTTPStatus

import httpx2
from pydantic_ai import exceptions as errors
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import (
    ModelResponse,
    ModelResponseStreamEvent,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
    ThinkingPartDelta,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.native_tools import WebFetchTool, WebSearchTool
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.settings import ModelSettings, ThinkingLevel
from pydantic_ai.tools import ToolDefinition

from core.addresses import Unreachable
from core.errors import SignalboxError
from core.limits import BODY_BYTES
from core.transport import GuardedTransport, tls_context
from runner.providers.endings import SHORTEN, broke_off, gave_reason
from runner.providers.endpoints import Endpoint
from runner.providers.lookalikes import LookalikeClient
from runner.providers.messages import messages_of, reply_of
from runner.providers.terms import ProviderTrouble, Question, Reply

TIMEOUT_SECONDS = 900
_WAIT_FOR_RECOVERY = "Try again when the provider has recovered."
_CHECK_SETTINGS = "Check the workflow's model and its settings."
_PROTOCOL_HEADERS = frozenset(
    {"host", "accept", "content-type", "content-length", "user-agent"}
    | {"anthropic-version", "anthropic-beta", "x-grok-conv-id"}
)
_NATIVE_TOOLS = {"web_search": WebSearchTool, "web_fetch": WebFetchTool}
# The runner does the retrying: it also sees a reply that breaks off, and shows each wait.
_ONE_ATTEMPT = ModelSettings(
    max_retries=0,
    request_timeout=TIMEOUT_SECONDS,
    timeout=TIMEOUT_SECONDS,
)


async def ask_model(
    question: Question, connect: Callable[[Question, httpx2.AsyncClient], Model]
) -> Reply:
    try:
        async with _client_for(question.endpoint) as client:
            model = connect(question, client)
            reply = reply_of(await _response(model, question, client))
    except (errors.AgentRunError, errors.UserError, SignalboxError, httpx2.InvalidURL) as error:
        raise _trouble(error, question.endpoint) from None
    if (mode := question.workflow.thinking) != "none" and not _can_think(model.profile):
        note = f"Left out, because {question.endpoint.name} does not support it: thinking: {mode}."
        return replace(reply, note=note)
    return reply


def common_settings(question: Question, profile: ModelProfile) -> ModelSettings:
    """The library turns a level of thinking into the nearest that the model accepts."""
    workflow = question.workflow
    level: ThinkingLevel = False
    if workflow.thinking != "none" and _can_think(profile):
        level = workflow.thinking_effort or ("low" if workflow.thinking == "effort" else True)
    # A provider's limit covers thinking and reply together, so a budget is added on top.
    budget = (workflow.thinking_budget or 0) if level else 0
    return ModelSettings(max_tokens=question.output_tokens + budget, thinking=level)


def _can_think(profile: ModelProfile) -> bool:
    return profile.get("supports_thinking", False)


def _client_for(endpoint: Endpoint) -> httpx2.AsyncClient:
    if endpoint.is_providers_own:
        client = httpx2.AsyncClient(verify=tls_context())
    elif endpoint.is_trusted:
        client = LookalikeClient(verify=tls_context())
    else:
        client = LookalikeClient(transport=GuardedTransport(BODY_BYTES), trust_env=False)
    if endpoint.is_from_brain:
        client.event_hooks["request"].append(partial(_drop_servers_headers, endpoint))
    return client


async def _drop_servers_headers(endpoint: Endpoint, request: httpx2.Request) -> None:
    """The libraries add headers from the server's environment, which are not a brain's to have."""
    for name in request.headers.keys() - _PROTOCOL_HEADERS:
        del request.headers[name]
    if endpoint.provider == "anthropic":
        request.headers["X-Api-Key"] = endpoint.key
    elif endpoint.key:
        request.headers["Authorization"] = f"Bearer {endpoint.key}"


async def _response(model: Model, question: Question, client: httpx2.AsyncClient) -> ModelResponse:
    lookalike = client if isinstance(client, LookalikeClient) else None
    try:
        response = await _request(model, question)
    except errors.AgentRunError:
        if not (question.on_piece and lookalike and lookalike.whole_reply):
            raise
        # The server ignored `stream`. The client replays what it sent, to be read as a whole.
        question = replace(question, on_piece=None)
        response = await _request(model, question)
    # A stream that simply stops raises nothing. Only the server's own word proves it whole.
    has_ended = gave_reason(response) or (lookalike and lookalike.stream_has_ended)
    if broke_off(response) or (question.on_piece and not has_ended):
        cause = f"The reply of {question.endpoint.name} broke off."
        raise ProviderTrouble(cause, _WAIT_FOR_RECOVERY, may_pass=True)
    return response


async def _request(model: Model, question: Question) -> ModelResponse:
    messages = messages_of(question.steps)
    parameters = ModelRequestParameters(
        function_tools=[
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=tool.schema,
                strict=False,
            )
            for tool in question.tools
        ],
        native_tools=[_NATIVE_TOOLS[kind]() for kind in question.native_tools],
    )
    if question.on_piece is None:
        return await model_request(
            model, messages, model_settings=_ONE_ATTEMPT, model_request_parameters=parameters
        )
    async with model_request_stream(
        model, messages, model_settings=_ONE_ATTEMPT, model_request_parameters=parameters
    ) as stream:
        async for event in stream:
            _pass_on(event, question.on_piece)
        return stream.get()


def _pass_on(event: ModelResponseStreamEvent, on_piece: Callable[[str, str], None]) -> None:
    match event:
        case PartStartEvent(part=TextPart(text)) | PartDeltaEvent(delta=TextPartDelta(text)):
            on_piece("text", text)
        case PartStartEvent(part=ThinkingPart(text)):
            on_piece("thinking", text)
        case PartDeltaEvent(delta=ThinkingPartDelta(content_delta=str(text))):
            on_piece("thinking", text)


def _trouble(error: BaseException, endpoint: Endpoint) -> ProviderTrouble:
    if refusal := _refusal_behind(error):
        remedy = f"Check {endpoint.setting('BASE_URL')}."
        return ProviderTrouble(str(refusal), remedy, may_pass=isinstance(refusal, Unreachable))
    remedy, may_pass = _remedy(error, endpoint)
    return ProviderTrouble(
        f"{endpoint.name} {_what_happened(error)}",
        remedy,
        may_pass=may_pass,
        retry_after=error.retry_after if isinstance(error, errors.ModelAPIError) else None,
    )


def _refusal_behind(error: BaseException | None) -> SignalboxError | None:
    """The providers' libraries report the guard's refusals as connection errors."""
    if error is None or isinstance(error, SignalboxError):
        return error
    return _refusal_behind(error.__cause__)


def _what_happened(error: BaseException) -> str:
    if not isinstance(error, errors.ModelHTTPError):
        return f"failed: {str(error).rstrip('.')}."
    said = error.body
    for key in ("error", "message"):
        said = said.get(key, said) if isinstance(said, dict) else said
    return f"answered {error.status_code}: {str(said or 'no reason').rstrip('.')}."


def _remedy(error: BaseException, endpoint: Endpoint) -> tuple[str, bool]:
    """What to do about it, and whether waiting may be enough."""
    match error:
        case errors.ModelAuthenticationError():
            return f"Check {endpoint.setting('API_KEY')}.", False
        case errors.ModelQuotaExceededError():
            return "Add credit to the provider account, or raise its spending limit.", False
        case errors.ModelNotFoundError():
            return "Check that the model is not misspelt or retired, and any base URL.", False
        case errors.ModelContextWindowExceededError():
            return SHORTEN, False
        case errors.ModelRateLimitError():
            return "Try again later, or raise the provider account's rate limit.", True
        case errors.ModelConnectionError():
            return "Check that the worker can reach the provider.", True
        case errors.ModelHTTPError(status_code=HTTPStatus.CONFLICT):
            return _WAIT_FOR_RECOVERY, True
        case errors.ModelHTTPError(status_code=status) if status < 500:
            return _CHECK_SETTINGS, False
        case errors.ModelRequestRejectedError():
            return _CHECK_SETTINGS, False
        case errors.ModelAPIError():
            return _WAIT_FOR_RECOVERY, True
    return "Check the workflow's model and its settings, and the base URL if one is set.", False
